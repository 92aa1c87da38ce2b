"""Times a real dask scheduler on loopback, with one worker and with two, each held to a core of its own."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from benchmarks.speed.inputs import RATE, made
from benchmarks.speed.measure import Run, report, show, show_run, warmed

WINDOWS = 24
_ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_WORKER_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"}


@contextmanager
def loopback_cluster(workers: int) -> Iterator[tuple[Any, list[subprocess.Popen[bytes]]]]:
    """Start a scheduler and some workers, and yield a client and the workers' processes."""
    from distributed import Client

    with ExitStack() as owned:
        folder = owned.enter_context(tempfile.TemporaryDirectory())

        def start(role: str, *options: str) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *_ON_LOOPBACK, *options]
            process = subprocess.Popen(
                [*command, "--scheduler-file", f"{folder}/address"],
                stderr=subprocess.DEVNULL,
                env=os.environ | _WORKER_ENVIRONMENT,
            )
            owned.callback(process.wait)
            owned.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        client = owned.enter_context(
            Client(scheduler_file=f"{folder}/address", timeout=60, set_as_default=False)
        )
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", folder]
        processes = [start("worker", *options) for _ in range(workers)]
        client.wait_for_workers(workers, timeout=60)
        yield client, processes


def cluster(folder: Path, posts: int) -> None:
    """Time `report --every` on 24 windows. The scheduler and the client share the workers' cores."""
    path = warmed(made(folder, "twitter", posts))
    options = ["--json", "--every", f"{max(posts // RATE // (WINDOWS - 1), 1)}s"]
    alone = report(path, *options)
    show_run(f"one machine, {len(_results(alone))} windows", alone, posts)

    def on(workers: int, kill_after: float | None = None) -> Run:
        with loopback_cluster(workers) as (client, processes):
            for process, core in zip(processes, sorted(os.sched_getaffinity(0)), strict=False):
                for thread in Path(f"/proc/{process.pid}/task").iterdir():
                    os.sched_setaffinity(int(thread.name), {core})
            if kill_after:
                threading.Timer(kill_after, processes[0].kill).start()
            result = report(path, *options, "--cluster", client.scheduler.address)
            if kill_after and processes[0].poll() is None:
                sys.exit("the run ended before its worker was killed")
        result.megabytes = []
        return result

    show_run("one worker", one := on(1), posts)
    speedup = one.seconds / (two := on(2)).seconds
    show_run("two workers", two, posts, f"{speedup:.2f} x", "1.7 x", speedup >= 1.7)
    show_run("two workers, one killed half way", killed := on(2, two.seconds / 2), posts)
    show_run("--cluster local", local := report(path, *options, "--cluster", "local"), posts)
    same = sum(_results(result) == _results(alone) for result in (one, two, killed, local))
    show("window and topics as on one machine", f"{same} of 4 runs", "all", same == 4)


def _results(result: Run) -> list[tuple[object, object]]:
    return [
        (snapshot["window"], snapshot["topics"]) for snapshot in map(json.loads, result.output.splitlines())
    ]
