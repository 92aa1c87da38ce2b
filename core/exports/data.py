"""Renders the exports for programs and spreadsheets: JSON and CSV."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import zip_longest

import msgspec

from trendtop.core.common.statistics import wilson
from trendtop.core.common.text import clean, json_line
from trendtop.core.exports.contents import ExportContents
from trendtop.core.exports.provenance import Provenance, json_text
from trendtop.core.history.episodes import time_of
from trendtop.core.model.snapshot import Topic
from trendtop.core.wording.attributes import brief

Row = tuple[object, ...]
"""A value for each column of a CSV, in order. Columns past its end are left empty."""

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_WINDOW = ("time", "window_start", "window_end", "window_posts", "window_authors")
_TOPIC = ("rank", "topic", "aliases", "posts", "authors", "score", "marks", "authorities")
_COMMUNITY = ("community", "members", "known", "support", "support_low", "support_high", "expected", "p")
_EPISODE = ("episode_rise", "episode_peak", "episode_end")


def to_json(contents: ExportContents) -> bytes:
    """Render one JSON object of the provenance, episodes and snapshots; indented if there is one snapshot."""
    provenance = contents.provenance.record()
    document = {"provenance": provenance, "episodes": contents.episodes, "snapshots": contents.snapshots}
    line = json_line(document)
    return msgspec.json.format(line) + b"\n" if len(contents.snapshots) == 1 else line


def to_csv(contents: ExportContents) -> bytes:
    """Render a CSV with a row for each topic in each snapshot, and one for a snapshot without topics."""
    columns = (*_WINDOW, *_TOPIC, *_COMMUNITY, *(_EPISODE if contents.episodes else ()))
    return spreadsheet(columns, _rows(contents), contents.provenance)


def spreadsheet(columns: Sequence[str], rows: Iterable[Row], provenance: Provenance) -> bytes:
    """Render a CSV in which no cell is a formula. CSV has no comments, so `provenance` gets columns too."""
    record = provenance.record() | {"settings": json_text(provenance.stated_settings())}
    constants = [_cell(value) for value in record.values()]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*columns, *record])
    writer.writerows([*(_cell(value) for _, value in zip_longest(columns, row)), *constants] for row in rows)
    # Without the byte-order mark, Excel reads the file in a local code page.
    return text.getvalue().encode("utf-8-sig")


def _rows(contents: ExportContents) -> Iterator[Row]:
    episodes = defaultdict(list)
    for episode in contents.episodes:
        episodes[episode.key].append((episode.rise, episode.peak, episode.end))
    for snapshot in contents.snapshots:
        window, time = snapshot.window, time_of(snapshot)
        shared = (time, window.start, window.end, window.posts, window.authors)
        if not snapshot.topics:
            yield shared
        for topic in snapshot.topics:
            current = (
                times for times in episodes[topic.key] if window.end and times[0] <= window.end <= times[-1]
            )
            yield *shared, *_topic_cells(topic), *next(current, ())


def _topic_cells(topic: Topic) -> Row:
    authorities = [authority.handle or authority.id for authority in topic.authorities]
    own = (*(getattr(topic, name) for name in _TOPIC[:-1]), authorities)
    if not topic.communities:
        return own + (None,) * len(_COMMUNITY)
    best = topic.communities[0]
    bounds = wilson(best.support, best.known)
    return *own, brief(best.values), best.members, best.known, best.support, *bounds, best.expected, best.p


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    if isinstance(value, float):
        return float(f"{value:.6g}")
    if isinstance(value, list):
        value = ", ".join(value)
    if isinstance(value, str):
        # A spreadsheet runs a cell that starts with one of these, but not after an apostrophe.
        text = clean(value)
        return "'" + text if text.lstrip().startswith(_FORMULA_SIGNS) else text
    return value
