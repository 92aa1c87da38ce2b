"""Times searches of a window of 500,000 real posts, and the memory that one takes.

    TRENDTOP_CORPUS=... python -m benchmarks.search [CAPTURE]

The capture is read again, under other keys, until the window is full.
"""

import os
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from trendtop.core import Engine, Settings
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import DEFAULT_WINDOW
from trendtop.core.sources.reading import read_batches

QUERIES = (
    "greenland",
    "trump",
    "the",
    "post",
    "a*",
    '"social security"',
    '"of the"',
    "tariff* -canada",
    "musk OR tesla OR doge",
    "musk OR tesla OR doge OR trump OR canada OR greenland OR ukraine OR putin OR gaza OR israel",
    "s* OR t*",
    "#art",
    "@nytimes.com",
    "trump sentiment:negative",
    "language:pt",
    "não",
    "москва",
    "日本",
    "の",
    "",
)


def full_engine(batches: Sequence[Batch]) -> Engine:
    """Fill a default window from batches, which are repeated as new posts if they are too few."""
    engine, span = Engine(), float(np.ptp([np.median(batch.times) for batch in batches if len(batch)]))
    for turn in count():
        for batch in batches:
            posts = batch.posts.copy()
            posts["time"] += turn * span
            for name in ("key", "origin"):
                posts[name] *= np.uint64(2 * turn + 1)
            engine.add(replace(batch, posts=posts))
            if engine.window.posts.next >= DEFAULT_WINDOW:
                engine.window.evict()
                return engine
    raise AssertionError


def milliseconds(job: Callable[[], object]) -> float:
    """Return the processor time of one call."""
    began = time.process_time()
    job()
    return (time.process_time() - began) * 1000


def measure(engine: Engine) -> None:
    """Print each query's first and best time, its matches and its peak of memory."""
    print(f"{'query':28}{'first ms':>9}{'best ms':>9}{'posts':>9}{'peak MB':>9}")
    for query in QUERIES:
        times = [milliseconds(partial(engine.find_posts, query)) for _ in range(3)]
        tracemalloc.start()
        total, peak = engine.find_posts(query).total, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{query[:27] or '(every post)':28}{times[0]:9.0f}{min(times):9.0f}{total:9,}{peak / 1e6:9.0f}")


if __name__ == "__main__":
    paths = sys.argv[1:] or [
        Path(os.environ["TRENDTOP_CORPUS"], "streams/bluesky-2025-03/firehose.jsonl.zst")
    ]
    measure(full_engine(list(read_batches(paths, Settings()))))
