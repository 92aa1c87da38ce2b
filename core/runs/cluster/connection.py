"""Reaches a dask cluster, or starts one, and says in one line what went wrong with it."""

import logging
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from time import monotonic
from typing import Any, TypeVar

from trendtop.core.common.callbacks import OnNote, ignore
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.sources.processes import quiet_children

T = TypeVar("T")

LOCAL = "local"
CONNECT_SECONDS = 10
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}")
_LOOPBACK = "127.0.0.1"
_POLL_SECONDS = 0.25
_FETCH_SECONDS = 120
_RECOUNT_SECONDS = 2
_LOCAL_CONFIG = {
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.work-stealing-interval": "50ms",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # A worker that is short of memory spills to disk, and should not be killed for it.
    "distributed.worker.memory.terminate": False,
    # Giving memory back to the system so eagerly slows decoding.
    "distributed.nanny.pre-spawn-environ": {},
}


class Stopped(Exception):
    """Raised when the caller asks to stop while a task or a worker is being waited for."""


@dataclass
class Cluster:
    """A dask client whose failures are `TrendtopError`s, and whose waits end once `stopping` is set."""

    client: Any
    address: str
    on_note: OnNote
    stopping: threading.Event
    threads: int = 1
    """How many threads all the workers had, when they were last counted."""
    _count_due: float = 0.0

    def submit(self, function: Callable[..., Any], *arguments: Any, priority: int) -> Any:
        """Queue a call, and return its future. Futures among the arguments stand for their results."""
        return self._ask(self.client.submit, function, *arguments, pure=False, priority=priority)

    def result(self, future: Any) -> Any:
        """Wait for a future's result. What a lost worker held or was doing is done again by the others."""
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        while not self.stopping.is_set():
            if monotonic() > self._count_due:
                self.count_workers()
            try:
                return future.result(_FETCH_SECONDS if future.done() else _POLL_SECONDS)
            except TimeoutError:
                continue
            except KilledWorker:
                raise TrendtopError(
                    "one task killed several workers in turn; give them more memory, or shorten --window"
                ) from None
            except (CancelledError, CommClosedError):
                raise self._lost() from None
        raise Stopped

    def count_workers(self) -> None:
        """Update `threads`, waiting until there is at least one worker."""
        told = False
        while not (threads := sum(self._ask(self.client.nthreads).values())):
            if not told:
                self.on_note(f"waiting for workers; start some with: dask worker {self.address} --nthreads 1")
                told = True
            if self.stopping.wait(_POLL_SECONDS):
                raise Stopped
        self.threads = threads
        self._count_due = monotonic() + _RECOUNT_SECONDS

    def check_versions(self) -> None:
        """Raise `TrendtopError` unless every worker has this version of trendtop."""
        wanted = version("trendtop")
        for worker, found in self._ask(self.client.run, version, "trendtop", on_error="return").items():
            if found != wanted:
                has = f"has trendtop {found}" if isinstance(found, str) else "lacks trendtop"
                raise TrendtopError(
                    f"the worker at {worker} {has}; install trendtop {wanted} on every machine"
                )

    def _ask(self, question: Callable[..., T], *arguments: Any, **options: Any) -> T:
        if self.client.status != "running":
            raise self._lost()
        try:
            return question(*arguments, **options)
        except OSError:
            raise self._lost() from None

    def _lost(self) -> TrendtopError:
        return TrendtopError(
            f"the scheduler at {self.address} dropped the job; check that it runs, and has trendtop"
        )


@contextmanager
def connected(
    address: str, workers: int | None, on_note: OnNote, stopping: threading.Event
) -> Iterator[Cluster]:
    """Connect to the scheduler at `address`, and wait for a worker.

    If `address` is "local", start a scheduler and `workers` workers first, by default one for each core. They
    listen on loopback alone, and end with the block or with this process.
    """
    try:
        import dask
        import distributed
    except ImportError:
        raise TrendtopError(
            "--cluster needs dask; install 'dask[distributed]', or trendtop's extra 'cluster'"
        ) from None
    if address != LOCAL and not _ADDRESS.fullmatch(address):
        raise SettingsError(f"--cluster takes local, or an address such as tcp://HOST:8786, not {address!r}")
    with ExitStack() as owned:
        # Its failures reach the user as errors of ours; its log would bury them.
        for handler in logging.getLogger("distributed").handlers:
            owned.callback(handler.setLevel, handler.level)
            handler.setLevel(logging.CRITICAL + 1)
        owned.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
        security = None
        if is_local := address == LOCAL:
            owned.enter_context(dask.config.set(_LOCAL_CONFIG))
            address, security = _start_local(workers, owned)
        try:
            client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False, security=security
            )  # type: ignore[no-untyped-call]
        except OSError:
            raise TrendtopError(
                f"no dask scheduler answers at {address}; run `dask scheduler`, or use --cluster local"
            ) from None
        owned.enter_context(client)
        cluster = Cluster(client, address, ignore if is_local else on_note, stopping)
        cluster.count_workers()
        if not is_local:
            cluster.check_versions()
        yield cluster


def _start_local(workers: int | None, owned: ExitStack) -> tuple[str, object]:
    """Return a new cluster's address, and the one-off keys that shut out the machine's other users."""
    from distributed import LocalCluster

    with quiet_children():
        cluster = LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers or None,
            threads_per_worker=1,
            host=_LOOPBACK,
            security=True,
            dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=owned.enter_context(tempfile.TemporaryDirectory(prefix="trendtop-")),
            silence_logs=logging.CRITICAL + 1,
        )
        return str(owned.enter_context(cluster).scheduler_address), cluster.security
