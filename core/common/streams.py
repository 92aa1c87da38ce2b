"""Gives streams of bytes that are decompressed, or cut from a larger file. It loads no NumPy."""

import bz2
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable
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
_COMPRESSED_BLOCK_BYTES = 1 << 18
_MAGIC_BYTES = 4

_zstd = partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31})
_CODECS: dict[bytes, tuple[str, Callable[[], Any]]] = {
    b"\x1f\x8b\x08": ("gzip", partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP)),
    **{b"BZh%d" % level: ("bzip2", bz2.BZ2Decompressor) for level in range(1, 10)},
    b"\xfd7zX": ("xz", lzma.LZMADecompressor),
    b"\x28\xb5\x2f\xfd": ("zstd", _zstd),
    b"\x50\x2a\x4d\x18": ("zstd", _zstd),
}
_CODEC_ERRORS = (igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError, zlib.error, zipfile.BadZipFile)
_DAMAGE: tuple[Any, ...] = (EOFError, OSError, *_CODEC_ERRORS)


class Reader(io.RawIOBase):
    """Makes a raw binary stream out of `take`, the one method that a subclass must write."""

    def take(self, size: int) -> bytes:
        """Return at most `size` bytes, as soon as there are any, and none at the end."""
        raise NotImplementedError

    def readable(self) -> bool:
        """Return True, as `io.BufferedReader` requires."""
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill the start of a buffer from one call to `take`, and return how many bytes that gave."""
        data = self.take(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class Content(Reader):
    """Reads a source's bytes, decompressed if they are compressed. Damage ends them and is kept in `damage`.

    This drives the decompressors itself because xopen's readers withhold what precedes a cut or a pause,
    which in a killed or growing recording is the newest posts.
    """

    def __init__(self, source: IO[bytes] | io.RawIOBase) -> None:
        self.damage = ""
        """What ended the bytes early, as a phrase to print after the file's name; empty if nothing did."""
        self.corrupt = False
        """Whether the damage is corruption, as against a file that is merely cut short."""
        self.consumed = 0
        """Bytes taken from the source."""
        self.produced = 0
        """Bytes given out."""
        self.compression = ""
        """One of "gzip", "bzip2", "xz" or "zstd"; empty if the source is not compressed."""
        self._source, self._waiting = source, b""
        self._decompressor: Any = None
        try:
            while len(self._waiting) < _MAGIC_BYTES and (more := self._fetch(_MAGIC_BYTES)):
                self._waiting += more
        except _DAMAGE as error:
            self._note(error)
        for magic, codec in _CODECS.items():
            if self._waiting.startswith(magic):
                self.compression, self._new_decompressor = codec

    def take(self, size: int) -> bytes:
        """Return at most `size` bytes, as soon as there are any, and none at the end or after damage."""
        while not self.damage:
            try:
                if (data := self._decompress(size) if self.compression else self._copy(size)) is not None:
                    self.produced += len(data)
                    return data
            except _DAMAGE as error:
                self._note(error)
        return b""

    def _note(self, error: Exception) -> None:
        self.corrupt = not isinstance(error, EOFError)
        self.damage = f"is damaged ({error})" if self.corrupt else "is cut short"

    def _copy(self, size: int) -> bytes:
        data, self._waiting = self._waiting[:size], self._waiting[size:]
        return data or self._fetch(size)

    def _decompress(self, size: int) -> bytes | None:
        """Return the next bytes, or None if more input is needed first."""
        compressed = b""
        if self._decompressor is None or self._decompressor.needs_input:
            compressed, self._waiting = self._waiting or self._fetch(_COMPRESSED_BLOCK_BYTES), b""
        if self._decompressor is None:
            if not compressed:
                return b""
            # Files may be joined end to end, with zeros between.
            if not (compressed := compressed.lstrip(b"\0")):
                return None
            self._decompressor = self._new_decompressor()
        starved = self._decompressor.needs_input and not compressed
        data: bytes = self._decompressor.decompress(compressed, size)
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
        """Close the source too."""
        self._source.close()
        super().close()


class Slice(Reader):
    """Reads `size` bytes of a file, from `offset` on."""

    def __init__(self, path: Path, offset: int, size: int) -> None:
        self._file = path.open("rb", buffering=0)
        self._file.seek(offset)
        self._left = size

    def take(self, size: int) -> bytes:
        """Return the next bytes of the range, at most `size`."""
        data = self._file.read(min(size, self._left))
        self._left -= len(data)
        return data

    def close(self) -> None:
        """Close the file, if it could be opened."""
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


class Prefixed(Reader):
    """Reads a stream whose head, already read to recognise its format, has been put back in front."""

    def __init__(self, head: bytes, rest: Reader) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def take(self, size: int) -> bytes:
        """Return at most `size` bytes: from the head while it lasts, and then from the rest."""
        return self._head.read(size) or self._rest.take(size)


def open_file(path: Path) -> IO[bytes]:
    """Open a file's bytes, decompressed, as far as they are undamaged."""
    return io.BufferedReader(Content(path.open("rb", buffering=0)))
