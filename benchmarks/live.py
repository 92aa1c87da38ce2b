"""A live session against a loopback Jetstream server in another process, whose look-ups take 200 ms.

Usage: python -m benchmarks.live [--seconds 600] [--rate 5000 | --loop CAPTURE [--speed 1]] [--window N]
       python -m benchmarks.live --reposts [CAPTURE] [--seconds 600] [--backfill 300]
       python -m benchmarks.live --serve [CAPTURE]

The first measures lag, drops and memory under a load, with a recording and look-ups on. The second measures
how many reposts count for their original's topics. The analysis is the console's own; only the
drawing is left out. The third only runs the server, and prints the command that connects to it.

A CAPTURE holds Jetstream version 1 lines. It is played at its own pace, restamped to the present, and the
profiles and older posts are invented. Without one, the stream is synthetic.
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from math import inf, isnan, nan
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
import psutil

from trendtop.core.common.streams import open_file
from trendtop.core.live.recorder import RecordingPlan
from trendtop.core.live.services import DEFAULT_BACKFILL, Bluesky, LiveSource
from trendtop.core.model.batch import Flag
from trendtop.core.model.messages import Frame
from trendtop.core.model.settings import DEFAULT_WINDOW, Settings
from trendtop.core.service.process import ProcessSession
from trendtop.core.service.runner import Runner
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT
from trendtop.fixtures.loopback.bluesky import JetstreamServer, with_resyncs
from trendtop.fixtures.loopback.capture import captured, looped
from trendtop.fixtures.loopback.traffic import Item, traffic

MIN_POPULAR_REPOSTS = 5


class Stream(NamedTuple):
    """What the server plays: a capture at its own pace, or else synthetic traffic at `rate`."""

    seconds: float
    rate: int = 120
    capture: Path | None = None
    history: float = 0.0
    """Seconds of the stream that have gone by before anybody connects."""
    loop_speed: float = 0.0
    """If not 0, the capture is played again and again, at so many times its pace."""

    def items(self, now: float) -> Iterator[Item]:
        if self.capture and self.loop_speed:
            return looped(self.capture, now, self.loop_speed)
        if self.capture:
            return captured(self.capture, now - self.history)
        items = traffic(now - self.history, self.rate, story_at=now + 20)
        return with_resyncs(items) if self.history else items


def publish(server: JetstreamServer, stream: Stream, on_ready: Callable[[], object]) -> int:
    """Fill in the history, then play in real time until `seconds` after the first connection.

    With no history, the stream begins at that connection. Returns the number of events.
    """
    if is_ready := not stream.history:
        on_ready()
        while not server.calls:
            time.sleep(0.01)
    began, published, end = time.time(), 0, inf
    due: list[Item] = []
    for item in stream.items(began):
        if not is_ready and item.time > began:
            is_ready = True
            on_ready()
        if (wait := item.time - time.time()) > 0 or len(due) >= 1000:
            server.publish(due)
            published, due = published + len(due), []
            time.sleep(wait + 0.02 if wait > 0 else 0)
        if server.calls:
            end = min(end, time.time() + stream.seconds)
        if item.time > end:
            break
        due.append(item)
    server.publish(due)
    if not is_ready:
        raise SystemExit("the capture is no longer than the history; lower --history")
    return published + len(due)


def serve(pipe: Connection, stream: Stream) -> None:
    with JetstreamServer() as server:
        server.lookup_seconds /= stream.loop_speed or 1
        pipe.send(publish(server, stream, lambda: pipe.send(server.url)))
        pipe.recv()


@contextmanager
def serving(stream: Stream) -> Iterator[tuple[Connection, int | None]]:
    """Run a server in another process. Its pipe gives its address and, at the end, the count of events."""
    context = multiprocessing.get_context("spawn")
    pipe, theirs = context.Pipe()
    server = context.Process(target=serve, args=(theirs, stream), daemon=True)
    server.start()
    theirs.close()
    try:
        yield pipe, server.pid
    finally:
        server.kill()
        server.join()


class Reading(NamedTuple):
    """The state of a live window, so many seconds after the start."""

    seconds: float
    popular: float
    """Of the reposts of posts that have five or more, the share that count for their original's topics."""
    every: float
    """The same share of all reposts."""
    handles: float
    """The share of the authorities on screen that have a handle; NaN in a frame that has none."""
    age: float
    """Seconds since the newest post."""
    dropped: int


def resolved_shares(window: Window) -> tuple[float, float]:
    """Return `Reading.popular` and `Reading.every`. Each is NaN while there is no such repost."""
    posts = window.posts
    rows = (posts["flags"] & Flag.REPOST != 0) & (posts["slot"] != NO_SLOT)
    resolved = posts["flags"][rows] & Flag.UNRESOLVED == 0
    _, originals, reposts = np.unique(posts["origin"][rows], return_inverse=True, return_counts=True)
    popular = resolved[reposts[originals] >= MIN_POPULAR_REPOSTS]
    return float(popular.mean()) if len(popular) else nan, float(resolved.mean()) if len(resolved) else nan


