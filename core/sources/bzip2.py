"""Decompresses a bzip2 file on disk with indexed_bzip2, several times sooner than Python's `bz2` does."""

import io
from collections.abc import Callable
from contextlib import suppress

from trendtop.core.common.streams import BLOCK_BYTES, Content, Reader, Slice

MIN_BYTES = 1 << 16
"""A smaller file is decompressed by `bz2` sooner than the library starts."""


class Bzip2Content(Content):
    """Gives what `Content` gives of the `size` bytes that `open_from(offset)` opens.

    The library loses the last bytes before any damage, and stops at padding between joined files. So wherever
    it ends short of the file's end, `Content` reads the file again, and takes over from there.
    """

    def __init__(self, open_from: Callable[[int], Slice], size: int) -> None:
        import indexed_bzip2

        super().__init__(open_from(0))
        self._size, self._stored = size, _Seekable(open_from, size)
        self._quick = None
        with suppress(RuntimeError, ValueError):
            self._quick = indexed_bzip2.IndexedBzip2File(self._stored, parallelization=1)

    def take(self, size: int) -> bytes:
        """Return at most `size` bytes, and none at the end or after damage."""
        if self._quick is None:
            return super().take(size)
        with suppress(RuntimeError, ValueError):
            data: bytes = self._quick.read1(size)
            self.consumed = min((self._quick.tell_compressed() + 7) // 8, self._size)
            self.produced += len(data)
            if data or self.consumed == self._size:
                return data
        self._quick.close()
        self._quick, given, self.produced, self.consumed = None, self.produced, 0, len(self._waiting)
        while self.produced < given and super().take(min(given - self.produced, BLOCK_BYTES)):
            pass
        return super().take(size)

    def close(self) -> None:
        """Close the library's reader too."""
        if quick := getattr(self, "_quick", None):
            quick.close()
        super().close()


class _Seekable(Reader):
    """A file, or a tar's member, as the library wants it."""

    def __init__(self, open_from: Callable[[int], Slice], size: int) -> None:
        self._open_from, self._size, self._at = open_from, size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = min(offset + (0, self._at, self._size)[whence], self._size)
        return self._at

    def take(self, size: int) -> bytes:
        with self._open_from(self._at) as stream:
            data = stream.take(size)
        self._at += len(data)
        return data
