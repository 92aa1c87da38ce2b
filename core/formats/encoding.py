"""The one place where a text encoding is chosen."""

_CANDIDATES = ["utf_8", "cp1252"]


def encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_CANDIDATES, preemptive_behaviour=False).best()
    return best.encoding if best else "utf_8"
