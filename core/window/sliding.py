"""The sliding window: the last so many posts, or those of the last span of stream time.

`add` only admits and appends. Evictions and deletes wait for `evict`, which does many in one
pass and gives the same rows whenever it is called.
"""

import math

import numpy as np

from trendtop.core.common.arrays import Floats, Indices, Mask, among, distinct, locate, ranges
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.hashing import Keys, scramble
from trendtop.core.model.batch import (
    CONTROL,
    POST,
    Batch,
    ControlEvent,
    Flag,
    KnownProfile,
    Records,
    Strings,
    unpack_strings,
)
from trendtop.core.model.clock import Clock
from trendtop.core.model.hierarchy import Hierarchy
from trendtop.core.model.snapshot import InputCounts
from trendtop.core.window.ring import BlobRing, Ring
from trendtop.core.window.slots import NO_SLOT, Slots, grown

MOST_ATTRIBUTES = 256
UNSETTLED_ROWS = 32_768
"""How many arrivals may pile up before a small window settles by itself."""
SPARE_VALUES = 50_000
"""How many values a tree may gain before those that left the window are cleared out."""
WORD_SCORES = "word scores"


def value_column(attribute: str) -> str:
    return f"value of {attribute}"


class Window:
    """After `evict`, a post is present where its `slot` is set, and so is a topic link."""

    def __init__(self, capacity: int | None, span: float | None) -> None:
        self.capacity, self.span = capacity, span
        self.clock = Clock(span)
        self.counts = InputCounts()
        self.posts = Ring({name: POST[name] for name in POST.names or ()} | {"slot": "i4", "id_slot": "i4"})
        # In these, `post` is a sequence number in `posts`.
        self.links = Ring({"post": "i8", "slot": "i4", "spelling": "u4", "kind": "u1"})
        self.mentions = Ring({"post": "i8", "account": "u8"})
        self.evidence = Ring({"post": "i8", "attribute": "u2", "node": "i4", "weight": "f4"})
        self.follows = Ring({"post": "i8", "time": "f8", "follower": "u8", "followed": "u8", "undone": "?"})
        self.profiles: dict[int, tuple[int, float, KnownProfile]] = {}
        """By account, oldest first, with the sequence number and the time of arrival."""
        self.ids, self.authors, self.topics = Slots(), Slots(), Slots()
        self.trees: dict[str, Hierarchy] = {}
        self.changed_authors: Mask = np.zeros(1, np.bool_)
        """By slot: whose rows changed since their values were last worked out."""
        self._strings = BlobRing()
        self._last_with_id: Indices = np.zeros(1, np.int64)
        self._removals: list[Records] = []
        self._unsettled = 0
        self._leap_is_last_row = False
        self._tree_sizes: dict[str, int] = {}

    @property
    def has_slid(self) -> bool:
        """Whether any post was too old to stay, or to enter."""
        return bool(self.posts.first or self.counts.late)

    def link_rows(self, links: Indices) -> Indices:
        rows: Indices = self.links["post"][links] - self.posts.first
        return rows

    def strings(self, row: int) -> Strings:
        return unpack_strings(self._strings[self.posts.first + row])

    def holds(self, keys: Keys) -> Mask:
        """Which of these posts are present."""
        slots = self.ids.find(keys)
        held: Mask = slots != NO_SLOT
        held[held] = self.posts["slot"][self._last_with_id[slots[held]] - self.posts.first] != NO_SLOT
        return held

    def add(self, batch: Batch) -> None:
        clock_before = self.clock.now
        times, clocks, correction = self.clock.observe(batch.times)
        if correction is not None and self._leap_is_last_row:
            self.posts["time"][-1] = correction
        admitted, id_slots = self._admit(batch.posts["key"], times, clocks)
        if len(batch):
            self._leap_is_last_row = self.clock.leap is not None and bool(admitted[-1])
        self._note(batch, admitted, np.append(clock_before, clocks))
        if not admitted.all():
            batch = batch.take(np.flatnonzero(admitted))
        self._append(batch, times[admitted], id_slots[admitted])
        self._unsettled += len(batch) + len(batch.controls) // 4
        if self._unsettled > max(UNSETTLED_ROWS, len(self.posts) // 10):
            self.evict()

    def evict(self) -> None:
        """Remove what has expired or was deleted."""
        posts = self.posts
        expired = np.zeros(len(posts), np.bool_)
        if self.capacity is None:
            np.less_equal(posts["time"], self._horizon(self.clock.now), out=expired)
        else:
            expired[: max(len(posts) - self.capacity, 0)] = True
        leaving = expired.copy()
        leaving[self._removed_rows()] = True
        self._remove(np.flatnonzero(leaving & (posts["slot"] != NO_SLOT)))
        # A deleted post keeps its place and its id until it would have expired.
        self._drop(len(posts) if expired.all() else int(expired.argmin()))
        self._prune_trees()
        self._unsettled = 0

    def _horizon(self, clock: float) -> float:
        return -math.inf if self.span is None else clock - self.span

    def _admit(self, keys: Keys, times: Floats, clocks: Floats) -> tuple[Mask, Indices]:
        """Which posts are neither late nor repeats, judged as if they had come one at a time."""
        horizons = clocks - (self.span or math.inf)
        admitted = times > horizons
        self.counts.late += int((~admitted).sum())
        named = np.flatnonzero(admitted & (keys != 0))
        slots = np.zeros(len(keys), np.int64)
        slots[named] = self.ids.acquire(keys[named])
        self._last_with_id = grown(self._last_with_id, len(self.ids.keys))

        suspects = named[self.ids.counts[slots[named]] > 1]
        suspect_slots, uses = np.unique(slots[suspects], return_counts=True)
        held = suspect_slots[self.ids.counts[suspect_slots] > uses]
        sequences = self._last_with_id[held]
        held_times = self.posts["time"][sequences - self.posts.first]
        last = dict(
            zip(held.tolist(), zip(sequences.tolist(), held_times.tolist(), strict=True), strict=True)
        )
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

    def _note(self, batch: Batch, admitted: Mask, clocks: Floats) -> None:
        """Take in the notices, each stamped with the place and the time at which it came."""
        controls = batch.controls.copy()
        times = clocks[controls["post"]]
        controls["post"] = self.posts.next + np.append(0, np.cumsum(admitted))[controls["post"]]
        kinds = controls["kind"]
        tally = np.bincount(kinds, minlength=len(ControlEvent)).tolist()
        self.counts.deletes += tally[ControlEvent.DELETE] + tally[ControlEvent.ACCOUNT_GONE]
        self.counts.other += batch.other + sum(tally[ControlEvent.FOLLOW :])
        self.counts.bad += batch.bad
        if any(tally[: ControlEvent.FOLLOW]):
            self._removals.append(controls[kinds < ControlEvent.FOLLOW])
        if tally[ControlEvent.FOLLOW] or tally[ControlEvent.UNFOLLOW]:
            chosen = (kinds == ControlEvent.FOLLOW) | (kinds == ControlEvent.UNFOLLOW)
            edges = controls[chosen]
            columns = {"post": edges["post"], "follower": edges["key"], "followed": edges["other"]}
            self.follows.append(
                len(edges),
                columns | {"time": times[chosen], "undone": edges["kind"] == ControlEvent.UNFOLLOW},
            )
        if batch.profiles:
            chosen = kinds == ControlEvent.PROFILE
            for (sequence, _, key, index), time in zip(controls[chosen].tolist(), times[chosen], strict=True):
                self.profiles.pop(key, None)
                self.profiles[key] = (sequence, time, batch.profiles[index])
                for attribute in batch.profiles[index].values:
                    self.tree(attribute)
            self.changed_authors[self.authors.find(controls["key"][chosen])] = True

    def _append(self, batch: Batch, times: Floats, id_slots: Indices) -> None:
        first, records = self.posts.next, batch.posts
        self.counts.posts += len(batch)
        self._last_with_id[id_slots] = first + np.arange(len(batch))
        slots = self.authors.acquire(np.maximum(records["author"], 1))
        self.changed_authors = grown(self.changed_authors, len(self.authors.keys))
        self.changed_authors[slots] = True

        known = batch.vocabulary[1:]
        nodes = np.array([0, *[self.tree(attribute).node(path) for attribute, path in known]], np.int32)
        columns = {name: records[name] for name in POST.names or ()}
        columns |= {value_column(attribute): nodes[column] for attribute, column in batch.values.items()}
        stand_ins = scramble(records["author"] ^ records["text"] ^ records["time"].astype(np.uint64))
        keys = np.where(records["key"] == 0, stand_ins, records["key"])
        columns |= {"key": keys, "time": times, "slot": slots, "id_slot": id_slots}
        if batch.word_scores is not None:
            if WORD_SCORES not in self.posts:
                self.posts.add_column(WORD_SCORES, (np.float32, batch.word_scores.shape[1:]))
            columns[WORD_SCORES] = batch.word_scores
        self.posts.append(len(batch), columns)
        self._strings.append(batch.strings)

        topics, mentions, evidence = batch.topics, batch.mentions, batch.evidence
        links = {
            "slot": self.topics.acquire(topics["key"]),
            "spelling": topics["spelling"],
            "kind": topics["kind"],
        }
        self.links.append(len(topics), links | {"post": topics["post"] + first})
        self.mentions.append(
            len(mentions), {"post": mentions["post"] + first, "account": mentions["account"]}
        )
        if len(evidence):
            numbers = {attribute: number for number, attribute in enumerate(self.trees)}
            attributes = np.array([0, *[numbers[attribute] for attribute, _ in known]])
            leanings = {"attribute": attributes[evidence["value"]], "node": nodes[evidence["value"]]}
            self.evidence.append(
                len(evidence), leanings | {"post": evidence["post"] + first, "weight": evidence["weight"]}
            )

    def tree(self, attribute: str) -> Hierarchy:
        """An attribute's tree, made on first use. Its place in `trees` is its number in `evidence`."""
        if attribute not in self.trees:
            if len(self.trees) == MOST_ATTRIBUTES:
                raise TrendtopError(
                    f"the input has over {MOST_ATTRIBUTES} different attributes (one is {attribute[:40]!r}); "
                    "put what varies in their values, not in their names"
                )
            self.trees[attribute] = Hierarchy()
            self.posts.add_column(value_column(attribute), np.int32)
        return self.trees[attribute]

    def _removed_rows(self) -> Indices:
        """The rows that the waiting deletes name, and their reposts."""
        controls = np.concatenate([np.zeros(0, CONTROL), *self._removals])
        self._removals = []
        kinds = controls["kind"]
        gone = controls[kinds == ControlEvent.ACCOUNT_GONE]
        own = [self._named("key", controls[kinds != ControlEvent.ACCOUNT_GONE]), self._named("author", gone)]
        referring = np.append(
            self._named("origin", controls[kinds == ControlEvent.DELETE]), self._named("origin_author", gone)
        )
        return np.concatenate([*own, referring[self.posts["flags"][referring] & Flag.REPOST != 0]])

    def _named(self, column: str, controls: Records) -> Indices:
        """The rows whose key in this column is that of a notice which came after them."""
        controls = controls[controls["key"] != 0]
        rows = among(self.posts[column], controls["key"])
        named = self.posts[column][rows]
        controls = controls[among(controls["key"], named)]
        # Sorted stably from newest to oldest, the first notice for a key is its latest.
        controls = controls[::-1][np.argsort(controls["key"][::-1], kind="stable")]
        earlier: Mask = rows + self.posts.first < controls["post"][locate(controls["key"], named)]
        return rows[earlier]

    def _remove(self, rows: Indices) -> None:
        slots = self.posts["slot"][rows]
        self.changed_authors[slots] = True
        self.authors.release(slots)
        self.posts["slot"][rows] = NO_SLOT
        links = self.belonging_to(self.links, rows)
        self.topics.release(self.links["slot"][links])
        self.links["slot"][links] = NO_SLOT

    def belonging_to(self, ring: Ring, rows: Indices) -> Indices:
        """The places in `links`, `mentions` or `evidence` of what these rows hold."""
        sequences = rows + self.posts.first
        return ranges(
            np.searchsorted(ring["post"], sequences), np.searchsorted(ring["post"], sequences, "right")
        )

    def _drop(self, count: int) -> None:
        self.ids.release(self.posts["id_slot"][:count])
        self.posts.drop(count)
        first = self.posts.first
        self._strings.drop_before(first)
        for ring in (self.links, self.mentions, self.evidence):
            ring.drop(int(np.searchsorted(ring["post"], first)))

        # Follows and profiles expire by their place in a count window, and by their time in a time window.
        oldest = first if self.span is None else 0
        horizon = self._horizon(self.clock.now)
        stale = (self.follows["post"] < oldest) | (self.follows["time"] < horizon)
        self.follows.drop(int(stale.sum()))
        expired = []
        for key, (sequence, time, _) in self.profiles.items():
            if sequence >= oldest and time >= horizon:
                break
            expired.append(key)
        for key in expired:
            del self.profiles[key]
        self.changed_authors[self.authors.find(np.array(expired, np.uint64))] = True

    def _prune_trees(self) -> None:
        """Forget values that left the window, or an attribute such as an order number would grow for ever."""
        for number, (attribute, tree) in enumerate(self.trees.items()):
            if len(tree) < 2 * self._tree_sizes.get(attribute, 0) + SPARE_VALUES:
                continue
            column, leanings = self.posts[value_column(attribute)], self.evidence["attribute"] == number
            used = distinct(np.append(column, self.evidence["node"][leanings]))
            pruned = self.trees[attribute] = Hierarchy()
            renumbered = np.zeros(len(tree), np.int32)
            renumbered[used] = pruned.nodes(tree.paths[node] for node in used.tolist())
            column[:] = renumbered[column]
            self.evidence["node"][leanings] = renumbered[self.evidence["node"][leanings]]
            self._tree_sizes[attribute] = len(pruned)
            self.changed_authors[:] = True
