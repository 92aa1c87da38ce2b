"""Stable 64-bit keys: the same in every process and on every machine. 0 stands for none."""

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from trendtop.core.post import Account

Keys = NDArray[np.uint64]


def key_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) if text else 0


def handle_key(handle: str) -> int:
    return key_of("@" + handle.lower()) if handle else 0


def account_key(account: Account) -> int:
    """By id, or by handle where the source gives no id."""
    return key_of(account.id) or handle_key(account.handle)


def scramble(keys: Keys) -> Keys:
    """Spread keys that were combined by addition or xor (the SplitMix64 finaliser)."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
