"""Enriched posts as columns: what workers send to the engine."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, IntFlag
from typing import Any, Self, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Indices, bounds_of, ranges
from trendtop.core.model.events import Network, ValuePath

Records: TypeAlias = NDArray[Any]
"""A structured array with one of the types below."""


class Flag(IntFlag):
    REPOST = 1
    REPLY = 2
    QUOTE = 4
    HIDDEN = 8
    """Its text and the text's writer must not be displayed."""
    UNRESOLVED = 16
    """A repost whose subject is known only by id."""
    REPOSTS_REPLY = 32
    """A repost of a conversational post."""
    AUTOMATED = 64
    """Sent by an app that is not an ordinary client."""
    HIDDEN_AUTHOR = 128
    """Its author, who may only have reposted it, asked not to be shown."""


POST = np.dtype(
    [
        ("key", "u8"),  # 0 if it has no id
        ("time", "f8"),
        ("author", "u8"),
        ("alias", "u8"),  # the author's `handle_key`, by which texts mention them
        ("followers", "i4"),
        ("lifetime_posts", "i4"),
        ("text", "u8"),  # the same for texts that differ only in links and mentions
        ("flags", "u1"),
        ("links", "u1"),  # like `text` and `hashtags`, the original's in a repost
        ("hashtags", "u1"),
        # The post that this one reposts or, failing that, answers or quotes; else zeros.
        ("origin", "u8"),
        ("origin_author", "u8"),
        # Set for reposts only.
        ("origin_time", "f8"),
        ("origin_alias", "u8"),
        ("origin_followers", "i4"),
        ("origin_lifetime_posts", "i4"),
    ]
)

# In the next four, `post` is an index into the batch's posts, and records are in its order.
TOPIC = np.dtype([("post", "i8"), ("key", "u8"), ("spelling", "u4"), ("kind", "u1")])
"""A post's topics, in the order of its `Strings.topics`."""
MENTION = np.dtype([("post", "i8"), ("account", "u8")])
"""Accounts that a post names of its own accord: not a reply's addressee, nor those in a reposted text."""
EVIDENCE = np.dtype([("post", "i8"), ("value", "i4"), ("weight", "f4")])
"""A post's author leans to `Batch.vocabulary[value]`."""
CONTROL = np.dtype([("post", "i8"), ("kind", "u1"), ("key", "u8"), ("other", "u8")])
"""An event that is no post, and came just before `post` (which may be one past the last)."""


class ControlEvent(IntEnum):
    DELETE = 0
    SUPERSEDE = 1
    ACCOUNT_GONE = 2
    FOLLOW = 3
    """`key` follows `other`."""
    UNFOLLOW = 4
    PROFILE = 5
    """`other` is the index of its `KnownProfile`."""


class KnownProfile(msgspec.Struct, gc=False):
    handle: str
    followers: int
    lifetime_posts: int
    hidden: bool
    values: dict[str, ValuePath]


class Strings(msgspec.Struct, array_like=True, gc=False):
    """A post's text fields, kept packed until one is shown."""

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


unpack_strings = msgspec.msgpack.Decoder(Strings).decode


@dataclass(frozen=True)
class Batch:
    posts: Records
    strings: list[bytes]
    """One packed `Strings` for each post."""
    topics: Records
    mentions: Records
    evidence: Records
    controls: Records
    vocabulary: list[tuple[str, ValuePath]]
    """Attributes and paths. Entry 0 is unknown."""
    values: dict[str, NDArray[np.int32]]
    """For each attribute that some post has, each post's index into `vocabulary`."""
    word_scores: NDArray[np.float32] | None = None
    """A row for each post, when the lexica are in use."""
    profiles: list[KnownProfile] = field(default_factory=list)
    other: int = 0
    bad: int = 0

    def __len__(self) -> int:
        return len(self.posts)

    @property
    def times(self) -> NDArray[np.float64]:
        """A writable view."""
        return self.posts["time"]

    def take(self, chosen: Indices, *, last: bool = True) -> Self:
        """These posts in this order, each with the notices just before it.

        What belongs to no post (later notices, `other` and `bad`) is kept only if `last`.
        """
        controls = _follow(self.controls, np.append(chosen, len(self)) if last else chosen)
        return replace(
            self,
            posts=self.posts[chosen],
            strings=[self.strings[index] for index in chosen.tolist()],
            topics=_follow(self.topics, chosen),
            mentions=_follow(self.mentions, chosen),
            evidence=_follow(self.evidence, chosen),
            controls=controls,
            values={name: column[chosen] for name, column in self.values.items()},
            word_scores=None if self.word_scores is None else self.word_scores[chosen],
            other=self.other * last,
            bad=self.bad * last,
        )

    def split(self, at: int) -> tuple[Self, Self]:
        """The first `at` posts, and the rest."""
        return self.take(np.arange(at), last=False), self.take(np.arange(at, len(self)))

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        """One or more batches, end to end."""
        if len(batches) == 1:
            return batches[0]
        starts = bounds_of([len(batch) for batch in batches])
        numbers: dict[tuple[str, ValuePath], int] = {}
        values: dict[str, NDArray[np.int32]] = {}
        parts: dict[str, list[Records]] = {"topics": [], "mentions": [], "evidence": [], "controls": []}
        profiles: list[KnownProfile] = []
        for batch, start in zip(batches, starts, strict=False):
            renumbered = np.array([numbers.setdefault(entry, len(numbers)) for entry in batch.vocabulary])
            for name, column in batch.values.items():
                if name not in values:
                    values[name] = np.zeros(starts[-1], np.int32)
                values[name][start : start + len(batch)] = renumbered[column]
            for name, part in parts.items():
                part.append(getattr(batch, name).copy())
                part[-1]["post"] += start
            evidence, controls = parts["evidence"][-1], parts["controls"][-1]
            evidence["value"] = renumbered[evidence["value"]]
            controls["other"][controls["kind"] == ControlEvent.PROFILE] += len(profiles)
            profiles += batch.profiles
        scores = [batch.word_scores for batch in batches if batch.word_scores is not None]
        return cls(
            posts=np.concatenate([batch.posts for batch in batches]),
            strings=[packed for batch in batches for packed in batch.strings],
            vocabulary=list(numbers),
            values=values,
            word_scores=np.concatenate(scores) if scores else None,
            profiles=profiles,
            other=sum(batch.other for batch in batches),
            bad=sum(batch.bad for batch in batches),
            **{name: np.concatenate(part) for name, part in parts.items()},
        )


def _follow(records: Records, chosen: Indices) -> Records:
    """The records of the chosen posts, renumbered to their places in `chosen`."""
    owners = np.ascontiguousarray(records["post"])
    starts, stops = np.searchsorted(owners, chosen), np.searchsorted(owners, chosen, side="right")
    kept = records[ranges(starts, stops)]
    kept["post"] = np.repeat(np.arange(len(chosen)), stops - starts)
    return kept


def empty_batch(bad: int = 0) -> Batch:
    posts, topics, mentions, evidence, controls = (
        np.zeros(0, kind) for kind in (POST, TOPIC, MENTION, EVIDENCE, CONTROL)
    )
    return Batch(posts, [], topics, mentions, evidence, controls, [("", ())], {}, bad=bad)
