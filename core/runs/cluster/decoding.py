"""Decoding on the cluster. The batches stay there; the client sees only an outline of each.

An outline is a batch with nothing but times, ids and, for each event, a reference to the real one. The
client checks, merges and sorts outlines with the code that one machine uses for batches.
"""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from trendtop.core.common.arrays import Floats, Indices
from trendtop.core.common.errors import TrendtopError, Unreadable
from trendtop.core.common.hashing import Keys
from trendtop.core.common.streams import zstd
from trendtop.core.model.batch import CONTROL, POST, Batch, ControlEvent, Records, empty_batch
from trendtop.core.runs.cluster.connection import Cluster
from trendtop.core.sources.jobs import Part
from trendtop.core.sources.keyed import control_positions, of_events
from trendtop.core.sources.pool import Ready, collection_paused, pauses

T = TypeVar("T")

EVENTS_A_JOB = 1 << 32
"""A reference is a job's number times this, plus the event's index in the job's batch."""
_JOBS_A_THREAD = 6
_SHORT_NOTICE = np.dtype([("post", "i4"), ("kind", "u1")])


@dataclass
class _Outline:
    times: Floats
    keys: Keys
    controls: Records
    other: int
    bad: int


class Decoder:
    """A `Runner` whose jobs run on the cluster."""

    posts_a_job = 8000

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._jobs = 0
        self._held: dict[int, tuple[Any, int]] = {}
        """By job: its future, and how many of its events have not been claimed."""

    def expect(self, size: int) -> None:
        """The workers are there already."""

    def ahead(self, jobs: Iterable[Callable[[], T] | Ready[T]]) -> Generator[T, None, None]:
        pending: deque[tuple[Any, Any] | Ready[T]] = deque()
        for job in jobs:
            if isinstance(job, Ready) and not isinstance(job.value, Part):
                pending.append(job)
            else:
                whole = self._cluster.submit(_decode, _packed(job), priority=0)
                pending.append((whole, self._cluster.submit(itemgetter(0), whole, priority=2)))
            while len(pending) > (0 if pauses(job) else _JOBS_A_THREAD * self._cluster.threads):
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def claim(self, references: Indices) -> dict[int, Any]:
        """The futures that hold these events. One is forgotten here once all its events are claimed."""
        futures = {}
        for number, count in zip(
            *(part.tolist() for part in np.unique(references // EVENTS_A_JOB, return_counts=True)),
            strict=True,
        ):
            futures[number], left = self._held.pop(number)
            if left > count:
                self._held[number] = futures[number], left - count
        return futures

    def _result(self, entry: tuple[Any, Any] | Ready[Any]) -> Any:
        if isinstance(entry, Ready):
            return entry.value
        result, outlines = self._cluster.result(entry[1])
        self._jobs += 1
        events = 0
        for part, outline in zip(_parts(result), outlines, strict=True):
            part.batch = _as_batch(outline, self._jobs * EVENTS_A_JOB + events)
            events += len(part.batch) + len(part.batch.controls)
        if events:
            self._held[self._jobs] = entry[0], events
        return result


def references_in(outline: Batch) -> Indices:
    return of_events(outline, outline.posts["origin"], outline.controls["key"]).astype(np.int64)


def batch_of(decoded: tuple[object, bytes]) -> Batch:
    """On a worker: the real events, from what `claim` gave."""
    return Batch.join(pickle.loads(decoded[1]))


def _packed(job: object) -> bytes:
    """A job may carry raw input, which the scheduler must pass on, and keep in case a worker is lost."""
    return zstd.compress(pickle.dumps(job, pickle.HIGHEST_PROTOCOL), level=-1)


def _decode(packed: bytes) -> tuple[tuple[Any, list[_Outline]], bytes]:
    job = pickle.loads(zstd.decompress(packed))
    try:
        with collection_paused():
            result = job.value if isinstance(job, Ready) else job()
    except (Unreadable, OSError) as error:
        raise TrendtopError(
            f"a worker cannot read the input ({str(error).partition(';')[0]}); "
            "every worker needs it at the same path, and for a compressed tar the same TMPDIR"
        ) from None
    batches = [part.batch for part in _parts(result)]
    outlines = [
        _Outline(
            batch.times.copy(),
            batch.posts["key"].copy(),
            batch.controls[["post", "kind"]].astype(_SHORT_NOTICE),
            batch.other,
            batch.bad,
        )
        for batch in batches
    ]
    for part in _parts(result):
        part.batch = empty_batch()
    # As bytes, the batches are compact, quick to move, and of a size that dask can weigh.
    return (result, outlines), pickle.dumps(batches, pickle.HIGHEST_PROTOCOL)


def _parts(result: object) -> list[Part]:
    return result if isinstance(result, list) else [result] if isinstance(result, Part) else []


def _as_batch(outline: _Outline, first_reference: int) -> Batch:
    posts, controls = np.zeros(len(outline.times), POST), np.zeros(len(outline.controls), CONTROL)
    batch = replace(
        empty_batch(outline.bad),
        posts=posts,
        strings=[b""] * len(posts),
        controls=controls,
        other=outline.other,
    )
    # A profile would have to come with its values, and is placed as a follow is.
    controls["kind"] = np.where(
        outline.controls["kind"] == ControlEvent.PROFILE, ControlEvent.FOLLOW, outline.controls["kind"]
    )
    controls["post"] = outline.controls["post"]
    references = first_reference + np.arange(len(posts) + len(controls))
    controls["key"] = references[control_positions(batch)]
    posts["origin"] = np.delete(references, control_positions(batch))
    posts["time"], posts["key"] = outline.times, outline.keys
    return batch
