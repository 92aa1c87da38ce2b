"""Reads the snapshots that `--json` wrote."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

import msgspec

from trendtop.core.common.callbacks import OnNote, ignore
from trendtop.core.common.errors import TrendtopError, unreadable
from trendtop.core.common.streams import Content
from trendtop.core.model.snapshot import SNAPSHOT_VERSION, Snapshot
from trendtop.core.wording.numerals import counted

MAX_LINE_BYTES = 64 << 20


class _Signature(msgspec.Struct):
    """The fields that the snapshots of every version have, and that no post has."""

    version: int
    window: msgspec.Raw
    input: msgspec.Raw
    topics: msgspec.Raw


def holds_snapshots(path: Path) -> bool:
    """Tell from its first line whether a file holds snapshots, of any version, rather than posts."""
    try:
        # A JSON array of posts may be one huge line, so its start is looked at first.
        is_object = next(_lines(path, max_bytes=1024), b"").startswith(b"{")
        return is_object and bool(msgspec.json.decode(next(_lines(path)), type=_Signature))
    except (ValueError, RecursionError, TrendtopError):
        return False  # If it cannot be read, the reader of posts says why.


def read_snapshots(path: Path, on_note: OnNote) -> Iterator[Snapshot]:
    """Yield a file's snapshots, and tell `on_note` of damage. A later version raises `TrendtopError`."""
    bad = 0
    for line in _lines(path, on_note):
        try:
            if (version := msgspec.json.decode(line, type=_Signature).version) > SNAPSHOT_VERSION:
                raise TrendtopError(f"{path.name} holds snapshots of version {version}; upgrade trendtop")
            yield msgspec.json.decode(line, type=Snapshot)
        except (ValueError, RecursionError):
            bad += 1
    if bad:
        on_note(f"{path.name}: skipped {counted(bad, 'line')} that held no whole snapshot")


def _lines(path: Path, on_note: OnNote = ignore, max_bytes: int = MAX_LINE_BYTES) -> Iterator[bytes]:
    try:
        with Content(path.open("rb", buffering=0)) as content, io.BufferedReader(content) as file:
            while line := file.readline(max_bytes):
                if line := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield line
    except OSError as error:
        raise unreadable(str(path), error) from None
    if content.damage:
        on_note(f"{path.name} {content.damage}; what came before is shown")
