"""The one way in which trendtop starts a long-running process of its own."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import reduction, resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeAlias

from trendtop.core.common.memory import tune_memory

Target: TypeAlias = Callable[..., None] | str
"""A function, or its name as "module:function" if the parent is not to import it."""


class ChildProcess:
    """Runs `target(requests, replies, *arguments)` in a fresh interpreter, joined to this one by two pipes.

    The child ignores Ctrl-C. It is told to stop by the end of `requests`, and then has `grace` seconds to
    do so in good order, also if this process was killed.
    """

    def __init__(self, target: Target, *arguments: Any, grace: float, daemon: bool) -> None:
        context = multiprocessing.get_context("spawn")
        requests, self.requests = context.Pipe(duplex=False)
        self.replies, replies = context.Pipe(duplex=False)
        """Reading it raises `EOFError` or `OSError` once the child has gone."""
        self._grace = grace
        self._process = context.Process(
            target=_run, args=(grace, target, requests, replies, *arguments), daemon=daemon
        )
        self._process.start()
        # With only the child holding these ends, each process sees the other's death as the end of a pipe.
        requests.close()
        replies.close()

    def send(self, request: object) -> None:
        """Send a request. If the child has gone, it is `replies` that says so."""
        with suppress(OSError):
            self.requests.send(request)

    def ask_to_stop(self) -> None:
        """End the requests. The child's remaining replies can still be read."""
        self.requests.close()

    def close(self) -> None:
        """Stop the child, by force if its grace runs out, and wait until it has gone."""
        self.ask_to_stop()
        self.replies.close()
        self._process.join(self._grace)
        self._process.kill()
        self._process.join()


class Descriptor(int):
    """A file descriptor that, as an argument of a `ChildProcess`, stays open there under the same number."""

    def __reduce__(self) -> tuple[type[int], tuple[int]]:
        reduction.DupFd(self)
        return int, (int(self),)


def descriptors_from_shell() -> list[Descriptor]:
    """Return the descriptors besides the standard three that this process was given, as for `<(command)`."""
    # multiprocessing passes its own descriptor on, and refuses one that is named twice.
    found, tracker = [], resource_tracker.getfd() if os.name == "posix" else None
    for path in Path("/dev/fd").glob("*"):
        with suppress(OSError):  # The listing's own descriptor has been closed.
            if (number := int(path.name)) > 2 and number != tracker and os.get_inheritable(number):
                found.append(Descriptor(number))
    return found


def _run(grace: float, target: Target, *arguments: Connection) -> None:
    def never_outlive_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            threading.Event().wait(grace)
            os._exit(1)

    tune_memory()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=never_outlive_parent, daemon=True).start()
    (resolve_name(target) if isinstance(target, str) else target)(*arguments)
