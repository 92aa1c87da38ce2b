"""Tells a file's format from its content."""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.contents import describe_start
from trendtop.core.formats.encoding import UnsureEncoding, detect_encoding, encoding_notes
from trendtop.core.formats.errors import NoPosts, TooLong
from trendtop.core.formats.json.arrays import ARRAY_OPENING
from trendtop.core.formats.json.companions import ARCHIVE_START, Companion, JoinedPages, PersonalArchive
from trendtop.core.formats.json.flat import AddedFields, FlatJson
from trendtop.core.formats.json.frames import FRAME_OPENING
from trendtop.core.formats.json.layout import JsonLayout
from trendtop.core.formats.json.objects import ASSIGNMENT, PAGE_OPENING
from trendtop.core.formats.json.recognition import recognise_json
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.layout import Decoded, Layout, OpenStream
from trendtop.core.formats.tables import parquet
from trendtop.core.formats.tables.layout import TableLayout, recognise_table
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.formats.tables.workbook import OLD_OFFICE_MAGIC
from trendtop.core.formats.tables.workbook_script import SHEET_MAGIC
from trendtop.core.model.settings import Settings

_HEAD_BYTES = 1 << 16
_MAX_HEAD_LINE_BYTES = 1 << 23
"""Enough to see where a full page of search results ends."""
_LONG_LINE = re.compile(r"[^\r\n]{1000000}")
"""No header or pretty-printed line is so long. It goes to JSON Lines, which skips a line past the limit."""

_MULTILINE_START = re.compile(ASSIGNMENT + r'|\s*(?:\[\s*[\[\]{]|\{ *\r?\n|\{"[^\n]*": ?[\[{] *\r?\n)')
_REMARKS = re.compile(r"\A(?:(?:#|//|```)[^\n]*\n)+")
_RECORD_LINE = re.compile(r'^(?:data:)?[ \t]*\{\s*"', re.MULTILINE)
_WHOLE_RECORD_LINE = re.compile(r'^(?:data:)?[ \t]*\{ ?"(?:.*\}[ \t\r]*$|.{1000000})', re.MULTILINE)
_SYNTHETIC = re.compile(rb'ynthetic": ?true(?:(?<="synthetic":true)|(?<="synthetic": true))')
"""It opens with a rare letter, since a search stops at each of its first."""


def recognise(
    open_stream: OpenStream,
    name: str,
    settings: Settings,
    *,
    once: bool = False,
    path: Path | None = None,
    companions: Sequence[Companion] = (),
) -> Layout:
    """Return the layout that reads a file, or raise `NoPosts` to say what it holds instead.

    `open_stream` gives the decompressed bytes from their start each time it is called. With `once`, they are
    only the part of a pipe that has arrived. `name` is how messages refer to the file. A Parquet file needs
    its `path`, and `companions` are the files beside it that describe its authors.
    """
    with open_stream() as stream:
        # The second line matters where the first is cut.
        head = stream.read(_HEAD_BYTES) + b"".join(stream.readline(_MAX_HEAD_LINE_BYTES) for _ in range(2))
    if head.startswith(parquet.MAGIC) and path:
        return parquet.recognise_parquet(path, name, settings)
    if head.startswith((parquet.MAGIC, OLD_OFFICE_MAGIC)):
        raise NoPosts(f"{name} is a Parquet or Excel file, which cannot be read as it comes; name its file")
    if ARCHIVE_START.match(head):
        return _personal_archive(name, companions)
    # An archive's other parts hold direct messages and drafts, which look like posts.
    if head.removeprefix(b"\xef\xbb\xbf").startswith(b"window.YTD."):
        raise NoPosts(f"{name} {describe_start(b'window.YTD.')}")
    try:
        layout = _recognise_text(head, open_stream, name, settings, once, companions)
    except UnsureEncoding as error:
        # Only a table of posts is worth stopping for. Anything else raises `NoPosts` here.
        _recognise_text(head, open_stream, name, settings.changed(encoding="latin-1"), once, companions)
        raise TrendtopError(f"{name} {error}") from None
    except TooLong as error:
        raise TrendtopError(f"{name}: {error}") from None
    if companions and not layout.name.startswith(JoinedPages.NAME):
        layout = replace(
            layout, notes=[*layout.notes, f"it is not joined to {companions[0].name}, which is not read"]
        )
    return layout


