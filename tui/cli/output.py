"""Standard output for scripts, and the signals that end a run in good order."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from types import FrameType

from trendtop.core.common.text import json_line


def write_json(value: object) -> None:
    sys.stdout.buffer.write(json_line(value))
    sys.stdout.buffer.flush()


@contextmanager
def stop_on_signal() -> Iterator[Event]:
    """The event is set by SIGINT, SIGTERM or SIGHUP."""
    stopping = Event()

    def stop(number: int, frame: FrameType | None) -> None:
        stopping.set()

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, a hang-up is meant to be ignored.
    numbers = [
        number for number in numbers if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN
    ]
    previous = [signal.signal(number, stop) for number in numbers]
    try:
        yield stopping
    finally:
        for number, handler in zip(numbers, previous, strict=True):
            signal.signal(number, handler)