def readings(stream: Stream, backfill: timedelta) -> Iterator[Reading]:
    """Watch a stream as the console does, and yield a reading at each frame."""
    with serving(stream) as (pipe, _):
        url, began = pipe.recv(), time.monotonic()
        source = LiveSource(Bluesky(url=url, lookup_url=url, backfill=backfill))
        with closing(Runner(source, Settings(), (), interactive=True)) as runner:
            while not (pipe.poll() or runner.ended):
                if (frame := runner.step()[0]) and frame.snapshot.window.posts:
                    named = [
                        bool(each.handle) for topic in frame.snapshot.topics for each in topic.authorities
                    ]
                    yield Reading(
                        time.monotonic() - began,
                        *resolved_shares(runner.engine.window),
                        fmean(named) if named else nan,
                        time.time() - float(runner.engine.window.posts["time"][-1]),
                        frame.snapshot.input.dropped,
                    )


def report_reposts(stream: Stream, backfill: timedelta) -> None:
    taken = list(readings(stream, backfill))
    present = next((each.seconds for each in taken if each.age < 3), nan)
    print(f"{taken[-1].seconds:.0f} s; at the present after {present:.1f} s; dropped {taken[-1].dropped:,}")
    print("from the second minute on:")
    for name, field in (
        (f"reposts of posts that have {MIN_POPULAR_REPOSTS} or more, resolved", "popular"),
        ("all reposts, resolved", "every"),
        ("authorities on screen that have a handle", "handles"),
    ):
        later = (getattr(each, field) for each in taken if each.seconds >= 60)
        if shares := [share for share in later if not isnan(share)]:
            print(f"  {name}: lowest {min(shares):.1%}, median {median(shares):.1%}, last {shares[-1]:.1%}")


def megabytes(excluded: int | None) -> float:
    children = [child for child in psutil.Process().children(recursive=True) if child.pid != excluded]
    return sum(child.memory_info().rss for child in children) / 1e6


def soak(stream: Stream, window: int, path: Path) -> None:
    lags, ages, memory = [], [], []
    with serving(stream) as (pipe, server):
        url = pipe.recv()
        # The backfill reaches the stream's first event, so that every event can be accounted for.
        source = LiveSource(
            Bluesky(url=url, lookup_url=url, lookup_speed=stream.loop_speed or 1), RecordingPlan(path)
        )
        with closing(ProcessSession(source, Settings(window=window))) as session:
            session.wait_until_open()
            while not pipe.poll():
                if (frame := session.receive(0.5)) and frame.status.health and frame.status.clock:
                    lags.append(frame.status.health.lag)
                    ages.append(time.time() - frame.status.clock)
                    if frame.snapshot.window.posts >= 0.95 * window:
                        memory.append(megabytes(server))
            published, last = pipe.recv(), settled(session)
    with open_file(path) as recording:
        recorded = sum(not line.startswith(b'{"trendtop"') for line in recording)

    kind = "captured" if stream.capture else "synthetic"
    print(f"{published:,} {kind} events at {published / stream.seconds:,.0f} a second; {recorded:,} recorded")
    print(
        f"dropped {last.snapshot.input.dropped:,}; {last.snapshot.input.posts:,} posts and reposts analysed"
    )
    for name, values in ("lag, arrival to analysis", lags), ("age of the newest post in a frame", ages):
        values.sort()
        high = values[len(values) * 95 // 100]
        print(f"{name}: median {median(values):.2f} s, 95% {high:.2f} s, worst {values[-1]:.2f} s")
    if len(memory) < 4:
        print(f"too short to measure memory; the window holds only {last.snapshot.window.posts:,}")
        return
    quarters = [median(memory[len(memory) * part // 4 : len(memory) * (part + 1) // 4]) for part in range(4)]
    print("MB of analysis and receiver, by quarter of the time with a full window:", *map(round, quarters))
    print(f"  at most {max(memory):.0f}")


def settled(session: ProcessSession) -> Frame:
    """The first frame that has no more posts than the one before."""
    posts = -1
    while True:
        if frame := session.receive(1):
            if frame.snapshot.input.posts == posts:
                return frame
            posts = frame.snapshot.input.posts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--rate", type=int, help="synthetic events a second: 5,000 under load, or else 120")
    parser.add_argument("--window", type=int, default=DEFAULT_WINDOW, help="posts")
    parser.add_argument("--history", type=int, default=1200, help="seconds that the server has at the start")
    parser.add_argument("--backfill", type=int, default=DEFAULT_BACKFILL.seconds, help="seconds")
    parser.add_argument("--loop", type=Path, metavar="CAPTURE")
    parser.add_argument("--speed", type=float, default=1, help="times the looped capture's pace")
    for flag in "--serve", "--reposts":
        parser.add_argument(flag, nargs="?", const="", metavar="CAPTURE")
    arguments = parser.parse_args()
    capture = arguments.serve or arguments.reposts
    stream = Stream(arguments.seconds, arguments.rate or 120, capture and Path(capture), arguments.history)
    if arguments.serve is not None:
        with JetstreamServer() as server, suppress(KeyboardInterrupt):
            command = f"trendtop live bluesky --url {server.url} --lookup-url {server.url}"
            publish(server, stream, lambda: print(command, flush=True))
    elif arguments.reposts is not None:
        report_reposts(stream, timedelta(seconds=arguments.backfill))
    else:
        with tempfile.TemporaryDirectory() as folder:
            load = Stream(
                arguments.seconds,
                arguments.rate or 5000,
                arguments.loop,
                loop_speed=arguments.speed * bool(arguments.loop),
            )
            soak(load, arguments.window, Path(folder) / "soak.jsonl.gz")


if __name__ == "__main__":
    main()
