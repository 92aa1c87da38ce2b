"""Serves a synthetic week, with a hashtag that comes every morning and three stories that come once."""

import random
import subprocess
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.monitor.service import frame_where, serving, stop
from benchmarks.terminal import trendtop
from trendtop.core.store.folder import size_of
from trendtop.core.store.results import Results
from trendtop.fixtures.loopback.bluesky import JetstreamServer
from trendtop.fixtures.loopback.traffic import Item

DAY, HOUR = 86_400, 3600
DAILY_TAG = "#MorningSketch"
DAILY = ("my pencil drawing for today", "quick ink doodle before work", "a little watercolour study today")
STORIES = {
    "#KestrelBridge": (
        "police closed the bridge after a barge hit it",
        "barge crash shuts the bridge to traffic",
    ),
    "#AlderFire": ("crews are fighting a warehouse blaze", "thick smoke from the warehouse blaze downtown"),
    "#MarlowOutage": (
        "the power is out across the district",
        "substation fault leaves the district without power",
    ),
}
STORY_HOURS = (14, 9.25, 21)
"""The second comes in the middle of the daily hashtag."""
EVENT_SECONDS = 1800


class Outcome(NamedTuple):
    """What the store has at the end. Days count from 0."""

    breaking: dict[int, set[str]]
    """For each day, the largest topic of each storyline that was breaking."""
    daily_rising: set[int]
    """The days on which the daily hashtag was among the rising topics."""
    daily_against_yesterday: list[float]
    result_bytes_a_day: float
    megabytes: list[int]
    """The service's memory at the end of each day."""
    store: Path


def stream(start: float, days: int, seed: int, hours: tuple[float, float] = (0, 24)) -> Iterator[list[Item]]:
    """Yield each day's posts: about one a second, in some `hours`. The stories are on the last three days."""
    chance, number = random.Random(seed), 1000
    words = ["".join(chance.choices("bdklmnprstaeiou", k=6)) for _ in range(3000)]
    recent: deque[Item] = deque(maxlen=200)
    for day in range(days):
        events = [(9.0, chance.uniform(0.15, 0.3), DAILY_TAG, DAILY)]
        for at, (tag, texts) in enumerate(STORIES.items()):
            if day == max(days - 3 + at, 1):
                events.append((STORY_HOURS[at], 0.25, tag, texts))
        items, second = [], hours[0] * HOUR
        while (second := second + chance.expovariate(1)) < hours[1] * HOUR:
            number, author, when = number + 1, chance.randrange(1, 30_000), start + day * DAY + second
            text = " ".join(chance.choices(words, k=chance.randint(4, 12)))
            for hour, share, tag, texts in events:
                if 0 <= second - hour * HOUR < EVENT_SECONDS and chance.random() < share:
                    text = f"{chance.choice(texts)} {chance.choice(words)} {tag}"
            if "#" not in text and chance.random() < 0.2:
                text += f" #{words[int(40 * chance.random() ** 2)]}"
            if "#" not in text and recent and chance.random() < 0.2:
                items.append(Item("repost", number, when, author, target=chance.choice(recent)))
            else:
                items.append(Item("post", number, when, author, text))
                recent.append(items[-1])
        yield items


def run(folder: Path, days: int, seed: int, hours: tuple[float, float] = (0, 24)) -> Outcome:
    """Play the days as a backlog, as fast as the service takes them."""
    store, start, megabytes = folder / "week", (time.time() // DAY - days) * DAY, []
    options = ("--backfill", f"{days + 2}d", "--window", "2h", "--rotate", "1MB")
    with JetstreamServer(versions=(1,)) as server, serving(server.url, store, *options) as process:
        for items in stream(start, days, seed, hours):
            server.publish(items)
            end = items[-1].time - 1e-3
            frame_where(store, lambda frame: (frame.status.clock or 0) >= end, 900)  # noqa: B023
            megabytes.append(round(psutil.Process(process.pid).memory_info().rss / 1e6))
        stop(process)
    outcome = Outcome({}, set(), [], size_of(*store.glob("results.*")) / days, megabytes, store)
    with closing(Results(store)) as results:
        for at, snapshot in zip(results.times(), results.snapshots(), strict=True):
            day = int((at - start) // DAY)
            for storyline in snapshot.storylines:
                if storyline.breaking:
                    tags = [name for name in storyline.topics if name in (DAILY_TAG, *STORIES)]
                    outcome.breaking.setdefault(day, set()).add((tags or storyline.topics)[0])
                if DAILY_TAG in storyline.topics and storyline.yesterday:
                    outcome.daily_against_yesterday.append(storyline.yesterday)
            if DAILY_TAG in [topic.topic for topic in snapshot.rising]:
                outcome.daily_rising.add(day)
    return outcome


def report(outcome: Outcome) -> None:
    for day, names in sorted(outcome.breaking.items()):
        print(f"breaking on day {day + 1}: {', '.join(sorted(names))}")
    print(f"{DAILY_TAG} was rising on days {[day + 1 for day in sorted(outcome.daily_rising)]}")
    against = outcome.daily_against_yesterday
    print(f"against yesterday it stood at {min(against):.1f} to {max(against):.1f} times")
    print(f"results: {outcome.result_bytes_a_day / 1e6:.1f} MB a day")
    print("MB of memory at the end of each day:", *outcome.megabytes)
    began = time.perf_counter()
    brief = subprocess.run(trendtop("brief", outcome.store, "--since", "8h"), capture_output=True, text=True)
    print(f"brief --since 8h: {time.perf_counter() - began:.2f} s\n{brief.stdout}{brief.stderr}")
