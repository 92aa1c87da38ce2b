"""Tells a file's format from its content."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import IO

from trendtop.core.formats.contents import describe_records, describe_start
from trendtop.core.formats.encoding import UTF_8, unicode_form
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json import plain
from trendtop.core.formats.json.flat import FlatJson, fit_flat_json
from trendtop.core.formats.json.lines import JsonLayout, JsonLines
from trendtop.core.formats.json.records import NEED_MEMORY, RECORDINGS, UNREAD_KEPT, RecordDecoder
from trendtop.core.formats.json.values import JsonValues
from trendtop.core.formats.layout import Layout
from trendtop.core.formats.networks import recording
from trendtop.core.formats.tables.layout import TableLayout, recognise_table
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings

_HEAD_BYTES = 1 << 16
_HEAD_LINE_BYTES = 1 << 23
_PROBE_STEPS = 128
"""Of `_HEAD_BYTES` each: how far a first post is looked for."""

_SPREAD_START = re.compile(r'\s*(?:\[\s*[\[\]{]|\{ *\r?\n|\{"[^"\n]*": ?[\[{] *\r?\n)')
_SYNTHETIC = re.compile(rb'"synthetic": ?true')
_RUN_TOGETHER = re.compile(r'\}\{"')
_RECORD_LINE = re.compile(r'^(?:data:)?[ \t]*\{\s*"', re.MULTILINE)
_ONE_A_LINE = re.compile(r'^(?:data:)?[ \t]*\{ ?".*\}[ \t\r]*$', re.MULTILINE)


def recognise(
    open_stream: Callable[[], IO[bytes]], name: str, settings: Settings, *, once: bool = False
) -> Layout:
    """Find how a file is to be read, or raise `NoPosts` to say what it holds.

    `open_stream` gives the decompressed bytes from their start each time it is called. With `once`, they are
    only the part of a pipe that has arrived.
    """
    with open_stream() as stream:
        # The second line matters where the first is cut.
        head = (
            stream.read(_HEAD_BYTES) + stream.readline(_HEAD_LINE_BYTES) + stream.readline(_HEAD_LINE_BYTES)
        )
    layout = _json_layout(head)
    try:
        if layout is not None:
            try:
                labels = ["its records are marked as synthetic"] if _SYNTHETIC.search(head) else []
                return _recognise_json(replace(layout, notes=labels), open_stream, name, settings, once)
            except NoPosts:
                if head.lstrip().startswith((b"{", b"[")):
                    raise
                # A table may have JSON in its cells.
                with suppress(NoPosts):
                    return recognise_table(open_stream, name, settings)
                raise
        return recognise_table(open_stream, name, settings)
    except NoPosts:
        if description := describe_start(head):
            raise NoPosts(f"{name} {description}") from None
        raise


def row_reader_of(layout: Layout) -> RowReader | None:
    """What a layout made of a file's columns, if it reads by columns."""
    fitted = layout.extra if isinstance(layout, JsonLayout) else layout
    return fitted.reader if isinstance(fitted, TableLayout | FlatJson) else None


def _json_layout(head: bytes) -> JsonLines | JsonValues | None:
    encoding = unicode_form(head)
    text = head.decode(encoding, "replace")
    if _SPREAD_START.match(text):
        return JsonValues(encoding=encoding)
    if not (text.lstrip().startswith("{") or _RECORD_LINE.search(text)):
        return None
    first_line = text.lstrip().partition("\n")[0]
    has_lines = _ONE_A_LINE.search(text) or "\n" not in text.strip()
    if encoding == UTF_8 and has_lines and not _RUN_TOGETHER.search(first_line):
        return JsonLines()
    return JsonValues(encoding=encoding)


def _recognise_json(
    layout: JsonLines | JsonValues,
    open_stream: Callable[[], IO[bytes]],
    name: str,
    settings: Settings,
    once: bool,
) -> Layout:
    probe = RecordDecoder()
    whole = not once
    with open_stream() as stream:
        for step, chunk in enumerate(layout.chunks(stream, _HEAD_BYTES), 1):
            layout.decode_with(chunk, probe)  # type: ignore[arg-type]
            found = any(isinstance(event, Post) for event in probe.decoded.events)
            if found or step == _PROBE_STEPS or len(probe.unread) == UNREAD_KEPT:
                whole = False
                break
    decoded = probe.decoded
    framing = "JSON Lines" if layout.by_line else "JSON"
    may_follow = not whole and not probe.unread and (decoded.other or once)
    if decoded.events or may_follow or recording.NAME in probe.formats:
        return replace(
            layout,
            name=", ".join(filter(None, [" and ".join(probe.formats), framing])),
            notes=[*layout.notes, *_ignored_options(settings)],
            keeps_order=not RECORDINGS.isdisjoint(probe.formats),
            needs_memory=not NEED_MEMORY.isdisjoint(probe.formats),
        )
    first = probe.unread[0][1] if probe.unread else {}
    if description := describe_records(first):
        raise NoPosts(f"{name} {description}")
    if first and not first.keys() >= plain.REQUIRED:
        try:
            extra, notes = fit_flat_json(name, probe.unread, settings)
            return replace(layout, name=f"records with named fields, {framing}", notes=notes, extra=extra)
        except NoPosts:
            if not probe.formats:
                raise
    if decoded.problems:
        line, reason = decoded.problems[0]
        kind = f"{' and '.join(probe.formats)} records" if probe.formats else "JSON"
        raise NoPosts(f"{name} holds {kind}, but no post that can be read; line {line:,}: {reason}")
    raise NoPosts(f"{name} holds {'only notices or errors' if decoded.other else 'empty JSON'}, and no posts")


def _ignored_options(settings: Settings) -> list[str]:
    if settings.columns or settings.topic_columns or settings.attribute_columns:
        return ["the column options apply to tables, and not to this format"]
    return []
