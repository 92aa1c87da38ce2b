"""What saved input holds: its formats, span, counts and attribute coverage."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from math import inf

import numpy as np
from msgspec import Struct

from trendtop.core.common.callbacks import OnProgress
from trendtop.core.engine import Engine
from trendtop.core.formats.json.flat import FlatJson
from trendtop.core.formats.json.layout import JsonLayout
from trendtop.core.formats.json.unused import unused_fields
from trendtop.core.formats.recognition import row_reader_of
from trendtop.core.model.attributes import BUILT_IN, PRIVATE
from trendtop.core.model.batch import Batch, Flag
from trendtop.core.model.events import Gap
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Group, InputCounts
from trendtop.core.runs.input_gaps import InputGaps
from trendtop.core.runs.saved_input import run_on_input
from trendtop.core.sources.reading import Reading

COMMONEST_VALUES = 3
_KINDS = {"reposts": Flag.REPOST, "replies": Flag.REPLY, "quotes": Flag.QUOTE}


class FileFormat(Struct, kw_only=True):
    """A group of files that are all read in the same way."""

    format: str
    files: list[str]
    columns: dict[str, str]
    """For a table: each role, and the column that fills it."""
    spare_columns: dict[str, str]
    """Columns that fill a role only in the rows where nothing else does, each with that role."""
    unused_columns: list[str]
    """Columns that are not read or, in JSON, fields that change nothing in the first records."""
    notes: list[str]


class Coverage(Struct, kw_only=True):
    """How much of one attribute an input tells."""

    share: float
    """Of the authors, those for whom the attribute is known."""
    commonest: list[Group]
    """Left empty for private attributes, since a file may hold one account."""


class Inspection(Struct, kw_only=True):
    """What `inspect` found. The field names are those of its JSON."""

    version: int = 1
    interrupted: bool
    """True if reading was stopped before the end of the input."""
    formats: list[FileFormat]
    start: datetime | None
    end: datetime | None
    gaps: list[Gap]
    """The spans from which posts are missing, over the whole input."""
    input: InputCounts
    shares: dict[str, float]
    """Of the posts read: reposts, replies, quotes, and those with a topic."""
    window_posts: int
    """The latest posts, from which `authors` and `attributes` are counted."""
    authors: int
    attributes: dict[str, Coverage]
    notes: list[str]
    """Skipped files and bad lines."""


class _Tally:
    """Counts over all the input, where the engine's window may hold only its end."""

    def __init__(self, engine: Engine, batches: Iterable[Batch]) -> None:
        self.engine = engine
        self.posts = 0
        self.kinds = Counter(dict.fromkeys([*_KINDS, "with_topics"], 0))
        self.first, self.last = inf, -inf
        watched = InputGaps(batches)
        for batch in watched:
            self._count(batch)
            self.engine.add(batch)
        self.engine.finish()
        self.gaps = watched.found()

    def _count(self, batch: Batch) -> None:
        self.posts += len(batch)
        self.first = float(batch.times.min(initial=self.first))
        self.last = float(batch.times.max(initial=self.last))
        for kind, flag in _KINDS.items():
            self.kinds[kind] += int(np.count_nonzero(batch.posts["flags"] & int(flag)))
        self.kinds["with_topics"] += len(np.unique(batch.topics["post"]))


def inspect(
    paths: Sequence[str], settings: Settings, on_progress: OnProgress, stopping: threading.Event
) -> Inspection:
    """Read the input as `report` does, so that the counts agree with it."""
    notes: list[str] = []
    readings: list[Reading] = []
    formats: list[FileFormat] = []

    def describe(reading: Reading) -> None:
        readings.append(reading)
        formats.extend(_formats(reading))

    tally = run_on_input(
        _Tally,
        paths,
        settings,
        stopping=stopping,
        on_note=notes.append,
        on_progress=on_progress,
        on_read=describe,
    )
    snapshot = tally.engine.snapshot(authorities=False, top=1)
    coverage = dict.fromkeys((name for name in BUILT_IN if name not in settings.without), 0.0)
    groups = tally.engine.groups()
    return Inspection(
        interrupted=stopping.is_set(),
        formats=formats,
        start=datetime.fromtimestamp(tally.first, UTC) if tally.posts else None,
        end=datetime.fromtimestamp(tally.last, UTC) if tally.posts else None,
        gaps=tally.gaps,
        input=snapshot.input,
        shares={kind: round(count / max(tally.posts, 1), 4) for kind, count in tally.kinds.items()},
        window_posts=snapshot.window.posts,
        authors=snapshot.window.authors,
        attributes={
            name: Coverage(share=share, commonest=_commonest(name, groups))
            for name, share in (coverage | snapshot.window.coverage).items()
        },
        notes=[note for note in notes if not readings[0].notes.is_about_layout(note)],
    )


def _formats(reading: Reading) -> list[FileFormat]:
    alike: dict[tuple[str, ...], FileFormat] = {}
    for name, layout in reading.layouts.items():
        reader = row_reader_of(layout)
        key = (layout.name, *layout.notes, *(reader.header[: reader.width] if reader else ()))
        if key not in alike:
            choices, spares = (reader.choices(), reader.spare_columns()) if reader else ({}, {})
            if isinstance(layout, JsonLayout) and not isinstance(layout.fitted, FlatJson):
                unused = unused_fields(layout, reading.first_block(name))
            else:
                unused = reader.unused_columns() if reader else []
            alike[key] = FileFormat(
                format=layout.name,
                files=[],
                columns=choices,
                spare_columns=spares,
                unused_columns=[column for column in unused if column not in choices.values()],
                # A table's first note repeats its columns.
                notes=list(layout.notes[bool(reader) :]),
            )
        alike[key].files.append(name)
    return list(alike.values())


def _commonest(attribute: str, groups: list[Group]) -> list[Group]:
    general = [group for group in groups if group.attribute == attribute and len(group.path) == 1]
    return [] if attribute in PRIVATE else general[:COMMONEST_VALUES]
