"""Holds the section that times parts of the work, within this process."""

import pickle
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.speed.inputs import made
from benchmarks.speed.measure import show, warmed
from trendtop.core import Engine, Settings
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch
from trendtop.core.sources.files import File
from trendtop.core.sources.jobs import RawChunk, decode, raw_chunks, run_job
from trendtop.core.sources.probe import FileProbe, probe_file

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
        probe, enrich, engine = (
            probe_file(file, settings),
            Pipeline(settings, remember=False).from_events,
            Engine(settings),
        )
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
    with timing("rings, communities and storylines, once"):
        engine.snapshot(authorities=False)
    with timing("authorities, once"):
        engine.snapshot()
    for stage, spent in [*seconds.items(), ("all", seconds.total())]:
        show(stage, f"{spent:7.2f} s {spent / posts * 1e6:8.2f} µs a post")
