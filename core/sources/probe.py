"""Learns what it can of each file without reading it all: its layout, its order and its first time."""

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from trendtop.core.common.arrays import Floats
from trendtop.core.common.callbacks import OnProgress, Stage
from trendtop.core.common.streams import BLOCK_BYTES
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.layout import Layout
from trendtop.core.formats.networks.recording import first_part, part_number, parts_of
from trendtop.core.formats.recognition import decoded_alike, recognise
from trendtop.core.model.clock import are_steady, extremes, file_clock, first_time
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings
from trendtop.core.sources.executor import Executor
from trendtop.core.sources.files import USUAL_EXPANSION, File
from trendtop.core.sources.jobs import blocks_of, decode
from trendtop.core.sources.lines import line_start, lines_between
from trendtop.core.sources.notes import Notes
from trendtop.core.sources.numbering import numbers_clash, row_numbers
from trendtop.core.sources.order import Order, order_of

SAMPLES = 16
"""Stretches of an uncompressed file that are read after its head, evenly spaced."""
_SAMPLE_BYTES = 32 << 10
_HEAD_BYTES = 640 << 10
"""This lies within the first block of a bzip2 file."""
_TINY_BYTES = 64 << 10
_HEAD_POSTS = 300
_FIRST_ROWS = 20
"""Files that agree in this many first posts are copies of one, though one may have grown since."""
_MAX_HEAD_BYTES = 16 << 20
"""How far the first two posts are looked for."""
_MIN_JOBS = 64
_MAX_FILES_PER_JOB = 32


class Damaged(NoPosts):
    """Says that a file is damaged before its first post."""


@dataclass(eq=False)
class FileProbe:
    """What a sample tells of a file that holds posts."""

    file: File
    layout: Layout
    order: Order
    first: float
    """The first post's time. Infinite for a file of deletes alone, so that it is read after their posts."""
    extremes: Floats
    """The earliest and latest of the sampled times, as `clock.extremes` gives them."""
    bytes_per_post: float
    """After decompression."""
    estimated_posts: float
    seekable: bool
    """Whether any range of its bytes can be read by itself. If so, the sample covers its whole length."""
    row_numbers: dict[str, float]
    """The times of the first posts by their ids, if those may only number the rows."""
    is_tiny: bool = False
    """Whether the sample of its head was all of it."""
    divisible: bool = False
    """Whether, though not `seekable`, jobs can read ranges of it that are cut where records likely start."""
    later_parts: list["FileProbe"] = field(default_factory=list)
    """If it begins a rotated recording, the files that are read after it, end to end."""

    @property
    def stored_bytes(self) -> int:
        """The file's size on disk, with those of its later parts."""
        return self.file.size + sum(part.file.size for part in self.later_parts)


