"""Defines `Batch`, the form in which enriched posts reach the engine, and its record types.

A key is a 64-bit hash of an id or a name (see `common/hashing.py`), and 0 where there is none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, IntFlag
from itertools import groupby
from typing import Any, Protocol, Self, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Indices, bounds_of, join_sorted, joined
from trendtop.core.model.events import Gap, Network, ValuePath

Records: TypeAlias = NDArray[Any]
"""A NumPy structured array of `POST`, `TOPIC`, `MENTION`, `EVIDENCE` or `CONTROL` records."""


class Columns(Protocol):
    """Gives a table's columns by name, as `Records` do."""

    def __getitem__(self, name: str, /) -> NDArray[Any]: ...


class Flag(IntFlag):
    """Names the bits of a `POST` record's `flags`."""

    REPOST = 1
    REPLY = 2
    QUOTE = 4
    HIDDEN = 8
    """Its text and that text's author must not be displayed."""
    UNRESOLVED = 16
    """A repost whose original is known only by id."""
    REPOSTS_REPLY = 32
    """A repost of a reply."""
    AUTOMATED = 64
    """Sent by an app that is not an ordinary client."""
    HIDDEN_AUTHOR = 128
    """Its author, who may only have reposted it, asked not to be shown."""
    ADULT = 256
    """Labelled as sexual by its service, or tagged so."""


SKETCH_BYTES = 16

POST = np.dtype(
    [
        ("key", "u8"),  # of the post's id
        ("time", "f8"),  # Unix seconds
        ("author", "u8"),  # the key of the author's id or, without one, of their handle
        ("alias", "u8"),  # the author's `handle_key`, by which texts mention them
        ("followers", "i4"),  # the author's, like `lifetime_posts`; `UNKNOWN_COUNT` if not given
        ("lifetime_posts", "i4"),
        ("created", "u4"),  # when the author's account was made, in Unix seconds; 0 if not given
        ("text", "u8"),  # a key that is the same for texts that differ only in links and mentions
        ("sketch", "u1", SKETCH_BYTES),  # tells nearly the same texts: see `enrich/sketches.py`
        ("link", "u8"),  # the key of the first link's address
        ("flags", "u2"),  # `Flag` bits
        ("links", "u1"),  # how many URLs; like all that is read from the text, the original's in a repost
        ("hashtags", "u1"),
        ("stated_likes", "i4"),  # as the source counted them, or `UNKNOWN_COUNT`; the original's in a repost
        ("stated_reposts", "i4"),
        # The keys of the post that this one reposts or, failing that, answers or quotes; else zeros.
        ("origin", "u8"),
        ("origin_author", "u8"),
        # More about the original, set for reposts only.
        ("origin_time", "f8"),
        ("origin_alias", "u8"),
        ("origin_followers", "i4"),
        ("origin_lifetime_posts", "i4"),
    ]
)
"""Holds the numbers of one post or repost. Its text fields are in a `Strings`."""

_OF_CONTENT = ("text", "sketch", "link", "links", "hashtags", "stated_likes", "stated_reposts")
ORIGINAL = np.dtype([(name, POST[name]) for name in (*_OF_CONTENT, "time", "flags")])
"""Holds the fields of a post's record that `complete_reposts` reads."""

TOPIC = np.dtype([("post", "i8"), ("key", "u8"), ("spelling", "u4"), ("kind", "u1")])
"""Records an occurrence: one topic in one post. A post's records are in the order of its `Strings.topics`.

`key` is the `topic_key`, `spelling` tells "#Expo" from "#expo", and `kind` is a `TopicKind`.
"""
MENTION = np.dtype([("post", "i8"), ("account", "u8")])
"""Records that a post names an account. A reply's addressee and the names in a reposted text do not count."""
EVIDENCE = np.dtype([("post", "i8"), ("value", "i4"), ("weight", "f4")])
"""Records a sign, such as a repost of a team's account, that the author has `Batch.vocabulary[value]`."""
CONTROL = np.dtype(
    [("post", "i8"), ("kind", "u1"), ("key", "u8"), ("other", "u8"), ("liked", "u8"), ("like", "u4")]
)
"""Records a `ControlEvent` that came just before `post`, which is `len(batch)` if it came after the last."""


