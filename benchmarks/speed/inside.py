"""Holds the sections that time parts of the work, within this process."""

import pickle
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.speed.inputs import RATE, made, record_chunks
from benchmarks.speed.measure import show, warmed
from trendtop.core import Engine, Settings, analyse
from trendtop.core.enrich.enricher import Enricher
from trendtop.core.formats import decode_lines
from trendtop.core.model.batch import Batch
from trendtop.core.sources.files import File
from trendtop.core.sources.jobs import RawChunk, decode, raw_chunks, run_job
from trendtop.core.sources.probe import FileProbe, probe_file

REFRESHES = 60
_JOB_BYTES = 12 << 20


def stages(folder: Path, posts: int) -> None:
    """Measure the processor time of each stage, on one core."""
    path, settings = warmed(made(folder, "twitter", posts)), Settings()
    seconds: Counter[str] = Counter()

    @contextmanager
    def timing(stage: str) -> Iterator[None]:
        began = time.process_time()
        yield
        seconds[stage] += time.process_time() - began

    file = File.at(path)
    with timing("recognise, and load the tables"):
        probe, enrich, engine = probe_file(file, settings), Enricher(settings), Engine(settings)
    assert isinstance(probe, FileProbe)

    def enriched(chunk: RawChunk) -> Batch:
        with timing("decode"):
            events = decode(chunk.layout, chunk.blocks).events
        with timing("topics, attributes and columns"):
            batch = enrich(events)
            del events
        return batch

    with file.open() as content:
        remaining = raw_chunks(file.name, content, probe.layout, _JOB_BYTES)
        while True:
            with timing("read and cut"):
                chunk = next(remaining, None)
            if chunk is None:
                break
            batch = run_job(partial(enriched, chunk))
            with timing("pass between processes"):
                batch = pickle.loads(pickle.dumps(batch, pickle.HIGHEST_PROTOCOL))
            with timing("window"):
                engine.add(batch)
    with timing("communities and ranking, once"):
        engine.snapshot(authorities=False)
    with timing("authorities of 20 topics, once"):
        engine.snapshot()
    for stage, spent in [*seconds.items(), ("all", seconds.total())]:
        show(stage, f"{spent:7.2f} s {spent / posts * 1e6:8.2f} µs a post")


def refresh(folder: Path, posts: int) -> None:
    """Time adding a second's posts to a full window, and working out all that the console draws."""
    settings = Settings(window=posts)
    engine, enrich = analyse(made(folder, "twitter", posts), settings), Enricher(settings)
    coming = [
        enrich(decode_lines(b"".join(record_chunks("twitter", RATE, posts + RATE * n))).events)
        for n in range(REFRESHES)
    ]
    engine.snapshot()
    refreshes, completions = [], []
    for batch in coming:
        began = time.perf_counter()
        engine.add(batch)
        for topic in engine.snapshot(authorities=False).topics[:1]:
            engine.detail(topic.key)
        engine.compared("community", 20)
        engine.compared("popularity", 20)
        engine.groups()
        refreshes.append(time.perf_counter() - began)
        if len(refreshes) % 10 == 0:
            engine.snapshot()
            completions.append(time.perf_counter() - began)
    median, slow = np.percentile(refreshes, [50, 95]) * 1000
    show(
        f"refresh, {REFRESHES} times",
        f"median {median:.0f} ms, 95th percentile {slow:.0f} ms",
        "250 ms",
        bool(slow < 250),
    )
    show("with every listed topic's authorities", f"median {np.median(completions) * 1000:.0f} ms")
