"""Remembers recent original posts, for the reposts that name one only by its id."""

import numpy as np

from trendtop.core.common.arrays import Indices, among, join_sorted
from trendtop.core.common.hashing import Keys
from trendtop.core.model.attributes import TEXT_ATTRIBUTES
from trendtop.core.model.batch import (
    ORIGINAL,
    POST,
    TOPIC,
    Batch,
    ControlEvent,
    Flag,
    Records,
    complete_reposts,
)
from trendtop.core.model.hierarchy import Hierarchy
from trendtop.core.window.buffers import BytesBuffer, BytesChunk, RowBuffer
from trendtop.core.window.slots import NO_SLOT

MAX_ORIGINAL_AGE = 100_000
"""An original serves the reposts that come up to this many posts after it, in the window or not."""
_NEVER = np.iinfo(np.int64).max


class RecentOriginals:
    """Holds the originals among the last `max_age` posts, and those that were looked up meanwhile.

    Everything is ordered by the window's sequence numbers, so what `find` gives for a repost depends on the
    order of events alone, and not on when it is asked.
    """

    def __init__(self, max_age: int) -> None:
        fields = {name: POST[name] for name in POST.names or ()} | dict.fromkeys(TEXT_ATTRIBUTES, "i4")
        self.posts = RowBuffer(fields | {"sequence": "i8", "removed": "i8", "strings": "i8"})
        """`POST` fields, nodes of `values`, and sequence numbers: of arrival, removal and `strings`."""
        self.topics = RowBuffer({name: TOPIC[name] for name in TOPIC.names or ()})
        self.strings = BytesBuffer()
        """Those of reposts too, since its chunks are the window's own."""
        self.values = Hierarchy()
        self._max_age = max_age

    def add(self, batch: Batch, strings: BytesChunk, sequences: Indices) -> None:
        """Remember a batch's originals, given its `strings` and when each post came, shape (posts,)."""
        rows = np.flatnonzero((batch.posts["flags"] & Flag.REPOST == 0) & (batch.posts["key"] != 0))
        nodes = np.array(
            [self.values.node(path) if name in TEXT_ATTRIBUTES else 0 for name, path in batch.vocabulary]
        )
        values = {name: nodes[batch.values[name][rows]] for name in TEXT_ATTRIBUTES if name in batch.values}
        topics, owners = join_sorted(np.ascontiguousarray(batch.topics["post"]), rows)
        self.topics.append(batch.topics.take(topics), post=owners + self.posts.next)
        values |= {"sequence": sequences[rows], "strings": rows + self.strings.next}
        self.posts.append(batch.posts.take(rows), removed=_NEVER, **values)
        self.strings.append(strings)

    def remove(self, controls: Records) -> None:
        """Note deletes and closed accounts, from `CONTROL` records whose `post` is a sequence number."""
        for column, kind in (("key", ControlEvent.DELETE), ("author", ControlEvent.ACCOUNT_GONE)):
            events = controls.compress(controls["kind"] == kind)
            rows, matches = self._matches(column, events["key"])
            after = self.posts["sequence"][rows] < events["post"][matches]
            np.minimum.at(self.posts["removed"], rows[after], events["post"][matches[after]])

    def find(self, keys: Keys, sequences: Indices) -> tuple[Indices, Indices]:
        """Match reposts, given by their originals' keys and their own sequence numbers, both (reposts,).

        Returns the indices of the reposts whose original is known, ascending, and its row in `posts`.
        """
        rows, reposts = self._matches("key", keys)
        came, posts = sequences[reposts], self.posts
        usable = (posts["sequence"][rows] >= came - self._max_age) & (posts["removed"][rows] > came)
        order = np.lexsort((posts["sequence"][rows[usable]], reposts[usable]))
        reposts, first = np.unique(reposts[usable][order], return_index=True)
        return reposts, rows[usable][order][first]

    def complete(self, posts: RowBuffer) -> tuple[Indices, Indices]:
        """Fill in the `POST` fields of a window's unresolved reposts whose original has become known.

        Returns their rows there, ascending, and each original's row in `self.posts`.
        """
        rows = np.flatnonzero(posts["flags"] & Flag.UNRESOLVED.value != 0)
        rows = rows[posts["slot"][rows] != NO_SLOT]
        matched, found = self.find(posts["origin"][rows], rows + posts.first)
        rows = rows[matched]
        complete_reposts(posts, rows, {name: self.posts[name][found] for name in ORIGINAL.names or ()})
        for name in ("author", "alias", "followers", "lifetime_posts"):
            posts[f"origin_{name}"][rows] = self.posts[name][found]
        return rows, found

    def forget(self, sequence: int) -> None:
        """Drop the originals that are too old for any post from this sequence number on."""
        needed = self.posts["sequence"] >= sequence - self._max_age
        self.posts.drop(int(needed.argmax()) if needed.any() else len(needed))
        self.topics.drop(int(np.searchsorted(self.topics["post"], self.posts.first)))
        self.strings.drop_before(int(self.posts["strings"][:1].min(initial=self.strings.next)))

    def _matches(self, column: str, keys: Keys) -> tuple[Indices, Indices]:
        """Return every pair of a row and an index into `keys` that agree in a column."""
        rows = among(self.posts[column], keys)
        rows = rows[np.argsort(self.posts[column][rows], kind="stable")]
        asked = among(keys, self.posts[column][rows])
        found, owners = join_sorted(self.posts[column][rows], keys[asked])
        return rows[found], asked[owners]
