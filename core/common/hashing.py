"""Stable 64-bit keys: the same in every process and on every machine. 0 stands for none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Keys = NDArray[np.uint64]

_NOTHING = np.uint64(xxh3_64_intdigest(b""))


def key_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) if text else 0


def keys_of(texts: Sequence[str]) -> Keys:
    """`key_of` each, with no Python call in between."""
    keys = np.fromiter(map(xxh3_64_intdigest, map(str.encode, texts)), np.uint64, len(texts))
    keys[keys == _NOTHING] = 0
    return keys


def handle_keys(handles: Sequence[str]) -> Keys:
    return keys_of([f"@{handle.lower()}" if handle else "" for handle in handles])


def handle_key(handle: str) -> int:
    return key_of("@" + handle.lower()) if handle else 0


def scramble(keys: Keys) -> Keys:
    """Spread keys that were combined by addition or xor (the SplitMix64 finaliser)."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
