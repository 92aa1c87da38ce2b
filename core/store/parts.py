"""Reads and seals the parts of a store's recording.

A part is a row of zstd *frames*, each of whole lines. Sealing a finished part packs it into frames of even
size, and writes an index of the frames that hold each post and account. A delete then costs one frame.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from mmap import mmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from trendtop.core.common.arrays import Indices, bounds_of, distinct, ranges
from trendtop.core.common.files import atomic_write
from trendtop.core.common.hashing import Keys
from trendtop.core.common.streams import zstd
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.withdrawals import Withdrawals, events_of, keys_held
from trendtop.core.model.clock import plausible_range
from trendtop.core.model.events import Post
from trendtop.core.store.folder import Part, parts_in

FRAME_BYTES = 1 << 17
"""Of lines. Larger frames compress a little better, and make every delete slower."""
TAIL_BYTES = 32 << 20
_MAGIC = b"\x28\xb5\x2f\xfd"
_FRAME_BITS = np.uint64((1 << 16) - 1)
"""An entry of an index is a key, with these bits replaced by a frame's number."""
_HEADER = 4
_LINE_BITS = 32


class PartIndex(NamedTuple):
    """Describes a sealed part. Its times are 0 if it has no posts."""

    posts: int
    first: float
    last: float
    offsets: Keys
    """Where each frame starts, and then the part's size. A frame may be followed by padding."""
    entries: Keys

    def frames_with(self, keys: Keys) -> Indices:
        """Return the numbers, ascending, of the frames that may hold one of these posts or accounts."""
        starts = np.searchsorted(self.entries, keys & ~_FRAME_BITS)
        stops = np.searchsorted(self.entries, keys | _FRAME_BITS, side="right")
        return distinct(self.entries[ranges(starts, stops)] & _FRAME_BITS).astype(np.int64)


def index_of(part: Part) -> PartIndex | None:
    """Open a part's index, or return None if it has not been sealed, or the index is damaged."""
    with suppress(FileNotFoundError, ValueError, EOFError, IndexError):
        array = np.asarray(np.load(part.index_file, mmap_mode="r"))
        frames, posts, first, last = array[:_HEADER].tolist()
        offsets, entries = array[_HEADER : _HEADER + frames + 1], array[_HEADER + frames + 1 :]
        if offsets[frames] == part.path.stat().st_size:
            return PartIndex(posts, first / 1000, last / 1000, offsets, entries)
    return None


def position_in(part: Part, line: int = 0) -> int:
    """Return the position, for `Withdrawals`, of a part's line."""
    return part.number << _LINE_BITS | line


def frames_in(data: bytes | mmap) -> Iterator[tuple[int, int, bytes | None]]:
    """Yield each frame's start, stop and lines. A damaged stretch, or a cut end, has None for its lines."""
    start = 0
    while start < len(data):
        try:
            with memoryview(data)[start:] as rest:
                stop = start + zstd.get_frame_size(rest)
            lines = zstd.decompress(data[start:stop])
        except zstd.ZstdError:
            lines, stop = None, data.find(_MAGIC, start + 1) % (len(data) + 1)
        yield start, stop, lines
        start = stop


def blocks_in(part: Part, size: int = FRAME_BYTES) -> Iterator[bytes]:
    """Yield all that can be read of a part, in whole lines, at least `size` bytes at a time."""
    block = bytearray()
    with suppress(FileNotFoundError):  # It was the oldest, and room was needed.
        for _, _, lines in frames_in(part.path.read_bytes()):
            block += lines or b""
            if len(block) >= size:
                yield bytes(block)
                block.clear()
    if block:
        yield bytes(block)


def packed_frame(lines: bytes, level: int = 3) -> bytes:
    """Compress lines into one frame, with a checksum."""
    options = zstd.CompressionParameter
    return zstd.compress(lines, options={options.compression_level: level, options.checksum_flag: 1})


def skippable_frame(content: bytes) -> bytes:
    """Wrap bytes in a frame that every zstd decoder passes over."""
    return b"\x50\x2a\x4d\x18" + len(content).to_bytes(4, "little") + content


def seal(part: Part, withdrawals: Withdrawals) -> int:
    """Write a part again without what has been withdrawn, and index it. Return how many lines went."""
    decoder, number, removed = RecordDecoder(), 0, 0
    frames: list[bytes] = []
    entries: list[Keys] = [np.zeros(0, np.uint64)]
    times: list[float] = []
    for lines in _evenly(blocks_in(part)):
        kept, keys = [], []
        for line in lines:
            events, number = events_of(line, decoder) or (), number + 1
            if held := keys_held(line, events):
                left = withdrawals.kept(line, events, position_in(part, number))
                removed += left != line
                if not (line := left):
                    continue
                keys += held
                times += [event.time for event in events if type(event) is Post]
            kept.append(line)
        entries.append(np.array(keys, np.uint64) & ~_FRAME_BITS | np.uint64(len(frames)))
        frames.append(packed_frame(b"".join(kept)))
    first, last = plausible_range(np.array(times)) if times else (0, 0)
    header = np.array([len(frames), len(times), max(first, 0) * 1000, max(last, 0) * 1000], np.uint64)
    offsets = bounds_of([*map(len, frames)]).astype(np.uint64)
    part.index_file.unlink(missing_ok=True)
    if part.path.exists():
        with atomic_write(part.path, mode=0o600) as file:
            file.writelines(frames)
        with atomic_write(part.index_file, mode=0o600) as file:
            np.save(file, np.concatenate([header, offsets, distinct(np.concatenate(entries))]))
    return removed


def cut_torn_end(part: Part) -> None:
    """Remove from a part the half of a frame that a crash may have left at its end."""
    data = part.path.read_bytes()
    whole = max((stop for _, stop, lines in frames_in(data) if lines is not None), default=0)
    if not whole:
        part.remove()
    elif whole < len(data):
        with part.path.open("r+b") as file:
            file.truncate(whole)


def last_lines(store: Path, size: int = TAIL_BYTES) -> bytes:
    """Return the end of a store's recording: about `size` bytes of whole lines, or all that it has."""
    blocks: list[bytes] = []
    for part in reversed(parts_in(store)):
        for block in reversed(list(blocks_in(part))):
            blocks.append(block)
            if (size := size - len(block)) <= 0:
                return b"".join(reversed(blocks))
    return b"".join(reversed(blocks))


def last_time_in(lines: bytes) -> float | None:
    """Return the time of the newest post near the end of some lines, or None if they have no post."""
    for start in (lines.rfind(b"\n", 0, -(1 << 20)) + 1, 0):
        if times := [event.time for event in decode_lines(lines[start:]).events if type(event) is Post]:
            return plausible_range(np.array(times))[1]
    return None


def last_time(store: Path) -> float | None:
    """Return the time of a store's newest post, or None if it has none."""
    return last_time_in(last_lines(store, 4 << 20))


def _evenly(blocks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Regroup lines into lists of about `FRAME_BYTES`."""
    group: list[bytes] = []
    size = 0
    for block in blocks:
        for line in lines_of(block):
            group.append(line)
            if (size := size + len(line)) >= FRAME_BYTES:
                yield group
                group, size = [], 0
    if group:
        yield group


def lines_of(block: bytes) -> list[bytes]:
    """Cut a block into lines that keep their ends. Unlike `splitlines`, this passes over a lone CR."""
    return [line + b"\n" for line in block.split(b"\n")[:-1]]
