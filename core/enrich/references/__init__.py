"""Completes enriched batches with what earlier events of their stream told: `pending.py` is the way in."""