class ControlEvent(IntEnum):
    """Names the kinds of `CONTROL` record: events that are not posts. Those below `FOLLOW` remove posts."""

    DELETE = 0
    """The post `key` goes, with its reposts."""
    SUPERSEDE = 1
    """The post `key` was edited: it goes, and its reposts stay."""
    ACCOUNT_GONE = 2
    """The posts of the account `key` go, with their reposts."""
    FOLLOW = 3
    """The account `key` follows the account `other`."""
    UNFOLLOW = 4
    PROFILE = 5
    """The account `key` has the profile `Batch.profiles[other]`."""
    LIKE = 6
    """The account `key` likes the post `liked` by the account `other`. `like` is a hash of the like's id."""
    UNLIKE = 7
    """The account `key` withdraws its like whose id has the hash `like`."""
    UNRESOLVED = 8
    """Holds the place of the `UnresolvedEvent` numbered `other`. No finished batch has one."""


class BatchRow(msgspec.Struct):
    """Names one post of a batch. A batch for each would cost more than its enrichment."""

    batch: "Batch"
    row: int

    @property
    def key(self) -> int:
        """The key of the post's id."""
        return int(self.batch.posts["key"][self.row])


class KnownProfile(msgspec.Struct):
    """Holds what a look-up told about an account, with the attribute values inferred from it."""

    handle: str
    followers: int
    lifetime_posts: int
    hidden: bool
    values: dict[str, ValuePath]
    post: BatchRow | None = None
    """The one post of theirs that was looked up, if that is how the profile came."""
    automated: bool = False


class Strings(msgspec.Struct, array_like=True, gc=False):
    """Holds a post's text fields. They are kept packed as MessagePack until the post is shown."""

    network: Network
    id: str
    author_id: str
    handle: str
    text: str
    """The original's, in a repost."""
    topics: Sequence[str]
    origin_id: str = ""
    origin_author_id: str = ""
    origin_handle: str = ""

    def __post_init__(self) -> None:
        if self.network == "bluesky":
            self.id = _long_uri(self.id, self.author_id)
            self.origin_id = self.origin_id and _long_uri(self.origin_id, self.origin_author_id)


def short_uri(uri: str, did: str) -> str:
    """Cut from a Bluesky URI what its author's id tells, which is a third of all that is packed."""
    return uri.replace(f"at://{did}/app.bsky.feed.", "\0", 1)


def _long_uri(uri: str, did: str) -> str:
    return uri.replace("\0", f"at://{did}/app.bsky.feed.", 1)


unpack_strings = msgspec.msgpack.Decoder(Strings).decode


