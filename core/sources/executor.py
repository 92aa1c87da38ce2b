"""Defines what a reader needs from whatever runs its jobs: a local process pool, or a cluster."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from trendtop.core.model.batch import Batch

Result = TypeVar("Result")


class Executor(ABC):
    """Runs picklable jobs ahead of the code that consumes their results."""

    posts_per_job: int
    """The size of job that suits this executor."""

    def map(self, jobs: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Yield the jobs' results in order, with a bounded number of them computed in advance."""
        pending: deque[Any] = deque()
        for job in chain(jobs, [None]):
            if job:
                pending.append(self._submit(job))
            while pending and not (job and self._has_room(len(pending))):
                if self._work_towards(pending[0]):
                    yield self._result(pending.popleft())

    def held(self, batch: Batch) -> Batch:
        """Return a batch that was made here in the form in which a job's would come."""
        return batch

    def expect(self, size: int) -> None:  # noqa: B027
        """Announce `size` more bytes of uncompressed input, in case that is a reason to start workers."""

    @abstractmethod
    def _submit(self, job: Callable[[], Any]) -> Any:
        """Queue a job, and return a handle for `_work_towards` and `_result`."""

    @abstractmethod
    def _has_room(self, pending: int) -> bool:
        """Return whether a caller with this many results outstanding may submit another job."""

    def _work_towards(self, handle: Any) -> bool:
        """Use time that would be spent waiting. Return False to be called again after more submissions."""
        return True

    @abstractmethod
    def _result(self, handle: Any) -> Any:
        """Wait for a job, and return its result or raise its error."""
