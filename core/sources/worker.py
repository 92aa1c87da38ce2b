"""A worker process: pickled jobs on standard input, their outcomes on standard output.

It ends when its input does, which is also how it learns that its parent has died.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

_HEADER_BYTES = 8
_PIPE_BYTES = 1 << 20
_JOBS_BETWEEN_COLLECTIONS = 64


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_HEADER_BYTES))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Empty when the other end has gone."""
    size = int.from_bytes(pipe.read(_HEADER_BYTES))
    message = pipe.read(size)
    return message if len(message) == size else b""


def enlarge_pipe(pipe: IO[bytes]) -> None:
    """After each read a thread must wait for the interpreter lock, so reads should be few and large."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _listen(jobs: SimpleQueue[bytes]) -> None:
    while message := receive(sys.stdin.buffer):
        jobs.put(message)
    os._exit(0)


def _outcome(message: bytes) -> tuple[Any, Exception | None]:
    try:
        return pickle.loads(message)(), None
    except Exception as error:
        error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        return None, error


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    gc.disable()
    with ThreadPoolExecutor(1) as sender:
        for number, message in enumerate(iter(jobs.get, None), 1):
            sender.submit(send, results, pickle.dumps(_outcome(message), pickle.HIGHEST_PROTOCOL))
            if number == 1:
                gc.freeze()
            elif number % _JOBS_BETWEEN_COLLECTIONS == 0:
                gc.collect()


if __name__ == "__main__":
    main()
