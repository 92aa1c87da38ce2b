"""Holds what look-ups have told about accounts, for as long as the window reaches back to them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Floats, Indices, among, distinct
from trendtop.core.common.hashing import Keys, handle_keys
from trendtop.core.model.batch import KnownProfile
from trendtop.core.model.events import UNKNOWN_COUNT
from trendtop.core.model.hierarchy import Hierarchy, Nodes
from trendtop.core.window.slots import NO_SLOT, Slots, grown

_PROFILE = np.dtype(
    [
        ("sequence", "i8"),  # of the next post, when the profile came
        ("time", "f8"),  # the stream's, when it came
        ("alias", "u8"),  # the `handle_key`
        ("followers", "i4"),
        ("lifetime_posts", "i4"),
        ("hidden", "?"),
    ]
)


class Profiles:
    """Stores the latest profile of each account in arrays, since a full window may have 300,000 of them."""

    def __init__(self) -> None:
        self._accounts = Slots()
        self._records = np.zeros(1, _PROFILE)
        self._handles: NDArray[Any] = np.zeros(1, np.dtypes.StringDType())
        self._values: dict[str, Nodes] = {}
        """For each attribute, a node of `_paths` for each slot."""
        self._paths = Hierarchy()

    def __len__(self) -> int:
        return len(self._accounts)

    def add(
        self, accounts: Keys, profiles: Sequence[KnownProfile], sequences: Indices, times: Floats
    ) -> None:
        """Store profiles, in order of arrival. Each argument has one item for each of them."""
        latest = list({key: at for at, key in enumerate(accounts.tolist()) if key}.values())
        profiles, slots = [profiles[at] for at in latest], self._accounts.acquire(accounts[latest])
        self._accounts.counts[slots] = 1
        size = len(self._accounts.keys)
        self._records, self._handles = grown(self._records, size), grown(self._handles, size)
        self._handles[slots] = handles = [profile.handle for profile in profiles]
        records = self._records
        records["sequence"][slots], records["time"][slots] = sequences[latest], times[latest]
        records["alias"][slots] = handle_keys(handles)
        for name in ("followers", "lifetime_posts", "hidden"):
            records[name][slots] = [getattr(profile, name) for profile in profiles]
        for name in {*self._values, *(name for profile in profiles for name in profile.values)}:
            column = self._values[name] = grown(self._values.get(name, np.zeros(0, np.int32)), size)
            column[slots] = self._paths.nodes(profile.values.get(name, ()) for profile in profiles)

    def expire(self, sequence: int, time: float) -> Keys:
        """Forget the profiles that came before a sequence number or a time, and return their accounts."""
        is_old = (self._records["sequence"] < sequence) | (self._records["time"] < time)
        slots = np.flatnonzero(is_old & (self._accounts.keys != 0))
        accounts = self._accounts.keys[slots]
        self._accounts.release(slots.astype(np.int32))
        self._records[slots], self._handles[slots] = 0, ""
        return accounts

    def handle(self, account: int) -> str:
        """Return an account's handle, or "" if no look-up has told it."""
        return str(self._handles[self._accounts.slot_of(account)])

    def counts(self, accounts: Keys) -> dict[str, NDArray[np.int32]]:
        """Return the accounts' `followers` and `lifetime_posts`, or `UNKNOWN_COUNT`; shapes (accounts,)."""
        slots = self._slots(accounts)
        return {
            name: np.where(slots == NO_SLOT, UNKNOWN_COUNT, self._records[name][slots])
            for name in ("followers", "lifetime_posts")
        }

    def values(self, accounts: Keys, hierarchies: dict[str, Hierarchy]) -> dict[str, Nodes]:
        """Return, for each attribute that profiles give, each account's node in `hierarchies`, or 0."""
        slots, values = self._slots(accounts), {}
        for name, column in self._values.items():
            used, nodes = distinct(column[slots]), np.zeros(len(self._paths), np.int32)
            nodes[used] = hierarchies[name].nodes(self._paths.paths[node] for node in used.tolist())
            values[name] = nodes[column[slots]]
        return values

    def withheld(self, muted: Keys) -> Keys:
        """Return the accounts that ask not to be shown, or whose handle's key is in `muted`."""
        keys, is_withheld = self._accounts.keys, self._records["hidden"].copy()
        is_withheld[among(self._records["alias"], muted)] = True
        return np.compress(is_withheld & (keys != 0), keys)

    def with_handle(self, text: str) -> Keys:
        """Return the accounts whose handle, in lower case, holds a text."""
        keys = self._accounts.keys[np.array([text in handle.lower() for handle in self._handles.tolist()])]
        return np.compress(keys != 0, keys)

    def _slots(self, accounts: Keys) -> NDArray[np.int32]:
        return np.where(accounts == 0, NO_SLOT, self._accounts.find(accounts))