def probe_files(
    files: Sequence[File], settings: Settings, executor: Executor, notes: Notes, on_progress: OnProgress
) -> tuple[list[FileProbe], int]:
    """Sample every file. Return the probes of those that hold posts, and how many others are damaged.

    A recording has one probe, with its `later_parts`. Raises `NoPosts` if a file that the user named holds no
    posts, or if none of the files does.
    """
    results: list[FileProbe | NoPosts] = []
    # Passing a job to a worker costs as much as probing a small file.
    size = min(len(files) // _MIN_JOBS + 1, _MAX_FILES_PER_JOB)
    jobs = (partial(_probe_each, files[at : at + size], settings) for at in range(0, len(files), size))
    for result in chain.from_iterable(executor.map(jobs)):
        if isinstance(result, NoPosts) and files[len(results)].named:
            raise result
        results.append(result)
        on_progress(Stage.OPENING, len(results) / len(files))
    for first, *later in _recordings(results):
        # The name that a recording was given when it was made means all of it.
        if first.file.named and not later and part_number(first.file.path) == 1:
            results += [probe_file(File.at(path), settings) for path in parts_of(Path(first.file.name))[1:]]
    for first, *later in _recordings(results):
        first.later_parts = later
    probes = [result for result in results if isinstance(result, FileProbe)]
    _keep_row_numbers_apart(probes)
    if files and not probes:
        raise NoPosts(
            f"none of the {len(files):,} files holds posts; {results[0]}" if files[1:] else results[0]
        )
    if files and all(probe.first == inf for probe in probes):
        raise NoPosts(f"{probes[0].file.name} holds only notices, such as deletes, and no posts")
    for result in results:
        if isinstance(result, FileProbe):
            notes.layout(result.file.name, result.layout)
        else:
            notes.tell(f"skipped: {result}", "skipped")
    notes.sum_up()
    joined = {part for probe in probes for part in probe.later_parts}
    damaged = sum(isinstance(result, Damaged) for result in results)
    return [probe for probe in probes if probe not in joined], damaged


def _probe_each(files: Sequence[File], settings: Settings) -> list[FileProbe | NoPosts]:
    results: list[FileProbe | NoPosts] = []
    for file in files:
        last = results[-1] if results else None
        alike = (
            _probe_alike(file, last.layout, settings)
            if isinstance(last, FileProbe) and last.is_tiny
            else None
        )
        results.append(alike or probe_file(file, settings))
    return results


def _probe_alike(file: File, layout: Layout, settings: Settings) -> FileProbe | None:
    """Probe a tiny file that has the layout of the one before it. Recognising it would take twice as long."""
    if file.size >= _TINY_BYTES or file.companions or layout.keeps_order:
        return None
    with file.open() as content:
        whole = content.take(_TINY_BYTES) + content.take(_TINY_BYTES)
        if content.take(1) or content.damage or not (decoded := decoded_alike(whole, layout)):
            return None
    if not (posts := [event for event in decoded.events if type(event) is Post]):
        return None
    times = np.array([post.time for post in posts])
    order, sample = _judged(times, layout, settings)
    return FileProbe(
        file,
        layout,
        order,
        first=first_time(times, settings.span),
        extremes=sample,
        bytes_per_post=len(whole) / len(posts),
        estimated_posts=len(posts),
        seekable=not content.compression and file.zip_entry is None,
        row_numbers=row_numbers(posts[:_HEAD_POSTS]),
        is_tiny=True,
    )


def _judged(times: Floats, layout: Layout, settings: Settings) -> tuple[Order, Floats]:
    """Return the order of a file's sampled times, and their extremes without those that prove absurd."""
    if are_steady(times, settings.span):
        return Order.IN_TIME, times
    order = Order.IN_TIME if layout.keeps_order else order_of(times, settings)
    return order, extremes(
        file_clock(settings.span).observe(times).times if order is Order.IN_TIME else times
    )


def probe_file(file: File, settings: Settings) -> FileProbe | NoPosts:
    """Sample a file. If it holds no posts the error is returned, since that need not stop the command."""
    try:
        layout = recognise(
            lambda: io.BufferedReader(file.open()),
            file.name,
            settings,
            path=file.path,
            companions=file.companions,
        )
    except NoPosts as nothing:
        with file.open() as content:
            while content.produced < BLOCK_BYTES and content.take(BLOCK_BYTES):
                pass
        return Damaged(f"{file.name} {content.damage}; fetch it again") if content.damage else nothing
    times: list[float] = []
    numbers: dict[str, float] = {}
    is_tiny = False
    with file.open() as content:
        for block in blocks_of(file.name, content, layout, _SAMPLE_BYTES):
            posts = _posts_in(layout, [block])
            times += [post.time for post in posts]
            numbers |= row_numbers(posts[:_HEAD_POSTS])
            enough = _HEAD_BYTES if len(times) > 1 else _MAX_HEAD_BYTES
            if len(times) >= _HEAD_POSTS or content.produced >= enough:
                break
        else:
            is_tiny = layout.by_line and content.produced < _HEAD_BYTES
    sampled = end = content.produced
    has_no_posts = not times and sampled < _MAX_HEAD_BYTES and not layout.keeps_order
    first = inf if has_no_posts else first_time(np.array(times), settings.span)
    is_plain = not content.compression and file.zip_entry is None
    if seekable := layout.by_line and is_plain:
        for step in range(1, SAMPLES + 1):
            if end >= file.size:
                break
            start = line_start(file, max(end, file.size * step // SAMPLES - _SAMPLE_BYTES), file.size)
            end = line_start(file, start + _SAMPLE_BYTES, file.size)
            times += times_in(layout, lines_between(file, start, end))
            sampled += end - start
    order, sample = _judged(np.array(times, np.float64), layout, settings)
    bytes_per_post = max(sampled, 1) / max(len(times), 1)
    estimated_posts = file.size * (USUAL_EXPANSION if content.compression else 1) / bytes_per_post
    return FileProbe(
        file,
        layout,
        order,
        first=first,
        extremes=sample,
        bytes_per_post=bytes_per_post,
        estimated_posts=estimated_posts,
        seekable=seekable,
        row_numbers=numbers,
        is_tiny=is_tiny,
        divisible=is_plain and layout.by_range and not layout.needs_resolver,
    )


def times_in(layout: Layout, blocks: Iterable[Any]) -> list[float]:
    """Decode some blocks, and return their posts' times."""
    return [post.time for post in _posts_in(layout, blocks)]


def _posts_in(layout: Layout, blocks: Iterable[Any]) -> list[Post]:
    return [event for event in decode(layout, blocks).events if type(event) is Post]


def _keep_row_numbers_apart(probes: Sequence[FileProbe]) -> None:
    """If files give one number to different posts, make each file's numbers its own. A copy shares them."""
    numbered = [probe for probe in probes if probe.row_numbers]
    if numbers_clash(probe.row_numbers for probe in numbered):
        prefixes: dict[object, str] = {}
        for probe in numbered:
            prefix = prefixes.setdefault(
                tuple(probe.row_numbers.items())[:_FIRST_ROWS], f"{len(prefixes) + 1}:"
            )
            probe.layout = replace(probe.layout, id_prefix=prefix)


def _recordings(probes: Iterable[FileProbe | NoPosts]) -> list[list[FileProbe]]:
    """Group the files that belong to recordings, each recording's parts in order."""
    parts = defaultdict(list)
    for probe in probes:
        if isinstance(probe, FileProbe) and probe.layout.keeps_order:
            parts[first_part(Path(probe.file.name))].append(probe)
    return [sorted(each, key=lambda probe: part_number(Path(probe.file.name))) for each in parts.values()]
