"""Tells a file's format from its content."""

from collections.abc import Callable
from typing import IO

from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json_lines import JsonLines, decode_each_line
from trendtop.core.formats.layout import Layout
from trendtop.core.formats.records import RecordDecoder
from trendtop.core.settings import Settings


def recognise(
    open_stream: Callable[[], IO[bytes]], name: str, settings: Settings, *, once: bool = False
) -> Layout:
    with open_stream() as stream:
        head = stream.read(1 << 16) + stream.readline(1 << 26)
    decoder = RecordDecoder()
    decode_each_line(head, decoder)
    if not decoder.formats:
        raise NoPosts(f"{name} holds no posts in a known format")
    return JsonLines(f"{' and '.join(decoder.formats)}, JSON Lines")
