"""Holds the sliding window: the last so many posts, or those of the last span of stream time."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from trendtop.core.common.arrays import (
    Floats,
    Indices,
    Mask,
    among,
    distinct,
    join_sorted,
    joined,
)
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.hashing import Keys, scramble
from trendtop.core.model.attributes import TEXT_ATTRIBUTES
from trendtop.core.model.batch import (
    CONTROL,
    POST,
    Batch,
    ControlEvent,
    Flag,
    Records,
    Strings,
    batch_of,
)
from trendtop.core.model.clock import Clock
from trendtop.core.model.events import Gap
from trendtop.core.model.hierarchy import Hierarchy
from trendtop.core.model.snapshot import InputCounts
from trendtop.core.window.buffers import BytesChunk, RowBuffer
from trendtop.core.window.likes import Likes
from trendtop.core.window.originals import MAX_ORIGINAL_AGE, RecentOriginals
from trendtop.core.window.profiles import Profiles
from trendtop.core.window.removals import removed_rows
from trendtop.core.window.slots import NO_SLOT, Slots, grown
from trendtop.core.window.texts import Texts

MAX_WINDOW_ATTRIBUTES = 256
"""Each attribute costs a column as long as the window."""
MAX_ROWS_BETWEEN_EVICTIONS = 32_768
"""A window evicts by itself after this many arrivals, or a tenth of its size if that is more."""
MAX_SPARE_VALUES = 50_000
"""A hierarchy is pruned of unused values once it has doubled and gained this many more."""
WORD_SCORES = "word scores"
"""The column of `Window.posts` that holds `Batch.word_scores`."""


def value_column(attribute: str) -> str:
    """Return the name of the column of `Window.posts` that holds an attribute's values."""
    return f"value of {attribute}"


