"""A live session under load: lag, drops and memory, with a recording and look-ups on.

Usage: python -m benchmarks.live [--seconds 600] [--rate 5000] [--window N] [--serve]

The stream is synthetic, from a loopback Jetstream server in another process, and every event is a post,
a repost, a follow or a delete. The analysis is the console's own; only the drawing is left out.
With --serve, it only runs the server, for `trendtop live bluesky --url URL --lookup-url URL`.
"""

import argparse
import multiprocessing
import tempfile
import time
from contextlib import closing, suppress
from datetime import timedelta
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

import psutil

from trendtop.core.common.streams import open_file
from trendtop.core.live.recorder import RecordingPlan
from trendtop.core.live.services import Bluesky, LiveSource
from trendtop.core.model.messages import Frame
from trendtop.core.model.settings import DEFAULT_WINDOW, Settings
from trendtop.core.service.process import ProcessSession
from trendtop.fixtures.loopback.bluesky import JetstreamServer
from trendtop.fixtures.loopback.traffic import traffic


def publish(server: JetstreamServer, rate: int, seconds: float) -> int:
    """From the first connection on, in real time. Returns the number of events."""
    while not server.calls:
        time.sleep(0.01)
    start, published = time.time(), 0
    events = traffic(start, rate, story_at=start + 20)
    while published < rate * seconds:
        due = int(rate * min(time.time() - start, seconds))
        server.publish(islice(events, due - published))
        published = due
        time.sleep(0.02)
    return published


def serve(pipe: Connection, rate: int, seconds: int) -> None:
    with JetstreamServer() as server:
        pipe.send(server.url)
        pipe.send(publish(server, rate, seconds))
        pipe.recv()


def megabytes(excluded: int | None) -> float:
    children = [child for child in psutil.Process().children(recursive=True) if child.pid != excluded]
    return sum(child.memory_info().rss for child in children) / 1e6


def soak(rate: int, seconds: int, window: int, path: Path) -> None:
    context = multiprocessing.get_context("spawn")
    pipe, theirs = context.Pipe()
    server = context.Process(target=serve, args=(theirs, rate, seconds), daemon=True)
    server.start()
    url = pipe.recv()
    source = LiveSource(Bluesky(url=url, lookup_url=url, backfill=timedelta()), RecordingPlan(path))
    lags, ages, memory = [], [], []
    with closing(ProcessSession(source, Settings(window=window))) as session:
        session.wait_until_open()
        while not pipe.poll():
            if (frame := session.receive(0.5)) and frame.status.health and frame.status.clock:
                lags.append(frame.status.health.lag)
                ages.append(time.time() - frame.status.clock)
                if frame.snapshot.window.posts >= 0.95 * window:
                    memory.append(megabytes(server.pid))
        published, last = pipe.recv(), settled(session)
    pipe.send(None)
    with open_file(path) as recording:
        recorded = sum(line.startswith(b'{"did"') for line in recording)

    print(f"{published:,} synthetic events at {rate:,} a second; {recorded:,} recorded")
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
    parser.add_argument("--rate", type=int, default=5000, help="events a second")
    parser.add_argument("--window", type=int, default=DEFAULT_WINDOW, help="posts")
    parser.add_argument("--serve", action="store_true")
    arguments = parser.parse_args()
    if arguments.serve:
        with JetstreamServer() as server, suppress(KeyboardInterrupt):
            print(f"trendtop live bluesky --url {server.url} --lookup-url {server.url}", flush=True)
            publish(server, arguments.rate, arguments.seconds)
    else:
        with tempfile.TemporaryDirectory() as folder:
            soak(arguments.rate, arguments.seconds, arguments.window, Path(folder) / "soak.jsonl.gz")


if __name__ == "__main__":
    main()
