"""Measures the interest groups on real Bluesky (docs/interests.md).

Usage: TRENDTOP_CORPUS=... python -m benchmarks.interests [SEED]

The thresholds were chosen on this capture with seed 0, since it is the only one with likes.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise
from time import process_time

import numpy as np

from benchmarks.storylines.streams import between, capture
from tools.common import corpus
from trendtop.core import Account, Engine, Like, Post, Settings
from trendtop.core.analysis.interests import InterestTracker, inputs
from trendtop.core.model.attributes import is_named_interest
from trendtop.core.model.batch import Batch, unpack_strings
from trendtop.core.model.events import Event
from trendtop.core.model.snapshot import Topic
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.sliding import Window

TIES = (
    "repost one post",
    "like one post",
    "like each other's posts",
    "repost each other",
    "answer each other",
)


def crowd(tag: str, people: list[str], tie: str, now: float, rng: np.random.Generator) -> Iterator[Event]:
    """Make some accounts post a tag, with no interactions but those of one of `TIES`, on those posts."""
    texts = [f"{rng.bytes(6).hex(' ', 2)} on {tag}" for _ in people]
    posts = [
        Post(f"{tag}/{who}", now - 600, Account(who), text) for who, text in zip(people, texts, strict=True)
    ]
    yield from posts[: 1 if tie == "repost one post" else None]
    for who in people if tie else ():
        for at in [0] if "one post" in tie else rng.choice(len(posts), 8, replace=False).tolist():
            # All at one moment, they would be a ring, and count as one person.
            post, own_id, time = posts[at], f"{tag}/{who}/{at}", now - 600 * rng.random()
            if tie.startswith("like"):
                yield Like(who, post.id, post.author.id)
            elif tie.startswith("repost"):
                yield Post(own_id, time, Account(who), repost_of=post)
            else:
                yield Post(own_id, time, Account(who), f"{rng.bytes(6).hex(' ', 2)} on {tag}", reply_to=post)


def with_crowds(stream: Batch, crowds: list[tuple[list[str], str]], seed: int) -> list[Topic]:
    """Add a topic for each crowd and tie to the end of a stream, and return those that are no rings."""
    rng, tags = np.random.default_rng(seed), [f"#crowd{number}" for number in range(len(crowds))]
    engine = Engine(Settings(top=0, seed=seed, window=2_000_000, min_authors=10))
    engine.add(stream)
    for tag, (people, tie) in zip(tags, crowds, strict=True):
        engine.feed(crowd(tag, people, tie, stream.times[-1], rng))
    topics = {topic.topic: topic for topic in engine.snapshot(authorities=False).topics}
    return [topics[tag] for tag in tags if tag in topics and not topics[tag].ring_share > 0.5]


def has_interest(topic: Topic) -> bool:
    """Tell whether any of a topic's communities names an interest."""
    return any("interest" in community.values for community in topic.communities)


def ticks(stream: Batch, minutes: list[float], seed: int) -> Iterator[InterestTracker]:
    """Yield the tracker at each of these minutes of a stream, each tick starting from the last."""
    window = Window(Settings().capacity, None)
    tracker = InterestTracker(window, AuthorAttributes(window), Settings(seed=seed))
    for start, end in pairwise([-np.inf, *(stream.times[0] + 60 * np.array(minutes))]):
        window.add(between(stream, start, end))
        window.evict()
        tracker.apply(tracker.prepare(tracker.grouping)())
        yield tracker


def inside_and_chance(tracker: InterestTracker, later: Batch) -> tuple[float, float, float]:
    """Of later interactions between grouped accounts: the share inside a group, chance, and their share."""
    window, grouping = Window(len(later), None), tracker.grouping
    window.add(later)
    window.evict()
    actors, targets, _ = inputs.interactions_in(window)
    assert grouping
    top = grouping.levels[0]
    first, second = (top[grouping.accounts.find(keys[actors != targets])] for keys in (actors, targets))
    known = (first >= 0) & (second >= 0)
    shares = [np.bincount(groups[known], minlength=top.max() + 1) / known.sum() for groups in (first, second)]
    return float((first == second)[known].mean()), float(shares[0] @ shares[1]), float(known.mean())


