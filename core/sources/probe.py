"""What can be learnt of a file without reading it all: its layout, its order and its first time."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from trendtop.core.common.arrays import Floats
from trendtop.core.common.streams import BLOCK_BYTES
from trendtop.core.formats import NoPosts, recognise
from trendtop.core.formats.layout import Layout
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings
from trendtop.core.sources.files import USUAL_EXPANSION, File
from trendtop.core.sources.jobs import chunks_of, decode
from trendtop.core.sources.lines import line_start, lines_between
from trendtop.core.sources.order import Order, extremes, first_time, order_of

PROBES = 16
_PROBE_BYTES = 32 << 10
_HEAD_BYTES = 640 << 10
"""Within the first block of a bzip2 file."""
_HEAD_POSTS = 300
_LONGEST_HEAD_BYTES = 16 << 20


class Damaged(NoPosts):
    """Before its first post."""


@dataclass(frozen=True)
class FileProbe:
    file: File
    layout: Layout
    order: Order
    first: float
    """Infinite for a file of notices alone, which is read last, so that its deletes find their posts."""
    extremes: Floats
    """Of the times that were sampled."""
    bytes_a_post: float
    """Decompressed."""
    rough_posts: float
    ranged: bool
    """Whether any range of its bytes can be read by itself. If so, the sample covers its whole length."""


def probe_file(file: File, settings: Settings) -> FileProbe | NoPosts:
    try:
        layout = recognise(lambda: io.BufferedReader(file.open()), file.name, settings)
    except NoPosts as nothing:
        with file.open() as content:
            while content.produced < BLOCK_BYTES and content.take(BLOCK_BYTES):
                pass
        return Damaged(f"{file.name} {content.damage}; fetch it again") if content.damage else nothing
    times: list[float] = []
    with file.open() as content:
        for chunk in chunks_of(file.name, content, layout, _PROBE_BYTES):
            times += times_in(layout, [chunk])
            enough = _HEAD_BYTES if len(times) > 1 else _LONGEST_HEAD_BYTES
            if len(times) >= _HEAD_POSTS or content.produced >= enough:
                break
    sampled = end = content.produced
    first = first_time(np.array(times, np.float64), settings)
    if not times and sampled < _LONGEST_HEAD_BYTES and not layout.keeps_order:
        first = inf
    if ranged := layout.by_line and not content.compression and file.zip_entry is None:
        for probe in range(1, PROBES + 1):
            start = line_start(file, max(end, file.size * probe // PROBES - _PROBE_BYTES), file.size)
            end = line_start(file, start + _PROBE_BYTES, file.size)
            times += times_in(layout, lines_between(file, start, end))
            sampled += end - start
    sample = np.array(times, np.float64)
    order = Order.IN_TIME if layout.keeps_order else order_of(sample, settings)
    bytes_a_post = max(sampled, 1) / max(len(times), 1)
    posts = file.size * (USUAL_EXPANSION if content.compression else 1) / bytes_a_post
    return FileProbe(file, layout, order, first, extremes(sample), bytes_a_post, posts, ranged)


def times_in(layout: Layout, chunks: Iterable[Any]) -> list[float]:
    return [event.time for event in decode(layout, chunks).events if type(event) is Post]
