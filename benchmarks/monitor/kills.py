"""Kills a service again and again while a synthetic stream plays, and compares it with an unbroken one."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.monitor.service import recorded_ids, serving
from benchmarks.terminal import trendtop
from trendtop.core.model.snapshot import Snapshot, Topic
from trendtop.core.store.folder import parts_in
from trendtop.fixtures.loopback.bluesky import JetstreamServer, uri
from trendtop.fixtures.loopback.traffic import traffic

EVENTS_A_LIFE = 2400
RATE = 40
OPTIONS = ("--rotate", "30kB", "--backfill", "2h", "--window", 20_000, "--top", 0)
MOMENTS = ("start-up", "writing", "rotation", "upkeep")


class Outcome(NamedTuple):
    """What was found after the last restart."""

    moments: Counter[str]
    posts: int
    lost: int
    doubled: int
    undeleted: int
    topics: list[Topic]
    unbroken: list[Topic]


def run(folder: Path, kills: int, seed: int) -> Outcome:
    """Kill so many times: the service alone or with its children, at each of `MOMENTS` in turn."""
    chance, total, store = random.Random(seed), (kills + 1) * EVENTS_A_LIFE, folder / "killed"
    start = time.time() - total / RATE
    items = list(
        islice(traffic(start, RATE, seed, story_at=start + 0.7 * total / RATE, story_share=0.1), total)
    )
    last = max(item.time for item in items if item.kind in ("post", "repost"))
    items = [item for item in items if item.time <= last]
    moments: Counter[str] = Counter()
    with JetstreamServer() as server:
        for life in range(kills):
            coming = iter(items[life * EVENTS_A_LIFE : (life + 1) * EVENTS_A_LIFE])
            with serving(server.url, store, *OPTIONS) as process:
                moments[moment := MOMENTS[(life + 1) % len(MOMENTS)]] += 1
                before, calls, until = len(parts_in(store)), len(server.calls), time.monotonic() + 30
                while time.monotonic() < until and not _has_come(
                    moment, before, store, len(server.calls) > calls
                ):
                    server.publish(islice(coming, 8 * (len(server.calls) > calls)))
                    time.sleep(0.005)
                server.publish(coming)
                time.sleep(chance.uniform(0, {"start-up": 1.5, "writing": 0.5}.get(moment, 0.02)))
                chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
                process.wait()
        server.publish(items[kills * EVENTS_A_LIFE :])
        topics = [_final_topics(server.url, each, last) for each in (store, folder / "unbroken")]
    deleted = {uri(item) for item in items if item.kind == "delete"}
    sent = {uri(item) for item in items if item.kind in ("post", "repost")}
    ids = Counter(recorded_ids(store))
    counts = len(sent), len(sent - deleted - ids.keys()), ids.total() - len(ids), len(deleted & ids.keys())
    return Outcome(moments, *counts, *topics)


def report(outcome: Outcome) -> None:
    print(f"{outcome.moments.total()} kills: {dict(outcome.moments)}")
    print(f"of {outcome.posts:,} synthetic posts, lost {outcome.lost}, doubled {outcome.doubled}")
    print(f"deleted posts still on disk: {outcome.undeleted}")
    print(f"the {len(outcome.unbroken)} topics equal an unbroken run's: {outcome.topics == outcome.unbroken}")


def _has_come(moment: str, parts: int, store: Path, connected: bool) -> bool:
    if moment in ("start-up", "writing"):
        return moment == "start-up" or connected
    if moment == "rotation":
        return len(parts_in(store)) > parts + 1
    return any(store.glob("*/.trendtop-*")) and connected


def _final_topics(url: str, store: Path, last: float) -> list[Topic]:
    """Carry on to the last post with `live --json`, whose last snapshot rests on no tick's interests."""
    command = trendtop("live", "bluesky", "--url", url, "--store", store, "--json", *OPTIONS)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        snapshots = map(msgspec.json.Decoder(Snapshot).decode, process.stdout)
        next(each for each in snapshots if each.window.end and each.window.end.timestamp() > last - 1e-3)
        process.send_signal(signal.SIGINT)
        return [*snapshots][-1].topics
