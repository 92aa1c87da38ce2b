"""Reads batches in a thread, so that a quiet pipe or a long sort never leaves the reader deaf."""

import queue
import threading
from collections.abc import Iterable, Iterator

from trendtop.core.batch import Batch

READ_AHEAD = 4
_PATIENCE = 0.1


class Prefetch:
    def __init__(self, batches: Iterable[Batch]) -> None:
        self.finished = False
        self._queue: queue.Queue[Batch | BaseException | None] = queue.Queue(READ_AHEAD)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._read, args=[batches], daemon=True)
        self._thread.start()

    def get(self, timeout: float) -> Batch | None:
        """The next batch; None if there is none yet, or none any more. Raises what reading raised."""
        try:
            item = None if self.finished else self._queue.get(timeout=timeout)
        except queue.Empty:
            return None
        self.finished = not isinstance(item, Batch)
        if isinstance(item, BaseException):
            raise item
        return item

    def until(self, stopping: threading.Event) -> Iterator[Batch]:
        try:
            while not (self.finished or stopping.is_set()):
                if (batch := self.get(_PATIENCE)) is not None:
                    yield batch
        finally:
            self.close(timeout=0.5)

    def close(self, timeout: float | None = None) -> None:
        self._closing.set()
        self._thread.join(timeout)

    def _read(self, batches: Iterable[Batch]) -> None:
        try:
            for batch in batches:
                if not self._put(batch):
                    return
        except BaseException as error:
            self._put(error)
        else:
            self._put(None)

    def _put(self, item: Batch | BaseException | None) -> bool:
        while not self._closing.is_set():
            try:
                self._queue.put(item, timeout=_PATIENCE)
            except queue.Full:
                continue
            return True
        return False
