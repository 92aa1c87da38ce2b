"""Reaching a cluster, or starting one, and saying in one line what went wrong with it."""

import logging
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from time import monotonic
from typing import Any, TypeVar

from trendtop.core.common.callbacks import OnNote
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.sources.pool import cores, worker_environment

T = TypeVar("T")

LOCAL = "local"
CONNECT_SECONDS = 10
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}")
_LOOPBACK = "127.0.0.1"
_POLL_SECONDS = 0.25
_FETCH_SECONDS = 120
_RECOUNT_SECONDS = 2
_OWN_CLUSTER = {
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.work-stealing-interval": "50ms",
    "distributed.scheduler.http.routes": [],
}


class Stopped(Exception):
    """The caller asked to stop."""


@dataclass
class Cluster:
    client: Any
    address: str
    on_note: OnNote
    stopping: threading.Event
    own_workers: list[subprocess.Popen[bytes]] = field(default_factory=list)
    threads: int = 1
    """Of all the workers, when they were last counted."""
    _count_due: float = 0.0

    def submit(self, function: Callable[..., Any], *arguments: Any, priority: int) -> Any:
        return self._ask(self.client.submit, function, *arguments, pure=False, priority=priority)

    def result(self, future: Any) -> Any:
        """Wait for it. What a lost worker held or was doing is done again by the others."""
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
        """Wait until there is at least one."""
        told = False
        while not (threads := sum(self._ask(self.client.nthreads).values())):
            if self.own_workers and all(worker.poll() is not None for worker in self.own_workers):
                raise TrendtopError("all the local workers have died; if memory ran out, use fewer --workers")
            if not self.own_workers and not told:
                self.on_note(f"waiting for workers; start some with: dask worker {self.address} --nthreads 1")
                told = True
            if self.stopping.wait(_POLL_SECONDS):
                raise Stopped
        self.threads = max(threads, len(self.own_workers))
        self._count_due = monotonic() + _RECOUNT_SECONDS

    def check_versions(self) -> None:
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
        processes: list[subprocess.Popen[bytes]] = []
        if address == LOCAL:
            owned.enter_context(dask.config.set(_OWN_CLUSTER))
            address, processes = _start(workers or cores(), owned)
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except OSError:
            raise TrendtopError(
                f"no dask scheduler answers at {address}; run `dask scheduler`, or use --cluster local"
            ) from None
        owned.enter_context(client)
        cluster = Cluster(client, address, on_note, stopping, processes)
        cluster.count_workers()
        if not processes:
            cluster.check_versions()
        yield cluster


def _start(workers: int, owned: ExitStack) -> tuple[str, list[subprocess.Popen[bytes]]]:
    """A scheduler in this process, and workers that end when it does. Nothing listens beyond loopback."""
    from distributed import LocalCluster

    scheduler = LocalCluster(  # type: ignore[no-untyped-call]
        n_workers=0,
        host=_LOOPBACK,
        protocol="tcp",
        dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=False,
    )
    address = owned.enter_context(scheduler).scheduler_address
    folder = owned.enter_context(tempfile.TemporaryDirectory(prefix="trendtop-"))
    processes = []
    for _ in range(workers):
        processes.append(start_worker(address, folder))
        owned.callback(processes[-1].wait)
        owned.callback(processes[-1].kill)
    return address, processes


def start_worker(address: str, folder: str) -> subprocess.Popen[bytes]:
    """One worker of one thread on this machine, spilling to `folder`."""
    options = ["--host", _LOOPBACK, "--dashboard-address", f"{_LOOPBACK}:0", "--no-dashboard", "--no-nanny"]
    options += ["--nthreads", "1", "--local-directory", folder, "--death-timeout", str(3 * CONNECT_SECONDS)]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "distributed.cli.dask_worker", address, *options],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=worker_environment() | {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"},
        start_new_session=True,
    )
