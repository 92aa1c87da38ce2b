"""Hashes text to 64-bit keys, by which posts, accounts and topics are compared.

A key is the same in every process and on every machine. The empty text has the key 0, which means "none".
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from trendtop.core.common.text import key_of as key_of

Keys = NDArray[np.uint64]

_HASH_OF_EMPTY = np.uint64(xxh3_64_intdigest(b""))


def keys_of(texts: Sequence[str]) -> Keys:
    """Return `key_of` each text, shape (len(texts),), without the cost of a Python call for each."""
    keys = np.fromiter(map(xxh3_64_intdigest, map(str.encode, texts)), np.uint64, len(texts))
    keys[keys == _HASH_OF_EMPTY] = 0
    return keys


def handle_keys(handles: Sequence[str]) -> Keys:
    """Return `handle_key` of each handle, shape (len(handles),)."""
    return keys_of([f"@{handle.lower()}" if handle else "" for handle in handles])


def handle_key(handle: str) -> int:
    """Return the key of a handle given without its "@". It ignores case, and is 0 for no handle."""
    return key_of("@" + handle.lower()) if handle else 0


def scramble(keys: Keys) -> Keys:
    """Mix the bits of each key (the SplitMix64 finaliser), so that a sum or xor of keys is a hash again."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
