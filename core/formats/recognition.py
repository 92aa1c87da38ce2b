"""This module tells a file's format from its content."""

import io
import json
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.contents import describe_record, describe_start
from trendtop.core.formats.encoding import UnsureEncoding, detect_encoding, encoding_notes
from trendtop.core.formats.errors import NoPosts, TooLong
from trendtop.core.formats.json import plain
from trendtop.core.formats.json.flat import fit_flat_json
from trendtop.core.formats.json.layout import JsonLayout
from trendtop.core.formats.json.records import MAX_UNREAD_RECORDS, RecordDecoder
from trendtop.core.formats.layout import Layout, OpenStream
from trendtop.core.formats.networks import jetstream, mastodon, recording
from trendtop.core.formats.tables.layout import TableLayout, recognise_table
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings

_HEAD_BYTES = 1 << 16
_MAX_HEAD_LINE_BYTES = 1 << 23
"""Enough to see where a full page of search results ends."""
_MAX_PROBED_CHUNKS = 128
"""Of `_HEAD_BYTES` each: how far a first post is looked for."""
_LONG_LINE = re.compile(r"[^\r\n]{1000000}")
"""No header or pretty-printed line is so long. It goes to JSON Lines, which skips a line past the limit."""

_MULTILINE_START = re.compile(r'\s*(?:\[\s*[\[\]{]|\{ *\r?\n|\{"[^"\n]*": ?[\[{] *\r?\n)')
_RECORD_LINE = re.compile(r'^(?:data:)?[ \t]*\{\s*"', re.MULTILINE)
_WHOLE_RECORD_LINE = re.compile(r'^(?:data:)?[ \t]*\{ ?"(?:.*\}[ \t\r]*$|.{1000000})', re.MULTILINE)
_SYNTHETIC = re.compile(rb'"synthetic": ?true')
_RECORDINGS = frozenset({recording.NAME, jetstream.NAME})
"""Formats that only a stream produces, so that their order is the order of arrival."""


def recognise(open_stream: OpenStream, name: str, settings: Settings, *, once: bool = False) -> Layout:
    """Return the layout that reads a file, or raise `NoPosts` to say what it holds instead.

    `open_stream` gives the decompressed bytes from their start each time it is called. With `once`, they are
    only the part of a pipe that has arrived. `name` is how messages refer to the file.
    """
    try:
        return _recognise_text(open_stream, name, settings, once)
    except UnsureEncoding as error:
        # Only a table of posts is worth stopping for. Anything else raises `NoPosts` here.
        _recognise_text(open_stream, name, settings.changed(encoding="latin-1"), once)
        raise TrendtopError(f"{name} {error}") from None
    except TooLong as error:
        raise TrendtopError(f"{name}: {error}") from None


def _recognise_text(open_stream: OpenStream, name: str, settings: Settings, once: bool) -> Layout:
    with open_stream() as stream:
        # The second line matters where the first is cut.
        head = stream.read(_HEAD_BYTES) + b"".join(stream.readline(_MAX_HEAD_LINE_BYTES) for _ in range(2))
    layout = _json_framing(head, settings.encoding)
    try:
        if layout is None:
            return recognise_table(open_stream, name, settings)
        return _recognise_json(layout, open_stream, name, settings, once)
    except NoPosts as error:
        # A table may have JSON in its cells.
        if layout and not head.lstrip().startswith((b"{", b"[")):
            with suppress(NoPosts):
                return recognise_table(open_stream, name, settings)
        raise NoPosts(f"{name} {found}" if (found := describe_start(head)) else error) from None


def row_reader_of(layout: Layout) -> RowReader | None:
    """Return the reader that maps a layout's columns to posts, or None if it does not read by columns."""
    if isinstance(layout, JsonLayout) and layout.flat:
        return layout.flat.reader
    return layout.reader if isinstance(layout, TableLayout) else None


def _json_framing(head: bytes, stated_encoding: str | None) -> JsonLayout | None:
    """Return a layout that can cut the file's records apart, or None if it does not start like JSON."""
    encoding = json.detect_encoding(head)
    text = head.decode(encoding, "replace").strip()
    first_line, _, rest = text.partition("\n")
    multiline = _MULTILINE_START.match(text)
    if not (multiline or text.startswith("{") or _RECORD_LINE.search(text) or _LONG_LINE.match(text)):
        return None
    # JSON is meant to be UTF-8, so where the bytes are in doubt, they are taken for strays.
    with suppress(UnsureEncoding):
        encoding = detect_encoding(io.BytesIO(head), stated_encoding)
    has_lines = not rest or _WHOLE_RECORD_LINE.search(text) or _LONG_LINE.match(text)
    by_line = has_lines and not multiline and '}{"' not in first_line and encoding.startswith("utf-8")
    notes = ["its records are marked as synthetic"] if _SYNTHETIC.search(head) else []
    return JsonLayout(by_line=bool(by_line), encoding=encoding, notes=notes + encoding_notes(encoding))


def _recognise_json(
    layout: JsonLayout, open_stream: OpenStream, name: str, settings: Settings, once: bool
) -> Layout:
    """Decode up to the first post, and name the layout after the formats that were met."""
    probe = RecordDecoder()
    with open_stream() as stream:
        chunks = layout.chunks(stream, _HEAD_BYTES)
        for chunk in islice(chunks, _MAX_PROBED_CHUNKS):
            if Post in map(type, probe.add_chunk(chunk).events) or len(probe.unread) == MAX_UNREAD_RECORDS:
                break
        decoded = probe.decoded
        posts_may_follow = not (decoded.events or probe.unread) and (once or (decoded.other and any(chunks)))
    formats, framing = " and ".join(probe.formats), "JSON Lines" if layout.by_line else "JSON"
    if decoded.events or posts_may_follow or recording.NAME in probe.formats:
        ignored = settings.columns or settings.topic_columns or settings.attribute_columns
        notes = ["the column options apply to tables, and not to this format"] if ignored else []
        recorded = not _RECORDINGS.isdisjoint(probe.formats)
        return replace(
            layout,
            name=f"{formats}, {framing}" if formats else framing,
            notes=[*layout.notes, *notes],
            keeps_order=recorded,
            needs_resolver=recorded or mastodon.NAME in probe.formats,
        )
    first = probe.unread[0][1] if probe.unread else {}
    if description := describe_record(first):
        raise NoPosts(f"{name} {description}")
    if first and not first.keys() >= plain.REQUIRED:
        try:
            flat = fit_flat_json(name, probe.unread, settings)
            return replace(
                layout, name=f"records with named fields, {framing}", notes=flat.reader.notes(), flat=flat
            )
        except NoPosts:
            if not formats:
                raise
    if decoded.problems:
        line, reason = decoded.problems[0]
        kind = f"{formats} records, but " if formats else ""
        raise NoPosts(f"{name} holds {kind}no post that can be read; line {line:,}: {reason}")
    raise NoPosts(f"{name} holds {'only notices or errors' if decoded.other else 'empty JSON'}, and no posts")
