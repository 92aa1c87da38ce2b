"""Where past results wait: the console's frames, saved snapshots, and a report's intervals."""

import sqlite3
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec

from trendtop.core.common.errors import TrendtopError

Result = TypeVar("Result")


class ResultStore(Generic[Result]):
    """A list of structs in order of time, kept compressed in a private SQLite database.

    With `on_disk`, what outgrows SQLite's cache goes to a temporary file, which has no name and so ends with
    the process. Otherwise nothing is written to disk. One thread may use a store at a time.
    """

    def __init__(self, kind: type[Result], *, on_disk: bool) -> None:
        self.times: list[float] = []
        self.size = 0
        """Compressed bytes held."""
        self._ids: list[int | None] = []
        self._decode = msgspec.msgpack.Decoder(kind).decode
        self._database = sqlite3.connect("" if on_disk else ":memory:", check_same_thread=False)
        self._database.execute("CREATE TABLE results (packed BLOB)")

    def __getitem__(self, index: int) -> Result:
        return self._decode(zlib.decompress(self._packed(index)))

    def __iter__(self) -> Iterator[Result]:
        return map(self.__getitem__, range(len(self.times)))

    def add(self, time: float, result: Result) -> None:
        """Keep a result, after any others of the same time."""
        packed, index = zlib.compress(msgspec.msgpack.encode(result), 1), bisect_right(self.times, time)
        try:
            self._ids.insert(
                index, self._database.execute("INSERT INTO results VALUES (?)", [packed]).lastrowid
            )
        except sqlite3.OperationalError as error:
            raise TrendtopError(
                f"cannot keep the snapshots: {error}; set TMPDIR to a folder with room"
            ) from None
        self.times.insert(index, time)
        self.size += len(packed)

    def remove(self, index: int) -> None:
        """Forget the result at an index of `times`."""
        self.size -= len(self._packed(index))
        self._database.execute("DELETE FROM results WHERE rowid = ?", [self._ids.pop(index)])
        del self.times[index]

    def __del__(self) -> None:
        self._database.close()

    def _packed(self, index: int) -> bytes:
        query = "SELECT packed FROM results WHERE rowid = ?"
        return bytes(self._database.execute(query, [self._ids[index]]).fetchone()[0])
