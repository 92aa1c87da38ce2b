"""Keeps the processes that loky and dask start quiet, and leaves the terminal's signals to their parent."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection

from trendtop.core.common.memory import tune_memory

_PIPE_BYTES = 1 << 20
_CHILD_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # A file in the working folder must not be imported in place of a library.
    "PYTHONSAFEPATH": "1",
    # Resource trackers would warn on the terminal as they clean up after a killed parent.
    "PYTHONWARNINGS": "ignore",
    # Otherwise loky replaces a worker whose memory grows, which `Pool` does not allow for.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
}


@contextmanager
def quiet_children() -> Iterator[None]:
    """Give the processes started in this block one thread for NumPy, no warnings, and no stopping signals.

    They inherit all this, so it holds from their first instruction, before any initializer could run.
    """
    with ExitStack() as undo:
        undo.callback(os.environ.update, os.environ.copy())
        for name, value in _CHILD_ENVIRONMENT.items():
            undo.callback(os.environ.pop, name)
            os.environ[name] = value
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # Starting it later would unblock the signals.
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        yield


def serve_parent(lifeline: "Connection[None, None]") -> None:
    """Cut this worker off from the terminal, and end it when the parent's end of `lifeline` closes."""

    def exit_with_parent() -> None:
        with suppress(OSError):
            lifeline.poll(None)
        os._exit(0)

    tune_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(null, descriptor)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def enlarge_pipe(descriptor: int) -> None:
    """Make a pipe's reads few and large, since after each one a thread must wait for the interpreter lock."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
