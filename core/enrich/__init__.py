"""Turns events into a `Batch`: resolves references, finds topics and infers attributes."""
