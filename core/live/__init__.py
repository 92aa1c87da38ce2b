"""Live streams. A process of its own receives and records, so that analysis never holds either up.

service -> client -> Intake (repeats, recording) -> Outbox (bounded) -> Feed (decoding, Resolver)
"""
