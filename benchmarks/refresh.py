"""Times a console's refreshes of a full window, one a second, while the background analyses run.

Usage: python -m benchmarks.refresh [CAPTURE] [--window 500000] [--refreshes 150]

A CAPTURE holds Jetstream version 1 lines. It is looped, with as many look-ups as Bluesky allows, whose
answers are invented. Without one, the posts are synthetic tweets, which need TRENDTOP_CORPUS.
"""

import argparse
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, groupby, islice
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.speed.inputs import POSTS_PER_FILE, RATE, record_chunks
from trendtop.core import Engine, Settings
from trendtop.core.common.memory import release_memory, tune_memory
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.live import lookups
from trendtop.core.live.feed import lookups_for
from trendtop.core.model.batch import Batch
from trendtop.core.model.messages import Status
from trendtop.core.model.settings import DEFAULT_WINDOW
from trendtop.core.service.runner import COMPLETE_SECONDS
from trendtop.core.service.viewers import Viewer
from trendtop.fixtures.loopback.bluesky import JetstreamServer
from trendtop.fixtures.loopback.capture import looped

TARGET_MS = 200
_TIME = re.compile(rb'(?<="time_us":)\d+')


def tweet_seconds() -> Iterator[Batch]:
    """Yield a batch for about each second of a synthetic stream of tweets, for ever."""
    pipeline, chunks = Pipeline(Settings()), record_chunks("twitter", 10**12)
    for _ in count():
        yield pipeline.from_lines(b"".join(islice(chunks, RATE // POSTS_PER_FILE)))


def bluesky_seconds(capture: Path) -> Iterator[Batch]:
    """Yield a batch for each second of a looped capture, with the answers to the last second's look-ups."""
    pipeline, queue, server, answers = Pipeline(Settings()), lookups.LookupQueue(), JetstreamServer(), []
    for second, items in groupby(looped(capture, 1.8e9), lambda item: int(item.time)):
        lines = [_TIME.sub(b"%d" % (item.time * 1e6), item.captured, 1) for item in items]
        decoded = decode_lines(b"".join([*answers, *lines]))
        yield pipeline.from_decoded(decoded)
        queue.add(lookups_for(decoded.events, pipeline.resolver), second)
        answers = []
        for now in np.arange(second, second + 1, lookups.CALL_EVERY).tolist():
            answer = msgspec.json.encode(server.answer(queue.take(now)))
            answers += [line + b"\n" for line in lookups.lines_in(answer)]


def time_refreshes(seconds: Iterator[Batch], window: int, refreshes: int) -> None:
    """Fill a window, and then print how long each further batch takes to add and to show."""
    tune_memory()
    engine, viewer = Engine(Settings(window=window), background=True), Viewer()
    status, taken = Status(mode="live", source="benchmark"), defaultdict(list)
    while not engine.window.has_slid:
        engine.add(next(seconds))
    coming = list(islice(seconds, refreshes))
    engine.background = False
    viewer.frame(engine, status, complete=True)
    engine.background = True
    for number, batch in enumerate(coming, 1):
        began, kind = time.perf_counter(), "taking up a job's result" if engine.has_news else "plain"
        if number % COMPLETE_SECONDS == 1:
            release_memory()  # as a `Runner` does after a complete frame
        engine.add(batch)
        viewer.frame(engine, status, complete=False)
        spent = time.perf_counter() - began
        taken["all"].append(spent)
        taken["beside a job" if kind == "plain" and engine.is_busy else kind].append(spent)
        if number % COMPLETE_SECONDS == 0:
            engine.snapshot()
            taken["further, for every row's authorities"].append(time.perf_counter() - began - spent)
            listing = time.perf_counter()
            engine.interests()
            taken["further, for the page of interests"].append(time.perf_counter() - listing)
        time.sleep(max(began + 1 - time.perf_counter(), 0))
    print(f"  The target for all is {TARGET_MS} ms at the 95th percentile.")
    for kind, values in sorted(taken.items()):
        median, slow = np.percentile(values, [50, 95]) * 1000
        print(f"  {kind:38}{len(values):4} times: median {median:4.0f} ms, 95th percentile {slow:4.0f} ms")


def main() -> None:
    """Time the refreshes of the stream that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path, nargs="?")
    parser.add_argument("--window", type=int, default=DEFAULT_WINDOW)
    parser.add_argument("--refreshes", type=int, default=150)
    options = parser.parse_args()
    seconds = bluesky_seconds(options.capture) if options.capture else tweet_seconds()
    time_refreshes(seconds, options.window, options.refreshes)


if __name__ == "__main__":
    main()
