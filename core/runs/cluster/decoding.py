"""Decodes the input on the cluster. The batches stay there, and the client sees only an outline of each.

An outline is a `Batch` whose posts and control events have only the columns that ordering needs, and a
`reference` to the real event. The client checks, merges and sorts outlines with the code that one machine
uses for batches.
"""

import pickle
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.common.errors import TrendtopError, Unreadable
from trendtop.core.common.streams import zstd
from trendtop.core.model.batch import Batch, ControlEvent, Flag, empty_batch
from trendtop.core.runs.cluster.connection import Cluster
from trendtop.core.sources.executor import Executor
from trendtop.core.sources.jobs import DecodedChunk, run_job
from trendtop.core.sources.keyed import control_positions

REFERENCES_PER_JOB = 1 << 32
"""A reference is a job's number times this, plus the event's index among all the job's events."""
_JOBS_PER_THREAD = 6
_OUTLINE_POST = np.dtype([("time", "f8"), ("key", "u8"), ("wanted", "u8"), ("reference", "i8")])
"""`wanted` is the key of the original, for a repost that came without its content."""
_OUTLINE_CONTROL = np.dtype(
    [("post", "i8"), ("kind", "u1"), ("other", "u8"), ("original", "u8"), ("reference", "i8")]
)
"""`original` is the key of the post that a look-up brought."""


class ClusterExecutor(Executor):
    """An `Executor` whose jobs run on a cluster, and whose results have outlines in place of batches."""

    posts_per_job = 8000

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._numbers = count()
        self._held: dict[int, tuple[Any, int]] = {}
        """For each job: its future, and how many of its events have not been claimed."""

    def claim(self, references: Indices) -> dict[int, Any]:
        """Return the futures that hold these events, by job. One is forgotten here once all are claimed."""
        futures = {}
        numbers, counts = np.unique(references // REFERENCES_PER_JOB, return_counts=True)
        for number, claimed in zip(numbers.tolist(), counts.tolist(), strict=True):
            futures[number], left = self._held.pop(number)
            if left > claimed:
                self._held[number] = futures[number], left - claimed
        return futures

    def held(self, batch: Batch) -> Batch:
        """Send a batch to the cluster, and return its outline."""
        number = next(self._numbers)
        if events := len(batch) + len(batch.controls):
            self._held[number] = self._cluster.submit(_received, _packed([batch]), priority=1), events
        return _outline(batch, number * REFERENCES_PER_JOB)

    def _submit(self, job: Callable[[], Any]) -> tuple[int, Any, Any]:
        whole = self._cluster.submit(_decode, _packed(job), number := next(self._numbers), priority=0)
        return number, whole, self._cluster.submit(itemgetter(0, 1), whole, priority=2)

    def _has_room(self, pending: int) -> bool:
        return pending <= _JOBS_PER_THREAD * self._cluster.threads

    def _result(self, handle: tuple[int, Any, Any]) -> Any:
        number, whole, outlined = handle
        result, events = self._cluster.result(outlined)
        if events:
            self._held[number] = whole, events
        return result


def batch_of(decoded: tuple[object, int, bytes]) -> Batch:
    """Return a job's real events, on a worker that was given a future from `ClusterExecutor.claim`."""
    return Batch.join(pickle.loads(decoded[2]))


def _decode(packed: bytes, number: int) -> tuple[object, int, bytes]:
    """Run a job. Return its result with outlines for batches, the number of events, and the batches."""
    try:
        result = run_job(pickle.loads(zstd.decompress(packed)))
    except (Unreadable, OSError) as error:
        raise TrendtopError(
            f"a worker cannot read the input ({str(error).partition(';')[0]}); "
            "every worker needs it at the same path, and for a compressed tar the same TMPDIR"
        ) from None
    batches, events = [], 0
    for chunk in result if isinstance(result, list) else [result]:
        if isinstance(chunk, DecodedChunk):
            batches.append(batch := chunk.batch)
            chunk.batch = _outline(batch, number * REFERENCES_PER_JOB + events)
            events += len(batch) + len(batch.controls)
    # As bytes, the batches are compact, quick to move, and of a size that dask can weigh.
    return result, events, pickle.dumps(batches, pickle.HIGHEST_PROTOCOL)


def _packed(sent: object) -> bytes:
    """Compress what the scheduler must pass on, and keep in case a worker is lost."""
    return zstd.compress(pickle.dumps(sent, pickle.HIGHEST_PROTOCOL), level=-1)


def _received(batches: bytes) -> tuple[object, int, bytes]:
    return None, 0, zstd.decompress(batches)


def _outline(batch: Batch, first_reference: int) -> Batch:
    references = first_reference + np.arange(len(batch) + len(batch.controls))
    posts, controls = np.zeros(len(batch), _OUTLINE_POST), np.zeros(len(batch.controls), _OUTLINE_CONTROL)
    posts[["time", "key"]] = batch.posts[["time", "key"]]
    posts["reference"] = np.delete(references, control_positions(batch))
    posts["wanted"] = np.where(batch.posts["flags"] & Flag.UNRESOLVED, batch.posts["origin"], 0)
    looked_up = np.array([each.post.key if each.post else 0 for each in batch.profiles], np.uint64)
    is_profile = batch.controls["kind"] == ControlEvent.PROFILE
    controls["original"][is_profile] = looked_up[batch.controls["other"][is_profile]]
    controls[["post", "kind", "other"]] = batch.controls[["post", "kind", "other"]]
    controls["reference"] = references[control_positions(batch)]
    outline = replace(empty_batch(batch.bad), posts=posts, strings=[b""] * len(posts), controls=controls)
    return replace(outline, profiles=batch.profiles, gaps=batch.gaps, other=batch.other)
