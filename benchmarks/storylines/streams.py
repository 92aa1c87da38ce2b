"""Builds streams with a known truth, by mixing labelled posts about crises into real Bluesky posts."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tools.common import records
from trendtop.core import Account, Post, Settings
from trendtop.core.common.arrays import Floats
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch
from trendtop.core.sources.reading import read_batches


def capture(corpus: Path, name: str, settings: Settings | None = None) -> Batch:
    """Read a capture as one batch, in which time never steps back."""
    whole = Batch.join(list(read_batches([str(corpus / "streams" / name)], settings)))
    whole.times[:] = np.maximum.accumulate(whole.times)
    return whole


def crises(corpus: Path) -> dict[str, list[str]]:
    """Return the texts that are about each crisis, oldest first."""
    found = {}
    for path in sorted((corpus / "labels/crises").glob("*.csv.xz")):
        rows = sorted((list(row.values()) for row in records(path)), key=lambda row: int(row[0]))
        found[path.name.partition(".")[0]] = [row[1] for row in rows if row[-1].startswith("Related")]
    return found


def story(name: str, texts: list[str], times: Floats) -> Batch:
    """Make a post of each text, as far as there are times. The set has no authors, so each gets its own."""
    posts = [
        Post(f"{name}/{number}", time, Account(f"{name}/{number}"), text)
        for number, (text, time) in enumerate(zip(texts, np.sort(times).tolist(), strict=False))
    ]
    return Pipeline(Settings()).from_events(posts)


def mixed(batches: list[Batch]) -> Batch:
    """Merge batches in order of time."""
    whole = Batch.join(batches)
    return whole.take(np.argsort(whole.times, kind="stable"))


def between(stream: Batch, start: float, end: float) -> Batch:
    """Return the posts from `start` up to `end`."""
    return stream.take(np.arange(*np.searchsorted(stream.times, [start, end])), last=False)


def shuffled(stream: Batch, rng: np.random.Generator) -> Batch:
    """Deal the posts' times out again at random, so that nothing truly rises."""
    dealt = stream.take(rng.permutation(len(stream)))
    dealt.times[:] = stream.times
    return dealt


def doubled(stream: Batch, rng: np.random.Generator) -> Batch:
    """Put a shuffled copy before a stream, under new ids, so that a capture can fill a window."""
    copy = shuffled(stream, rng)
    copy.times[:] -= stream.times[-1] - stream.times[0]
    for column in ("key", "origin"):
        copy.posts[column] *= np.uint64(3)
    return Batch.join([replace(copy, controls=copy.controls[:0]), stream])