def steadiness(trackers: Iterator[InterestTracker]) -> list[tuple[float, float]]:
    """For each tick after the first, the share of grouped authors who keep their group, and its name too."""
    kept, before = [], None
    for tracker in trackers:
        grouping = tracker.grouping
        assert grouping
        names = np.array([*(path[0] for path in tracker.paths), ""])
        if before:
            authors, groups, old_names = before
            now = grouping.levels[0][grouping.accounts.find(authors)]
            same = np.array([*(group.predecessor for group in grouping.groups), -1])[now] == groups
            kept.append((float(same.mean()), float((same & (names[now] == old_names[groups])).mean())))
        grouped = np.isin(grouping.accounts.keys, tracker.window.authors.keys) & (grouping.levels[0] >= 0)
        before = grouping.accounts.keys[grouped], grouping.levels[0][grouped], names
    return kept


def answers(stream: Batch, seed: int) -> None:
    """Print the coverage, how many large topics have a community, and the largest groups' names."""
    for minutes in (5, 40):
        engine = Engine(Settings(top=0, seed=seed))
        engine.add(between(stream, 0, stream.times[0] + 60 * minutes))
        began = process_time()
        snapshot = engine.snapshot(authorities=False)
        seconds, window = process_time() - began, snapshot.window
        groups = [
            group for group in engine.groups(1000) if group.attribute == "interest" and not group.path[1:]
        ]
        named = sum(group.authors for group in groups if is_named_interest(group.path)) / window.authors
        print(
            f"Up to minute {minutes}: {window.coverage['interest']:.1%} of authors have an interest", end=""
        )
        print(f" ({named:.1%} one that is named and listed); first snapshot {seconds:.1f} CPU seconds")
    largest = sorted(snapshot.topics, key=lambda topic: -topic.authors)[:50]
    beyond = [
        any(
            "-language" not in path[-1]
            for each in topic.communities
            for path in each.values.get("interest", ())
        )
        for topic in largest
    ]
    print(f"Of the 50 largest topics, with a community beyond language (target: 35): {sum(beyond)}")
    print(
        "The 20 largest listed groups:", "; ".join(f"{each.path[0]} {each.authors}" for each in groups[:20])
    )


def false_answers(stream: Batch, seed: int) -> None:
    """Print how often random groups, and crowds tied only by their topic, are given a community."""
    rng = np.random.default_rng(seed)
    rows = np.unique(stream.posts["author"], return_index=True)[1]
    authors = [unpack_strings(stream.strings[row]).author_id for row in rows.tolist()]
    sizes = np.geomspace(15, 1000, 400).astype(int).tolist()
    samples = [[authors[at] for at in rng.choice(len(authors), size, replace=False)] for size in sizes]
    topics = with_crowds(stream, [(people, "") for people in samples], seed)
    print(
        "Random groups with a community (target: 1%):",
        sum(bool(t.communities) for t in topics),
        "of",
        len(topics),
    )

    dealt, crowds = iter(rng.permutation(authors).tolist()), []
    for tie in TIES:
        for size in (20, 50, 150, 400, 1000):
            crowds.append(([next(dealt) for _ in range(size)], tie))
            crowds.append(([f"new/{len(crowds)}/{number}" for number in range(size)], tie))
    topics = with_crowds(stream, crowds, seed)
    found = [topic.topic for topic in topics if has_interest(topic)]
    print(
        f"Planted crowds with an interest (target: 0): {len(found)} of {len(topics)}",
        *found,
    )


def main(seed: int) -> None:
    """Print every measure beside its target."""
    stream = capture(corpus(), "bluesky-2025-03")
    answers(stream, seed)
    false_answers(stream, seed)
    later = between(stream, stream.times[-1] - 600, np.inf)
    for label, minutes in {"afresh": [25.0], "tick by tick": [*range(1, 26, 2)]}.items():
        inside, chance, known = inside_and_chance([*ticks(stream, minutes, seed)][-1], later)
        print(
            f"Groups of minute 25, {label}: {inside:.1%} of the last 10 minutes' interactions are inside",
            end="",
        )
        print(f" one, {inside / chance:.1f} times chance (target: half, and 4), of the {known:.0%} grouped")
    groups, names = np.transpose(steadiness(ticks(stream, [*range(2, 42, 2)], seed))[4:])
    print(
        f"Same group at the next tick, from minute 10 (target: 90%): mean {groups.mean():.1%},",
        end="",
    )
    print(f" least {groups.min():.1%}; its name too: mean {names.mean():.1%}, least {names.min():.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
