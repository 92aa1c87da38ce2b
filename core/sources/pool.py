"""Runs decoding jobs in worker processes and, whenever it would otherwise wait, in the reading process.

The workers are loky's. Unlike those of `multiprocessing` they never import the caller's script, so it needs
no `__main__` guard.
"""

import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import ExitStack
from multiprocessing import Pipe, current_process
from typing import Any, TypeAlias

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.queues import BoundedQueue
from trendtop.core.sources.executor import Executor
from trendtop.core.sources.jobs import run_job
from trendtop.core.sources.processes import enlarge_pipe, quiet_children, serve_parent

MAX_DEFAULT_WORKERS = 3
"""More would outrun the engine, and each takes memory."""
MIN_BYTES_FOR_WORKERS = 24 << 20
"""Less input than this is decoded sooner than a worker starts."""
_JOBS_PER_WORKER = 2
"""One that runs, and one in the pipe so that the worker never waits for this process."""

_Task: TypeAlias = tuple[Future[Any], Callable[[], Any]]


class Pool(Executor):
    """An `Executor` on this machine. Its workers end when it is closed, or when this process dies.

    With `workers` None, their number suits the machine and they start only once enough input is expected.
    Each calls `warm_up` before it is given a job.
    """

    posts_per_job = 2000

    def __init__(self, workers: int | None, warm_up: Callable[[], object]) -> None:
        self.workers = 0
        """How many have been started."""
        # A worker of the caller's own `multiprocessing.Pool` may not start processes.
        self._wanted = 0 if current_process().daemon else workers
        self._warm_up = warm_up
        self._bytes_until_start = MIN_BYTES_FOR_WORKERS if workers is None else 0
        self._unclaimed = BoundedQueue[_Task](1 << 30)  # `_has_room` is the real bound.
        self._owned = ExitStack()
        self._owned.callback(self._unclaimed.finish)

    def expect(self, size: int) -> None:
        """Announce `size` more bytes of uncompressed input, and start the workers if that is enough."""
        self._bytes_until_start -= size
        if self._bytes_until_start <= 0 and self._wanted != 0:
            import loky

            wanted, self._wanted = self._wanted or min(loky.cpu_count() - 1, MAX_DEFAULT_WORKERS), 0
            for _ in range(wanted):
                self._start_worker(loky.ProcessPoolExecutor)

    def close(self) -> None:
        """Kill the workers."""
        self._owned.close()

    def _submit(self, job: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._unclaimed.put((future, job))
        return future

    def _has_room(self, pending: int) -> bool:
        # Unclaimed jobs may hold raw input, and finished ones hold results, so both are limited.
        claimed = _JOBS_PER_WORKER * self.workers
        return self._unclaimed.weight < claimed and pending < 2 * claimed + 2

    def _work_towards(self, handle: Future[Any]) -> bool:
        if handle.done() or not (task := self._unclaimed.get(0)):
            return True
        _complete(task, run_job)
        return handle.done()

    def _result(self, handle: Future[Any]) -> Any:
        try:
            return handle.result()
        except BrokenExecutor:
            raise TrendtopError(
                "a decoding process was killed or crashed; "
                "if memory ran out, try --workers 0 or a smaller --window"
            ) from None

    def _start_worker(self, new_executor: Callable[..., Any]) -> None:
        theirs, _ = map(self._owned.enter_context, Pipe(duplex=False))
        with quiet_children():
            worker = new_executor(1, initializer=serve_parent, initargs=(theirs,))
            self._owned.callback(worker.shutdown, kill_workers=True)
            warmed_up = worker.submit(self._warm_up)
        # loky keeps the worker's ends of both pipes open here too, and so would wait for ever on a worker
        # that was killed half way through a message. Closing them helps only with an executor per worker.
        for end in (worker._call_queue._reader, worker._result_queue._writer):
            enlarge_pipe(end.fileno())
            end.close()

        def claim_jobs() -> None:
            wait([warmed_up])
            while task := self._unclaimed.get(None):
                _complete(task, lambda job: worker.submit(run_job, job).result())

        self.workers += 1
        for _ in range(_JOBS_PER_WORKER):
            threading.Thread(target=claim_jobs, daemon=True).start()


def _complete(task: _Task, run: Callable[[Callable[[], Any]], Any]) -> None:
    future, job = task
    try:
        future.set_result(run(job))
    except Exception as error:
        future.set_exception(error)
