"""Streams of bytes: decompressed, or cut from a larger file. Importing this loads no NumPy."""

import bz2
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from isal import igzip_lib

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

BLOCK_BYTES = 1 << 20
"""Small enough to stay in the processor's cache while it is decoded."""
_PACKED_BLOCK_BYTES = 1 << 18
_MAGIC_BYTES = 4

_zstd = partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31})
_CODECS: dict[bytes, tuple[str, Callable[[], Any]]] = {
    b"\x1f\x8b\x08": ("gzip", partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP)),
    **{b"BZh%d" % level: ("bzip2", bz2.BZ2Decompressor) for level in range(1, 10)},
    b"\xfd7zX": ("xz", lzma.LZMADecompressor),
    b"\x28\xb5\x2f\xfd": ("zstd", _zstd),
    b"\x50\x2a\x4d\x18": ("zstd", _zstd),
}
_DAMAGE: tuple[Any, ...] = (
    OSError,
    igzip_lib.IsalError,
    lzma.LZMAError,
    zstd.ZstdError,
    zlib.error,
    zipfile.BadZipFile,
)


class Reader(io.RawIOBase):
    """A stream whose subclasses write only `take`."""

    def take(self, size: int) -> bytes:
        """At most `size` bytes, as soon as there are any; none at the end."""
        raise NotImplementedError

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.take(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class Content(Reader):
    """A source's bytes, decompressed if they are compressed. Damage ends them, and is kept in `damage`.

    The libraries' own readers withhold what precedes a cut or a pause, which for a killed or growing
    recording is the newest posts, so this drives their decompressors.
    """

    def __init__(self, source: IO[bytes] | io.RawIOBase) -> None:
        self.damage = ""
        """What ended the bytes early, as a phrase to print after the file's name; empty if nothing did."""
        self.corrupt = False
        """Whether the damage is corruption, as against a file that is merely cut short."""
        self.consumed = 0
        """Bytes taken from the source."""
        self.produced = 0
        self._source = source
        self._waiting = b""
        with self._noting_damage():
            while len(self._waiting) < _MAGIC_BYTES and (more := self._fetch(_MAGIC_BYTES)):
                self._waiting += more
        found = [codec for magic, codec in _CODECS.items() if self._waiting.startswith(magic)]
        self.compression = found[0][0] if found else ""
        self._new_decompressor: Callable[[], Any] = found[0][1] if found else object
        self._decompressor: Any = None

    def take(self, size: int) -> bytes:
        while not self.damage:
            with self._noting_damage():
                data = self._decompress(size) if self.compression else self._copy(size)
                if data is not None:
                    self.produced += len(data)
                    return data
        return b""

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        try:
            yield
        except EOFError:
            self.damage = "is cut short"
        except _DAMAGE as error:
            self.damage, self.corrupt = f"is damaged ({error})", True

    def _copy(self, size: int) -> bytes:
        data, self._waiting = self._waiting[:size], self._waiting[size:]
        return data or self._fetch(size)

    def _decompress(self, size: int) -> bytes | None:
        """None when more input is needed."""
        packed = b""
        if self._decompressor is None or self._decompressor.needs_input:
            packed, self._waiting = self._waiting or self._fetch(_PACKED_BLOCK_BYTES), b""
        if self._decompressor is None:
            if not packed:
                return b""
            # Files may be joined end to end, with zeros between.
            if not (packed := packed.lstrip(b"\0")):
                return None
            self._decompressor = self._new_decompressor()
        starved = self._decompressor.needs_input and not packed
        data: bytes = self._decompressor.decompress(packed, size)
        if self._decompressor.eof:
            self._waiting, self._decompressor = self._decompressor.unused_data, None
        elif starved and not data:
            raise EOFError
        return data or None

    def _fetch(self, size: int) -> bytes:
        data = self._source.read(size) or b""
        self.consumed += len(data)
        return data

    def close(self) -> None:
        self._source.close()
        super().close()


class Slice(Reader):
    """Some of a file."""

    def __init__(self, path: Path, offset: int, size: int) -> None:
        self._file = path.open("rb", buffering=0)
        self._file.seek(offset)
        self._left = size

    def take(self, size: int) -> bytes:
        data = self._file.read(min(size, self._left))
        self._left -= len(data)
        return data

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


class Prefixed(Reader):
    """A stream with its head, which was read to recognise it, put back."""

    def __init__(self, head: bytes, rest: Reader) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def take(self, size: int) -> bytes:
        return self._head.read(size) or self._rest.take(size)


def open_file(path: Path) -> IO[bytes]:
    """A file's bytes, decompressed, as far as they are sound."""
    return io.BufferedReader(Content(path.open("rb", buffering=0)))
