"""Carries deletes out on a store's recording, and hides from its readers those that still wait.

A part's deletes wait until it has ended. They are then applied to every earlier part, and the part is sealed.
So the parts without an index are those whose deletes are still to do, whenever a crash comes.
"""

import fcntl
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path

import msgspec
import numpy as np

from trendtop.core.common.files import atomic_write
from trendtop.core.common.hashing import Keys
from trendtop.core.common.streams import zstd
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.withdrawals import Withdrawals, events_of
from trendtop.core.store.folder import Part, parts_in
from trendtop.core.store.ownership import try_lock
from trendtop.core.store.parts import (
    PartIndex,
    blocks_in,
    frames_in,
    index_of,
    lines_of,
    packed_frame,
    position_in,
    seal,
    skippable_frame,
)

_MAY_WITHDRAW = re.compile(rb'delete|"active"')
"""Every service's notice of a delete or of a closed account has one of these, and few other lines do."""
_TIGHTER_LEVEL = 7
"""Above that of sealing, so that a frame which lost a line has room for its padding."""
_Journal = tuple[int, list[tuple[int, bytes]]]
"""A part's number, and what is to be written at which offsets of it."""


def withdrawals_in(parts: Iterable[Part]) -> Withdrawals:
    """Find the deletes and the closed accounts in some parts, which are in order."""
    withdrawals, decoder = Withdrawals(), RecordDecoder()
    for part in parts:
        number = 0
        for block in blocks_in(part):
            end = 0
            while match := _MAY_WITHDRAW.search(block, end):
                start = block.rfind(b"\n", 0, match.start()) + 1
                number += block.count(b"\n", end, start) + 1
                end = block.find(b"\n", start) + 1 or len(block)
                withdrawals.note(events_of(block[start:end], decoder) or (), position_in(part, number))
            number += block.count(b"\n", end)
    return withdrawals


def erase_withdrawn(store: Path, before: float) -> tuple[list[int], int]:
    """Carry out the deletes of the unsealed parts whose number is under `before`, and seal those.

    Returns the keys of what was withdrawn, and the number of lines that were removed.
    """
    finish_journal(store)
    parts = [part for part in parts_in(store) if part.number < before]
    waiting = [part for part in parts if not index_of(part)]
    if not waiting:
        return [], 0
    withdrawals, removed = withdrawals_in(waiting), 0
    withdrawn, keys = list(withdrawals.positions), _keys_of(withdrawals)
    for part in parts:
        if len(keys) and (index := index_of(part)):
            with suppress(FileNotFoundError):  # It was the oldest, and room was needed.
                removed += _erase_from(part, index, withdrawals, keys)
    # The answer to a look-up may have come just after the part with its delete ended.
    earlier = withdrawals_in(part for part in parts if part.number == waiting[0].number - 1)
    withdrawals.positions = earlier.positions | withdrawals.positions
    return withdrawn, removed + sum(seal(part, withdrawals) for part in waiting)


def finish_journal(store: Path) -> None:
    """Complete the changes to a part that are in the journal, if a crash left any."""
    journal = store / "index" / "journal"
    with suppress(FileNotFoundError):
        number, changes = msgspec.msgpack.decode(journal.read_bytes(), type=_Journal)
        with Part(number, store).path.open("r+b") as file:
            for offset, data in changes:
                file.seek(offset)
                file.write(data)
            file.flush()
            os.fsync(file.fileno())
    journal.unlink(missing_ok=True)


def visible_frames(part: Part, withdrawals: Withdrawals) -> Iterator[bytes]:
    """Yield a part's frames, without what has been withdrawn. It may be written meanwhile."""
    with suppress(FileNotFoundError), part.path.open("rb") as file:
        index = index_of(part)
        if index and len(index.offsets) > 1 and index.offsets[-1] == os.fstat(file.fileno()).st_size:
            fcntl.flock(file, fcntl.LOCK_SH)  # It is then replaced rather than changed.
            affected, offsets = {*index.frames_with(_keys_of(withdrawals)).tolist()}, index.offsets.tolist()
            with mmap(file.fileno(), 0, access=ACCESS_READ) as data:
                for number in range(len(offsets) - 1):
                    frame = data[offsets[number] : offsets[number + 1]]
                    with suppress(zstd.ZstdError):  # Its reader will tell of the damage.
                        if number in affected:
                            frame = packed_frame(_kept(zstd.decompress(frame), withdrawals, part), 1)
                    yield frame
            return
        written, line = file.read(), 0
        for start, stop, lines in frames_in(written):
            if lines and withdrawals.positions:
                yield packed_frame(_kept(lines, withdrawals, part, line), 1)
                line += lines.count(b"\n")
            elif lines is not None or stop < len(written):  # The last may be only half written yet.
                yield written[start:stop]


def _keys_of(withdrawals: Withdrawals) -> Keys:
    return np.sort(np.fromiter(withdrawals.positions, np.uint64))


def _kept(lines: bytes, withdrawals: Withdrawals, part: Part, lines_before: int = 0) -> bytes:
    decoder = RecordDecoder()
    return b"".join(
        withdrawals.kept(line, events_of(line, decoder) or (), position_in(part, number))
        for number, line in enumerate(lines_of(lines), lines_before + 1)
    )


def _erase_from(part: Part, index: PartIndex, withdrawals: Withdrawals, keys: Keys) -> int:
    """Write the affected frames again where they lie, since copying every part would wear a disk out."""
    changes, removed = [], 0
    if not len(affected := index.frames_with(keys)):
        return 0
    with part.path.open("rb") as file:
        if not try_lock(file.fileno()):
            return seal(part, withdrawals)
        for number in affected.tolist():
            start, stop = index.offsets[number : number + 2].tolist()
            try:
                lines = zstd.decompress(os.pread(file.fileno(), stop - start, start))
            except zstd.ZstdError:
                return seal(part, withdrawals)
            if (kept := _kept(lines, withdrawals, part)) != lines:
                frame = packed_frame(kept, _TIGHTER_LEVEL)
                if (spare := stop - start - len(frame) - len(skippable_frame(b""))) < 0:
                    return seal(part, withdrawals)
                changes.append((start, frame + skippable_frame(bytes(spare))))
                removed += len({*lines_of(lines)} - {*lines_of(kept)})
        if changes:
            with atomic_write(part.store / "index" / "journal", mode=0o600) as journal:
                journal.write(msgspec.msgpack.encode((part.number, changes)))
            finish_journal(part.store)
    return removed
