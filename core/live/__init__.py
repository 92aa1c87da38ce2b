"""Live streams. A process of its own receives and records, so that analysis never holds either up.

service -> client -> Inbox (repeats, recording) -> Outbox (bounded) -> Feed (Pipeline)
"""
