"""The exports for programs and spreadsheets."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

import msgspec

from trendtop.core.common.statistics import wilson
from trendtop.core.common.text import clean
from trendtop.core.exports.contents import Export
from trendtop.core.exports.provenance import Provenance
from trendtop.core.history.episodes import Episode, time_of
from trendtop.core.model.snapshot import Topic
from trendtop.core.wording.attributes import brief

Row = Mapping[str, object]

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_WINDOW = ("time", "window_start", "window_end", "window_posts", "window_authors")
_TOPIC = ("rank", "topic", "aliases", "posts", "authors", "score", "marks", "authorities")
_COMMUNITY = ("community", "members", "known", "support", "support_low", "support_high", "expected", "p")
_EPISODE = ("episode_rise", "episode_peak", "episode_end")


def to_json(contents: Export) -> bytes:
    provenance = contents.provenance.record()
    document = {"provenance": provenance, "episodes": contents.episodes, "snapshots": contents.snapshots}
    encoded = msgspec.json.encode(document)
    return (msgspec.json.format(encoded) if len(contents.snapshots) == 1 else encoded) + b"\n"


def to_csv(contents: Export) -> bytes:
    columns = (*_WINDOW, *_TOPIC, *_COMMUNITY, *(_EPISODE if contents.episodes else ()))
    return spreadsheet(columns, _rows(contents), contents.provenance)


def spreadsheet(columns: Sequence[str], rows: Iterable[Row], provenance: Provenance) -> bytes:
    """One plain table. Its provenance fills the last columns, since CSV has no comments."""
    record = provenance.record() | {"settings": _json(provenance.stated_settings())}
    constants = [_cell(value) for value in record.values()]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*columns, *record])
    writer.writerows([*(_cell(row.get(column)) for column in columns), *constants] for row in rows)
    # Without the mark, Excel reads the file in a local code page.
    return text.getvalue().encode("utf-8-sig")


def _rows(contents: Export) -> Iterator[Row]:
    episodes: defaultdict[str, list[Episode]] = defaultdict(list)
    for episode in contents.episodes:
        episodes[episode.key].append(episode)
    for snapshot in contents.snapshots:
        window, time = snapshot.window, time_of(snapshot)
        shared = dict(
            zip(_WINDOW, (time, window.start, window.end, window.posts, window.authors), strict=True)
        )
        if not snapshot.topics:
            yield shared
        for topic in snapshot.topics:
            row = shared | _topic_cells(topic)
            for episode in episodes[topic.key]:
                if time and episode.rise <= time <= episode.end:
                    row |= dict(zip(_EPISODE, (episode.rise, episode.peak, episode.end), strict=True))
            yield row


def _topic_cells(topic: Topic) -> dict[str, object]:
    authorities = [authority.handle or authority.id for authority in topic.authorities]
    cells = {name: getattr(topic, name) for name in _TOPIC} | {"authorities": authorities}
    if topic.communities:
        best = topic.communities[0]
        bounds = wilson(best.support, best.known)
        values = (brief(best.values), best.members, best.known, best.support, *bounds, best.expected, best.p)
        cells |= dict(zip(_COMMUNITY, values, strict=True))
    return cells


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


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