@dataclass(frozen=True)
class Batch:
    """Holds consecutive posts as tables, which are cheap to pass between processes and to compute on.

    `posts`, `strings`, `word_scores` and each array in `values` have one row for each post. A post has any
    number of `topics`, `mentions`, `evidence` and `controls`: in those tables the field `post` is an index
    into `posts`, and the records are sorted by it. So the posts "#a #b", "hello" and "#a" give three `POST`
    records, and three `TOPIC` records whose `post` is 0, 0 and 2.
    """

    posts: Records
    strings: list[bytes]
    """One packed `Strings` for each post."""
    topics: Records
    mentions: Records
    evidence: Records
    controls: Records
    vocabulary: list[tuple[str, ValuePath]]
    """The attribute values that this batch uses, such as ("location", ("CA", "Ontario")). 0 is unknown."""
    values: dict[str, NDArray[np.int32]]
    """For each attribute that some post has, each post's index into `vocabulary`; shape (posts,)."""
    word_scores: NDArray[np.float32] | None = None
    """Each post's word count, age score and gender score, shape (posts, 3); None without the lexica."""
    profiles: list[KnownProfile] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    other: int = 0
    """How many input records were of no use, such as blocks."""
    bad: int = 0
    """How many input records could not be read."""
    withheld: tuple[str, ...] = ()
    """The attributes that the recording says are not to be inferred."""

    def __len__(self) -> int:
        return len(self.posts)

    @property
    def times(self) -> NDArray[np.float64]:
        """Return the posts' times as a writable view, shape (posts,)."""
        return self.posts["time"]

    def paths(self, attribute: str, rows: Indices) -> list[ValuePath]:
        """Return some posts' values of an attribute."""
        if attribute not in self.values:
            return [()] * len(rows)
        return [self.vocabulary[value][1] for value in self.values[attribute][rows].tolist()]

    def take(self, chosen: Indices, *, last: bool = True) -> Self:
        """Return a batch of the posts at the indices `chosen`, each with the control events just before it.

        What belongs to no post (later control events, `gaps`, `other` and `bad`) is kept only if `last`.
        """
        controls = _records_of(self.controls, np.append(chosen, len(self)) if last else chosen)
        return replace(
            self,
            posts=self.posts.take(chosen),
            strings=[self.strings[index] for index in chosen.tolist()],
            topics=_records_of(self.topics, chosen),
            mentions=_records_of(self.mentions, chosen),
            evidence=_records_of(self.evidence, chosen),
            controls=controls,
            values={name: column[chosen] for name, column in self.values.items()},
            word_scores=None if self.word_scores is None else self.word_scores[chosen],
            gaps=self.gaps * last,
            other=self.other * last,
            bad=self.bad * last,
        )

    def split(self, at: int) -> tuple[Self, Self]:
        """Return a batch of the first `at` posts, and a batch of the rest."""
        return self.take(np.arange(at), last=False), self.take(np.arange(at, len(self)))

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        """Concatenate one or more batches, merging their vocabularies."""
        if len(batches) == 1:
            return batches[0]
        starts = bounds_of([len(batch) for batch in batches])
        numbers: dict[tuple[str, ValuePath], int] = {}
        values: dict[str, NDArray[np.int32]] = {}
        parts: dict[str, list[Records]] = {"topics": [], "mentions": [], "evidence": [], "controls": []}
        profiles: list[KnownProfile] = []
        vocabulary = None
        for batch, start in zip(batches, starts, strict=False):
            # Parts of one batch share its vocabulary.
            if batch.vocabulary is not vocabulary:
                vocabulary = batch.vocabulary
                renumbered = np.array([numbers.setdefault(entry, len(numbers)) for entry in vocabulary])
            for name, column in batch.values.items():
                if name not in values:
                    values[name] = np.zeros(starts[-1], np.int32)
                values[name][start : start + len(batch)] = renumbered[column]
            for name, part in parts.items():
                part.append(joined([getattr(batch, name)]))
                part[-1]["post"] += start
            evidence, controls = parts["evidence"][-1], parts["controls"][-1]
            evidence["value"] = renumbered[evidence["value"]]
            controls["other"][controls["kind"] == ControlEvent.PROFILE] += len(profiles)
            profiles += batch.profiles
        scores = [batch.word_scores for batch in batches if batch.word_scores is not None]
        return cls(
            posts=joined([batch.posts for batch in batches]),
            strings=[packed for batch in batches for packed in batch.strings],
            vocabulary=list(numbers),
            values=values,
            word_scores=np.concatenate(scores) if scores else None,
            profiles=profiles,
            gaps=[gap for batch in batches for gap in batch.gaps],
            other=sum(batch.other for batch in batches),
            bad=sum(batch.bad for batch in batches),
            withheld=tuple(sorted({name for batch in batches for name in batch.withheld})),
            **{name: joined(part) for name, part in parts.items()},
        )


def complete_reposts(posts: Columns, rows: Indices, originals: Columns) -> None:
    """Give the reposts in some rows of a `POST` table the content of their `ORIGINAL`, one for each."""
    for name in _OF_CONTENT:
        posts[name][rows] = originals[name]
    posts["origin_time"][rows], flags = originals["time"], originals["flags"]
    taken = flags & (Flag.HIDDEN | Flag.ADULT).value | (flags & Flag.REPLY.value != 0) * np.uint16(
        Flag.REPOSTS_REPLY
    )
    posts["flags"][rows] = posts["flags"][rows] & ~np.uint16(Flag.UNRESOLVED) | taken


def batch_of(rows: Sequence[BatchRow]) -> Batch:
    """Return a batch of one or more posts, in this order."""
    runs = (list(run) for _, run in groupby(rows, lambda each: id(each.batch)))
    return Batch.join([run[0].batch.take(np.array([each.row for each in run])) for run in runs])


def _records_of(records: Records, chosen: Indices) -> Records:
    """Return the records of the chosen posts, with `post` renumbered to an index into `chosen`."""
    if not len(records):
        return records.copy()
    indices, posts = join_sorted(np.ascontiguousarray(records["post"]), chosen)
    kept = records.take(indices)
    kept["post"] = posts
    return kept


def empty_batch(bad: int = 0) -> Batch:
    """Return a batch with no posts, which can carry a count of unreadable records."""
    posts, topics, mentions, evidence, controls = (
        np.zeros(0, kind) for kind in (POST, TOPIC, MENTION, EVIDENCE, CONTROL)
    )
    return Batch(posts, [], topics, mentions, evidence, controls, [("", ())], {}, bad=bad)