class Window:
    """Holds the last `capacity` posts, or those of the last `span` seconds, as tables of columns.

    `add` only appends. Expiry and deletes wait for `evict`, which does many in one pass and leaves the same
    posts whenever it is called. So call `evict` before reading the tables.

    Three kinds of number refer to things:

    - A *row* is a post's index in `posts`, in order of arrival. It changes at each eviction.
    - A *sequence number* is `posts.first + row`, which never changes. The other tables refer to a post by it,
      in their column `post`, and are sorted by that column.
    - A *slot* is the small number that `authors`, `topics` or `ids` gives to a key while it is in use.

    A repost that names its original only by id takes that post's topics and text at the first `evict`
    after both have come, in either order.

    A removed post can keep its row for a while: a deleted one stays until it would have expired, so that a
    repeat of it is still caught. Its `slot` is then `NO_SLOT`, and so is that of its topic occurrences.
    """

    def __init__(
        self, capacity: int | None, span: float | None, max_original_age: int = MAX_ORIGINAL_AGE
    ) -> None:
        self.capacity, self.span, self.max_original_age = capacity, span, max_original_age
        self.clock = Clock(span)
        self.counts = InputCounts()
        fields = {name: POST[name] for name in POST.names or ()}
        self.posts = RowBuffer(fields | {"slot": "i4", "id_slot": "i4"})
        """The `POST` fields, the slots of the author and of the id, and a `value_column` for each attribute.

        A post without an id gets a made-up `key`, and has no `id_slot`.
        """
        self.occurrences = RowBuffer({"post": "i8", "slot": "i4", "spelling": "u4", "kind": "u1"})
        """The topic occurrences: `TOPIC` records, with the topic's slot for its key."""
        self.mentions = RowBuffer({"post": "i8", "account": "u8"})
        self.evidence = RowBuffer({"post": "i8", "attribute": "u2", "node": "i4", "weight": "f4"})
        """`EVIDENCE` records. `attribute` is an index into `hierarchies`, and `node` is in that hierarchy."""
        self.follows = RowBuffer({"post": "i8", "time": "f8", "kind": "u1", "key": "u8", "other": "u8"})
        """The `CONTROL` records of follows and unfollows, with the stream time at which each came."""
        self.likes = Likes()
        self.withheld: set[str] = set()
        """The attributes that the input says are not to be inferred."""
        self.profiles, self.texts = Profiles(), Texts(self.posts)
        self.gaps: list[Gap] = []
        """The spans that the input itself says are missing from it, as far back as the window reaches."""
        self.ids, self.authors, self.topics = Slots(), Slots(), Slots()
        self.late_names: dict[int, str] = {}
        """The names, by key, of the topics that posts were given after they came. No `Strings` has them."""
        self.hierarchies: dict[str, Hierarchy] = {}
        """Each attribute's hierarchy, whose node numbers are the values in `posts` and `evidence`."""
        self.changed_authors: Mask = np.zeros(1, np.bool_)
        """For each author slot, whether `AuthorAttributes` must work out its values again."""
        self._originals = RecentOriginals(max_original_age)
        self._last_with_id: Indices = np.zeros(1, np.int64)
        """For each id slot, the sequence number of the latest post with that id."""
        self._pending_removals: list[Records] = []
        self._rows_since_eviction = 0
        self._unsettled: Indices = np.zeros(0, np.int64)
        """The sequence number of each post whose time the clock may yet correct; -1 if it was skipped."""
        self._pruned_sizes: dict[str, int] = {}

    @property
    def has_slid(self) -> bool:
        """Tell whether any post was too old to stay, or to enter."""
        return bool(self.posts.first or self.counts.late)

    @property
    def state(self) -> tuple[int, ...]:
        """Return numbers that differ whenever the contents of an evicted window do."""
        counts = self.counts
        return self.posts.first, int(self.authors.counts.sum()), counts.posts, counts.deletes, counts.other

    def rows_of(self, occurrences: Indices) -> Indices:
        """Return the row of the post of each topic occurrence, given as indices into `occurrences`."""
        rows: Indices = self.occurrences["post"][occurrences] - self.posts.first
        return rows

    def strings(self, row: int) -> Strings:
        """Unpack the text fields of the post in a row."""
        return self.texts.unpacked(row)

    def holds(self, keys: Keys) -> Mask:
        """Tell for each post key, shape (n,), whether that post is in the window and not deleted."""
        slots = self.ids.find(keys)
        held: Mask = slots != NO_SLOT
        held[held] = self.posts["slot"][self._last_with_id[slots[held]] - self.posts.first] != NO_SLOT
        return held

    def add(self, batch: Batch) -> None:
        """Append a batch, counting and skipping the posts that are late or repeat an id."""
        clock_before = self.clock.now
        times, clocks, corrections = self.clock.observe(batch.times)
        for index, time in corrections.items():
            if (row := self._unsettled[index] - self.posts.first) >= 0:
                self.posts["time"][row] = time
        admitted, id_slots = self._admit(batch.posts["key"], batch.times, clocks)
        sequences = np.append(
            self._unsettled, np.where(admitted, self.posts.next + admitted.cumsum() - 1, -1)
        )
        self._unsettled = sequences[len(sequences) - self.clock.unsettled :]
        self._add_controls(batch, admitted, np.append(clock_before, clocks).clip(max=self.clock.now))
        if not admitted.all():
            batch = batch.take(np.flatnonzero(admitted))
        self._append(batch, times[admitted], id_slots[admitted])
        if any(profile.automated for profile in batch.profiles):
            self._flag_bots(batch)
        self._rows_since_eviction += len(batch) + len(batch.controls) // 4
        if self._rows_since_eviction > max(MAX_ROWS_BETWEEN_EVICTIONS, len(self.posts) // 10):
            self.evict()

    def evict(self) -> None:
        """Remove the posts that have expired or were deleted, and the follows and profiles that expired."""
        posts, horizon = self.posts, self.clock.now - (self.span or math.inf)
        expired = np.zeros(len(posts), np.bool_)
        if self.capacity is None:
            np.less_equal(posts["time"], horizon, out=expired)
        else:
            expired[: max(len(posts) - self.capacity, 0)] = True
        removals = joined([np.zeros(0, CONTROL), *self._pending_removals])
        self._pending_removals = []
        self._originals.remove(removals)
        self._complete_reposts()
        self._originals.forget(posts.next)
        leaving = expired.copy()
        leaving[removed_rows(posts, removals)] = True
        self._remove(np.flatnonzero(leaving & (posts["slot"] != NO_SLOT)))
        # A deleted post keeps its row and its id until it would have expired.
        self._drop(len(posts) if expired.all() else int(expired.argmin()), horizon)
        self.likes.evict(posts.first)
        self._prune_hierarchies()
        self._rows_since_eviction = 0

    def _admit(self, keys: Keys, times: Floats, clocks: Floats) -> tuple[Mask, Indices]:
        """Find the posts that are neither late nor repeats, as if they had come one at a time.

        Returns a flag and an id slot for each post. Every array has shape (posts,).
        """
        horizons = clocks - (self.span or math.inf)
        admitted = times > horizons
        self.counts.late += int((~admitted).sum())
        named = np.flatnonzero(admitted & (keys != 0))
        slots = np.zeros(len(keys), np.int64)
        slots[named] = self.ids.acquire(keys[named])
        self._last_with_id = grown(self._last_with_id, len(self.ids.keys))

        # Only posts whose id has several uses can be repeats, so only those are walked through.
        suspects = named[self.ids.counts[slots[named]] > 1]
        suspect_slots, uses = np.unique(slots[suspects], return_counts=True)
        held = suspect_slots[self.ids.counts[suspect_slots] > uses]
        sequences = self._last_with_id[held]
        held_times = self.posts["time"][sequences - self.posts.first]
        sequences_and_times = zip(sequences.tolist(), held_times.tolist(), strict=True)
        last = dict(zip(held.tolist(), sequences_and_times, strict=True))
        before_repeats = self.posts.next + np.cumsum(admitted) - 1
        repeats: list[int] = []
        for index, slot in zip(suspects.tolist(), slots[suspects].tolist(), strict=True):
            sequence = int(before_repeats[index]) - len(repeats)
            earlier, its_time = last.get(slot, (-math.inf, -math.inf))
            if its_time > horizons[index] and sequence - earlier <= (self.capacity or math.inf):
                repeats.append(index)
            else:
                last[slot] = (sequence, times[index])
        if repeats:
            admitted[repeats] = False
            self.ids.release(slots[repeats].astype(np.int32))
        self.counts.duplicates += len(repeats)
        return admitted, slots

    def _add_controls(self, batch: Batch, admitted: Mask, clocks: Floats) -> None:
        """Store the control events, each with the sequence number and the stream time at which it came."""
        controls = batch.controls.copy()
        times = clocks[controls["post"]]
        controls["post"] = self.posts.next + np.append(0, np.cumsum(admitted))[controls["post"]]
        kinds = controls["kind"]
        by_kind = np.bincount(kinds, minlength=len(ControlEvent)).tolist()
        self.counts.deletes += by_kind[ControlEvent.DELETE] + by_kind[ControlEvent.ACCOUNT_GONE]
        self.gaps += batch.gaps
        self.withheld.update(batch.withheld)
        self.likes.add(controls)
        self.counts.other += batch.other + sum(by_kind[ControlEvent.FOLLOW :])
        self.counts.bad += batch.bad
        if any(by_kind[: ControlEvent.FOLLOW]):
            self._pending_removals.append(controls.compress(kinds < ControlEvent.FOLLOW))
        chosen = (kinds == ControlEvent.FOLLOW) | (kinds == ControlEvent.UNFOLLOW)
        self.follows.append(controls.compress(chosen), time=times[chosen])
        if batch.profiles:
            chosen = kinds == ControlEvent.PROFILE
            self._add_profiles(batch, controls[chosen], times[chosen])

    def _add_profiles(self, batch: Batch, controls: Records, times: Floats) -> None:
        profiles = [batch.profiles[index] for index in controls["other"].tolist()]
        self.profiles.add(controls["key"], profiles, controls["post"], times)
        for attribute in dict.fromkeys(name for profile in profiles for name in profile.values):
            self.hierarchy(attribute)
        self.changed_authors[self.authors.find(controls["key"])] = True
        posts = [profile.post for profile in profiles]
        if looked_up := [post for post in posts if post]:
            originals, sequences = batch_of(looked_up), controls["post"][[*map(bool, posts)]] - 1
            self._originals.add(originals, BytesChunk.of(originals.strings), sequences)

    def _flag_bots(self, batch: Batch) -> None:
        """Mark as automated the posts that came before their author's look-up told of a bot label."""
        profiled = batch.controls[batch.controls["kind"] == ControlEvent.PROFILE]
        bots = profiled["key"][[batch.profiles[index].automated for index in profiled["other"].tolist()]]
        self.posts["flags"][among(self.posts["author"], bots)] |= np.uint16(Flag.AUTOMATED)

    def _append(self, batch: Batch, times: Floats, id_slots: Indices) -> None:
        first, posts = self.posts.next, batch.posts
        self.counts.posts += len(batch)
        self._last_with_id[id_slots] = first + np.arange(len(batch))
        slots = self.authors.acquire(np.maximum(posts["author"], 1))
        self.changed_authors = grown(self.changed_authors, len(self.authors.keys))
        self.changed_authors[slots] = True

        known = batch.vocabulary[1:]
        nodes = np.array([0, *[self.hierarchy(attribute).node(path) for attribute, path in known]], np.int32)
        columns: dict[str, ArrayLike] = {value_column(name): nodes[own] for name, own in batch.values.items()}
        if batch.word_scores is not None:
            if WORD_SCORES not in self.posts:
                self.posts.add_column(WORD_SCORES, (np.float32, batch.word_scores.shape[1:]))
            columns[WORD_SCORES] = batch.word_scores
        made_up_keys = scramble(posts["author"] ^ posts["text"] ^ posts["time"].astype(np.uint64))
        keys = np.where(posts["key"] == 0, made_up_keys, posts["key"])
        self.posts.append(posts, key=keys, time=times, slot=slots, id_slot=id_slots, **columns)
        self.texts.append(strings := BytesChunk.of(batch.strings))
        self._originals.add(batch, strings, first + np.arange(len(batch)))

        topics, mentions, evidence = batch.topics, batch.mentions, batch.evidence
        self.occurrences.append(topics, post=topics["post"] + first, slot=self.topics.acquire(topics["key"]))
        self.mentions.append(mentions, post=mentions["post"] + first)
        if len(evidence):
            numbers = {attribute: number for number, attribute in enumerate(self.hierarchies)}
            attributes = np.array([0, *[numbers[attribute] for attribute, _ in known]])[evidence["value"]]
            self.evidence.append(
                evidence, post=evidence["post"] + first, attribute=attributes, node=nodes[evidence["value"]]
            )

    def hierarchy(self, attribute: str) -> Hierarchy:
        """Return an attribute's hierarchy, adding it and its column on first use.

        Raises `TrendtopError` past `MAX_WINDOW_ATTRIBUTES`.
        """
        if attribute not in self.hierarchies:
            if len(self.hierarchies) == MAX_WINDOW_ATTRIBUTES:
                raise TrendtopError(
                    f"the input has over {MAX_WINDOW_ATTRIBUTES} different attributes "
                    f"(one is {attribute[:40]!r}); put what varies in their values, not in their names"
                )
            self.hierarchies[attribute] = Hierarchy()
            self.posts.add_column(value_column(attribute), np.int32)
        return self.hierarchies[attribute]

    def _complete_reposts(self) -> None:
        """Give the reposts that came without their original's content whatever has become known of it."""
        posts, originals = self.posts, self._originals
        rows, found = originals.complete(posts)
        if not len(rows):
            return
        for name in TEXT_ATTRIBUTES:
            if (values := originals.posts[name][found]).any():
                nodes = self.hierarchy(name).nodes(originals.values.paths[value] for value in values.tolist())
                column = posts[value_column(name)]
                column[rows] = np.where(column[rows], column[rows], nodes)
        self.changed_authors[posts["slot"][rows]] = True
        numbers = originals.posts["strings"][found].tolist()
        self.texts.complete(rows, map(cache(originals.strings.__getitem__), numbers))
        topics, owners = join_sorted(originals.topics["post"], found + originals.posts.first)
        sequences = rows[owners] + posts.first
        self.occurrences.insert(
            np.searchsorted(self.occurrences["post"], sequences),
            post=sequences,
            slot=self.topics.acquire(originals.topics["key"][topics]),
            **{name: originals.topics[name][topics] for name in ("spelling", "kind")},
        )

    def _remove(self, rows: Indices) -> None:
        """Mark these posts as absent, and release their authors and topics."""
        slots = self.posts["slot"][rows]
        self.changed_authors[slots] = True
        self.authors.release(slots)
        self.posts["slot"][rows] = NO_SLOT
        occurrences, _ = join_sorted(self.occurrences["post"], rows + self.posts.first)
        self.topics.release(self.occurrences["slot"][occurrences])
        self.occurrences["slot"][occurrences] = NO_SLOT

    def _drop(self, count: int, horizon: float) -> None:
        """Free the oldest `count` rows, and the follows and profiles that came before the window's start."""
        self.ids.release(self.posts["id_slot"][:count])
        self.texts.drop(count)
        self.posts.drop(count)
        first = self.posts.first
        if self.gaps and (first or self.span):
            # The median of a few posts, since one may have an absurd time.
            start = horizon if self.span else np.median(self.posts["time"][:5])
            self.gaps = [gap for gap in self.gaps if gap.end.timestamp() > start]
        for table in (self.occurrences, self.mentions, self.evidence):
            table.drop(int(np.searchsorted(table["post"], first)))

        # They expire by sequence number in a count window, and by time in a time window.
        oldest = first if self.span is None else 0
        self.follows.drop(int(((self.follows["post"] < oldest) | (self.follows["time"] < horizon)).sum()))
        self.changed_authors[self.authors.find(self.profiles.expire(oldest, horizon))] = True

    def _prune_hierarchies(self) -> None:
        """Forget values that left the window, or an attribute such as an order number would grow for ever."""
        for number, (attribute, hierarchy) in enumerate(self.hierarchies.items()):
            if len(hierarchy) < 2 * self._pruned_sizes.get(attribute, 0) + MAX_SPARE_VALUES:
                continue
            column, own = self.posts[value_column(attribute)], self.evidence["attribute"] == number
            used = distinct(np.append(column, self.evidence["node"][own]))
            pruned = self.hierarchies[attribute] = Hierarchy()
            renumbered = np.zeros(len(hierarchy), np.int32)
            renumbered[used] = pruned.nodes(hierarchy.paths[node] for node in used.tolist())
            column[:] = renumbered[column]
            self.evidence["node"][own] = renumbered[self.evidence["node"][own]]
            self._pruned_sizes[attribute] = len(pruned)
            self.changed_authors[:] = True
