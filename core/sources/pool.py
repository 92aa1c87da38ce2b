"""Runs jobs ahead of their reader, in worker processes and, when it would else wait, in the reader's own.

Workers are fresh interpreters that run `worker.py`. Unlike those of `multiprocessing`, they never import
the caller's script, so it needs no main guard.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from trendtop.core.common.errors import TrendtopError
from trendtop.core.sources.worker import enlarge_pipe, receive, send

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

MOST_WORKERS = 3
"""By default. More would outrun the engine, and each takes memory."""
WORTHWHILE_BYTES = 24 << 20
"""Less input than this is decoded sooner than a worker starts."""
_JOBS_A_WORKER = 2
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


@dataclass(frozen=True)
class Ready(Generic[T_co]):
    """A result among jobs."""

    value: T_co
    pause: bool = True
    """Ask for no further job until this has been taken."""


class Executor(Protocol):
    posts_a_job: int

    def ahead(self, jobs: Iterable[Callable[[], T] | Ready[T]]) -> Generator[T, None, None]:
        """The results of picklable jobs, in order, a bounded number of them worked out in advance."""

    def expect(self, size: int) -> None:
        """Announce this many more bytes of input."""


@dataclass(eq=False)
class _Task:
    job: Callable[[], Any] | None
    outcome: bytes | tuple[Any, Exception | None] | None = None
    """Pickled if it came from a worker."""


class Pool:
    posts_a_job = 2000

    def __init__(self, workers: int | None, warm_up: Callable[[], object]) -> None:
        """With `workers` None, they start once enough input is expected."""
        self._wanted = min(cores() - 1, MOST_WORKERS) if workers is None else workers
        self._until_worthwhile = WORTHWHILE_BYTES if workers is None else 0
        self._warm_up = warm_up
        self._changed = threading.Condition()
        self._queue: deque[_Task] = deque()
        self._failure = ""
        self._threads: list[threading.Thread] = []
        self.processes: list[subprocess.Popen[bytes]] = []

    def expect(self, size: int) -> None:
        self._until_worthwhile -= size
        while self._until_worthwhile <= 0 and len(self.processes) < self._wanted:
            self._start_worker()

    def ahead(self, jobs: Iterable[Callable[[], T] | Ready[T]]) -> Generator[T, None, None]:
        remaining = iter(jobs)
        pending: deque[_Task | Ready[T]] = deque()
        try:
            while True:
                while not pending or (self._has_room(len(pending)) and not pauses(pending[-1])):
                    if (job := next(remaining, None)) is None:
                        break
                    pending.append(job if isinstance(job, Ready) else self._submit(job))
                if not pending:
                    return
                first = pending[0]
                if isinstance(first, Ready):
                    pending.popleft()
                    yield first.value
                elif self._work_towards(first):
                    yield _result(pending.popleft())
        finally:
            with self._changed:
                self._queue = deque(task for task in self._queue if task not in pending)

    def close(self) -> None:
        self._fail("the input has been closed")
        for process in self.processes:
            process.kill()
        for thread in self._threads:
            thread.join()

    def _has_room(self, pending: int) -> bool:
        """Waiting jobs may hold raw input, and finished ones hold results, so both are limited."""
        workers = len(self.processes)
        return len(self._queue) < 2 * workers and pending < (_JOBS_A_WORKER + 2) * workers + 2

    def _submit(self, job: Callable[[], Any]) -> _Task:
        with self._changed:
            self._queue.append(task := _Task(job))
            self._changed.notify_all()
        return task

    def _work_towards(self, wanted: _Task) -> bool:
        """Whether it is done; if not, do one job here, or wait until something changes."""
        with self._changed:
            if self._failure:
                raise TrendtopError(self._failure)
            if wanted.outcome is not None:
                return True
            if not self._queue:
                self._changed.wait()
                return False
            self._queue.remove(task := wanted if wanted.job else self._queue[0])
            job, task.job = task.job, None
        assert job
        try:
            with collection_paused():
                task.outcome = job(), None
        except Exception as error:
            task.outcome = None, error
        return task is wanted

    def _fail(self, reason: str) -> None:
        with self._changed:
            self._failure = self._failure or reason
            self._changed.notify_all()

    def _start_worker(self) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "trendtop.core.sources.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=worker_environment(),
            # Out of reach of the terminal's signals: the reader decides when to stop.
            start_new_session=True,
        )
        self.processes.append(process)
        sent: deque[_Task] = deque([_Task(None)] * _JOBS_A_WORKER)
        for work in (self._feed, self._collect):
            self._threads.append(threading.Thread(target=work, args=(process, sent), daemon=True))
            self._threads[-1].start()

    def _feed(self, process: subprocess.Popen[bytes], sent: deque[_Task]) -> None:
        assert process.stdin
        with suppress(OSError), process.stdin as pipe:
            enlarge_pipe(pipe)
            # A worker gets real jobs only when it has started and answered these.
            for _ in range(_JOBS_A_WORKER):
                send(pipe, pickle.dumps(self._warm_up))
            while True:
                with self._changed:
                    self._changed.wait_for(
                        lambda: self._failure or (self._queue and len(sent) < _JOBS_A_WORKER)
                    )
                    if self._failure:
                        return
                    sent.append(task := self._queue.popleft())
                    job, task.job = task.job, None
                send(pipe, pickle.dumps(job, pickle.HIGHEST_PROTOCOL))

    def _collect(self, process: subprocess.Popen[bytes], sent: deque[_Task]) -> None:
        assert process.stdout
        with process.stdout as pipe:
            enlarge_pipe(pipe)
            while message := receive(pipe):
                with self._changed:
                    sent.popleft().outcome = message
                    self._changed.notify_all()
        code = process.wait()
        how = f"was killed by signal {-code}" if code < 0 else f"stopped with code {code}"
        self._fail(f"a decoding process {how}; if memory ran out, try --workers 0 or a smaller --window")


@contextmanager
def collection_paused() -> Iterator[None]:
    """Decoding makes millions of objects and next to no cycles."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def worker_environment() -> dict[str, str]:
    return os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


def pauses(entry: object) -> bool:
    return isinstance(entry, Ready) and entry.pause


def _result(task: Any) -> Any:
    value, error = pickle.loads(task.outcome) if isinstance(task.outcome, bytes) else task.outcome
    if error:
        raise error
    return value


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
