"""The types that every layer shares: events, batches, settings, snapshots and messages."""
