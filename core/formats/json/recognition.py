"""Tells, from a JSON file's first records, how its records are to be decoded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from trendtop.core.common.errors import SettingsError
from trendtop.core.formats.contents import describe_record
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json import plain
from trendtop.core.formats.json.companions import Companion, JoinedPages
from trendtop.core.formats.json.flat import FlatJson, fit_added_fields, fit_flat_json
from trendtop.core.formats.json.layout import JsonLayout
from trendtop.core.formats.json.pages import longest_list
from trendtop.core.formats.json.records import MAX_KEPT_RECORDS, RecordDecoder, format_of
from trendtop.core.formats.layout import OpenStream
from trendtop.core.formats.networks import jetstream, mastodon, recording, x_api
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings

_CHUNK_BYTES = 1 << 16
_MAX_PROBED_CHUNKS = 128
"""Of `_CHUNK_BYTES` each: how far a first post is looked for."""
_RECORDINGS = frozenset({recording.NAME, jetstream.NAME})
"""Formats that only a stream produces, so that their order is the order of arrival."""


def recognise_json(
    layout: JsonLayout,
    open_stream: OpenStream,
    name: str,
    settings: Settings,
    once: bool,
    companions: Sequence[Companion],
) -> JsonLayout:
    """Complete a layout that can cut a file's records apart, or raise `NoPosts` to say what they are."""
    has_options = bool(settings.columns or settings.topic_columns or settings.attribute_columns)
    probe = RecordDecoder(keep=MAX_KEPT_RECORDS, skim=not has_options)
    with open_stream() as stream:
        chunks = layout.chunks(stream, _CHUNK_BYTES)
        for chunk in islice(chunks, _MAX_PROBED_CHUNKS):
            has_posts = Post in map(type, probe.add_chunk(chunk).events)
            # Fields that are chosen by name need more than one record to show themselves.
            is_sampled = len(probe.read) == MAX_KEPT_RECORDS or not (
                has_options or plain.NAME in probe.formats
            )
            if (has_posts and is_sampled) or len(probe.unread) == MAX_KEPT_RECORDS:
                break
        decoded = probe.decoded
        posts_may_follow = not (decoded.events or probe.unread) and (once or (decoded.other and any(chunks)))
    formats, framing = " and ".join(probe.formats), "JSON Lines" if layout.by_line else "JSON"
    if companions and [*probe.formats] == [x_api.NAME] and decoded.events:
        return replace(layout, name=f"{JoinedPages.NAME}, {framing}", fitted=JoinedPages(companions[0]))
    if decoded.events or posts_may_follow or recording.NAME in probe.formats:
        recorded = not _RECORDINGS.isdisjoint(probe.formats)
        layout = replace(
            layout,
            name=f"{formats}, {framing}" if formats else framing,
            keeps_order=recorded,
            needs_resolver=recorded or mastodon.NAME in probe.formats,
        )
        return _with_added_fields(layout, probe.read, name, settings, has_options)
    first = probe.unread[0][1] if probe.unread else {}
    if description := describe_record(first):
        raise NoPosts(f"{name} {description}")
    if first and not (first.keys() >= plain.REQUIRED and first.keys() & plain.OWN_FIELDS):
        try:
            flat = _fit_flat(layout, open_stream, name, probe.unread, settings)
            notes = [*flat.reader.notes(), *layout.notes]
            fitted = replace(layout, name=f"records with named fields, {framing}", notes=notes, fitted=flat)
            if not formats or _reads_a_post(fitted, open_stream):
                return fitted
        except NoPosts:
            if formats in ("", plain.NAME) and not first.keys() >= plain.REQUIRED:
                raise
    if decoded.problems:
        line, reason = decoded.problems[0]
        kind = f"{formats} records, but " if formats else ""
        raise NoPosts(f"{name} holds {kind}no post that can be read; line {line:,}: {reason}")
    raise NoPosts(f"{name} holds {'only notices or errors' if decoded.other else 'empty JSON'}, and no posts")


def _with_added_fields(
    layout: JsonLayout,
    sample: list[tuple[int, dict[str, Any]]],
    name: str,
    settings: Settings,
    has_options: bool,
) -> JsonLayout:
    """Also read the fields that options name and, in plain posts, those of usual names."""
    formats = [format_of(record) for _, record in sample]
    base = plain.NAME if plain.NAME in formats else formats[0] if formats else ""
    if not (base and (has_options or base == plain.NAME)):
        return layout
    sample = [each for each, its_format in zip(sample, formats, strict=True) if its_format == base]
    try:
        added, notes = fit_added_fields(name, sample, base, settings), []
    except SettingsError:
        # The options may be meant for a table beside this file.
        settings = settings.changed(columns=(), topic_columns=(), attribute_columns=())
        added = fit_added_fields(name, sample, base, settings)
        notes = ["it lacks a field that the column options name, so they are not applied"]
    if added.reader.choices():
        notes = [*added.reader.notes(), *notes]
    is_used = added.reader.choices() or base == plain.NAME
    return replace(layout, notes=[*notes, *layout.notes], fitted=added if is_used else None)


def _fit_flat(
    layout: JsonLayout,
    open_stream: OpenStream,
    name: str,
    sample: list[tuple[int, dict[str, Any]]],
    settings: Settings,
) -> FlatJson:
    def all_records() -> Iterator[tuple[int, dict[str, Any]]]:
        with open_stream() as stream:
            lines = 0
            for chunk in layout.chunks(stream):
                decoder = RecordDecoder(keep=1 << 30)
                spanned = decoder.add_chunk(chunk).lines
                yield from ((lines + line, record) for line, record in decoder.unread)
                lines += spanned

    try:
        return fit_flat_json(name, sample, all_records, settings)
    except NoPosts:
        # One object that is no post may be a page of posts, whose fields have no usual names.
        items = [(line, item) for line, record in sample[:1] for item in longest_list(record)]
        if len(items) < max(len(sample), 2):
            raise
    return fit_flat_json(name, items[:MAX_KEPT_RECORDS], lambda: items, settings)


def _reads_a_post(layout: JsonLayout, open_stream: OpenStream) -> bool:
    with open_stream() as stream:
        return any(layout.decode(chunk).events for chunk in islice(layout.chunks(stream), 1))
