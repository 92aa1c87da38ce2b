"""Reads and writes the files of a store's cache, which only the code that wrote them can use."""

import gc
import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from trendtop.core.common.files import atomic_write
from trendtop.core.common.streams import zstd
from trendtop.core.store.parts import packed_frame, skippable_frame

_TRAILER_BYTES = len(skippable_frame(bytes(8)))
_CODE = ("enrich", "formats", "model")
_LOADABLE = {
    "collections": {"OrderedDict", "deque", "Counter"},
    "datetime": {"datetime", "timezone", "timedelta"},
    "msgspec._core": {"_rebuild"},
    "trendtop.core.common.cache": {"LruCache"},
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
}


class _DataUnpickler(pickle.Unpickler):
    """Loads only arrays and the classes that hold posts, since a store may have come from elsewhere."""

    def find_class(self, module: str, name: str) -> Any:
        if name in _LOADABLE.get(module, ()):
            return super().find_class(module, name)
        if module.startswith(
            (*(f"trendtop.core.{each}." for each in _CODE), "trendtop.core.service.window_cache")
        ):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} has no place in a cache")


@contextmanager
def not_collecting() -> Iterator[None]:
    """Pause the garbage collector, whose search among many new objects takes longer than making them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def load_cached(path: Path) -> Any:
    """Read what `save_cached` wrote. Any error means that the file is of no use."""
    with not_collecting():
        return _DataUnpickler(io.BytesIO(zstd.decompress(path.read_bytes()))).load()


def save_cached(path: Path, value: object) -> None:
    """Write a value, whole or not at all."""
    frame = packed_frame(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), 1)
    with atomic_write(path, mode=0o600) as file:
        file.writelines([frame, _trailer(frame)])


def is_whole(path: Path) -> bool:
    """Tell whether a file is as it was written."""
    written = memoryview(path.read_bytes())
    return written[-_TRAILER_BYTES:] == _trailer(written[:-_TRAILER_BYTES])


def _trailer(frame: bytes | memoryview) -> bytes:
    """A hash, which is many times quicker to check than the frame's own checksum."""
    return skippable_frame(xxh3_64_digest(frame))


@cache
def code_stamp() -> bytes:
    """Identify the code and the tables by which posts are analysed."""
    core = Path(__file__).parent.parent
    files = sorted(
        path for name in (*_CODE, "common") for path in (core / name).rglob("*.*") if path.suffix != ".pyc"
    )
    return "".join(
        xxh3_64_hexdigest(path.read_bytes()) for path in [*files, *core.glob("service/*cache*.py")]
    ).encode()