def decoded_alike(whole: bytes, layout: Layout) -> Decoded | None:
    """Decode a small file if another's plain layout suits it too. Return None if it needs `recognise`."""
    if not (isinstance(layout, JsonLayout) and layout.by_line) or layout.fitted or layout.notes:
        return None
    decoder = RecordDecoder()
    decoded = decoder.add_chunk(whole)
    is_alike = layout.name == f"{' and '.join(decoder.formats)}, JSON Lines" and not _SYNTHETIC.search(whole)
    return decoded if is_alike and decoded.events and not (decoded.bad or decoded.remarks) else None


def row_reader_of(layout: Layout) -> RowReader | None:
    """Return the reader that maps a layout's columns to posts, or None if it does not read by columns."""
    if isinstance(layout, JsonLayout) and isinstance(layout.fitted, FlatJson | AddedFields):
        return layout.fitted.reader if layout.fitted.reader.choices() else None
    return layout.reader if isinstance(layout, TableLayout | parquet.ParquetLayout) else None


def _recognise_text(
    head: bytes,
    open_stream: OpenStream,
    name: str,
    settings: Settings,
    once: bool,
    companions: Sequence[Companion],
) -> Layout:
    layout = None if head.startswith(SHEET_MAGIC) else _json_framing(head, settings.encoding)
    try:
        if layout is None:
            return recognise_table(open_stream, name, settings)
        return recognise_json(layout, open_stream, name, settings, once, companions)
    except NoPosts as error:
        # A table may have JSON in its cells.
        if layout and not head.lstrip().startswith((b"{", b"[")):
            with suppress(NoPosts):
                return recognise_table(open_stream, name, settings)
        raise NoPosts(f"{name} {found}" if (found := describe_start(head)) else error) from None


def _personal_archive(name: str, companions: Sequence[Companion]) -> JsonLayout:
    archive = PersonalArchive(
        tuple(companions), f"the owner of {PurePath(name).parent.name or 'the archive'}"
    )
    layout = JsonLayout(name=f"{archive.NAME}, JSON", fitted=archive)
    if any(PurePath(each.name).name.startswith("account.") for each in companions):
        return layout
    return replace(layout, notes=["account.js is not beside it, so its author has no name"])


def _json_framing(head: bytes, stated_encoding: str | None) -> JsonLayout | None:
    """Return a layout that can cut the file's records apart, or None if it does not start like JSON."""
    encoding: str = json.detect_encoding(head)
    text = head.decode(encoding, "replace").strip()
    first_line, _, rest = text.partition("\n")
    multiline = _MULTILINE_START.match(_REMARKS.sub("", text))
    if not (multiline or text.startswith("{") or _RECORD_LINE.search(text) or _LONG_LINE.match(text)):
        return None
    # JSON is meant to be UTF-8, so where the bytes are in doubt, they are taken for strays.
    with suppress(UnsureEncoding):
        encoding = detect_encoding(io.BytesIO(head), stated_encoding)
    # One long line may be a whole page of results, or a data frame.
    is_long = len(first_line) >= _MAX_HEAD_LINE_BYTES // 4
    multiline = multiline or (
        (PAGE_OPENING.match(text) or FRAME_OPENING.match(text)) if is_long and not rest else None
    )
    has_lines = not rest or _WHOLE_RECORD_LINE.search(text) or _LONG_LINE.match(text)
    by_line = has_lines and not multiline and '}{"' not in first_line and encoding.startswith("utf-8")
    notes = ["its records are marked as synthetic"] if _SYNTHETIC.search(head) else []
    return JsonLayout(
        by_line=bool(by_line),
        by_range=bool(ARRAY_OPENING.match(text)) and encoding.startswith("utf-8"),
        encoding=encoding,
        notes=notes + encoding_notes(encoding),
    )
