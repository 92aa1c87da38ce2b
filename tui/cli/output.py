"""Writes to standard output, which a reader may close, and lets a signal end a run in good order."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Event
from typing import TextIO

from trendtop.core.common.text import json_line


def write_json(value: object) -> None:
    """Write a value to standard output at once, as one line of JSON."""
    sys.stdout.buffer.write(json_line(value))
    sys.stdout.buffer.flush()


@contextmanager
def until_closed(stream: TextIO) -> Iterator[None]:
    """End the block quietly if the reader of `stream` goes away, as `head` does. Later writes are dropped."""
    try:
        yield
    except BrokenPipeError:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123 (it is no path)
            os.dup2(nowhere.fileno(), stream.fileno())


@contextmanager
def stop_on_signal() -> Iterator[Event]:
    """Give an event that SIGINT, SIGTERM or SIGHUP sets, in place of what they would do, within the block."""
    stopping, numbers = Event(), [signal.SIGINT, signal.SIGTERM]
    # Under nohup, a hang-up is meant to be ignored.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    with ExitStack() as handlers:
        for number in numbers:
            handlers.callback(signal.signal, number, signal.signal(number, lambda *_: stopping.set()))
        yield stopping
