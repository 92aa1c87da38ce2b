"""Renders the exports for programs and spreadsheets: JSON and CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import zip_longest
from math import inf

import msgspec

from trendtop.core.common.statistics import wilson
from trendtop.core.common.text import clean, json_line
from trendtop.core.exports.contents import ExportContents
from trendtop.core.exports.provenance import Provenance, json_text
from trendtop.core.history.episodes import EpisodeCourse, Episodes, time_of
from trendtop.core.model.events import Gap
from trendtop.core.model.snapshot import Snapshot, Storyline, Topic
from trendtop.core.wording.attributes import describe_briefly
from trendtop.core.wording.gaps import gaps_in_words

Row = tuple[object, ...]
"""A value for each column of a CSV, in order. Columns past its end are left empty."""

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_WINDOW = ("time", "window_start", "window_end", "window_posts", "window_authors")
_TOPIC = ("rank", "topic", "aliases", "posts", "authors", "score", "marks", "authorities")
_COMMUNITY = ("community", "members", "known", "support", "support_low", "support_high", "expected", "p")
_EPISODE = ("episode_rise", "episode_peak", "episode_end")
_STORYLINE = ("storyline_rank", "storyline", "storyline_id", "storyline_authors", "breaking", "since", "rise")
_HEADLINE = ("headline", "headline_handle", "headline_link")


def to_json(contents: ExportContents) -> bytes:
    """Render one JSON object that leads with the last snapshot's storylines; indented if it has one."""
    line = json_line(
        {
            "storylines": contents.storylines(contents.snapshots[-1]) if contents.snapshots else [],
            "episodes": contents.episodes,
            "provenance": contents.provenance.record(),
            "snapshots": contents.snapshots,
        }
    )
    return msgspec.json.format(line) + b"\n" if len(contents.snapshots) == 1 else line


def to_csv(contents: ExportContents) -> bytes:
    """Render a CSV with a row for each topic in each snapshot, and one for a snapshot without topics.

    Each row also names its topic's storyline, and the rows follow the storylines' order.
    """
    episode = _EPISODE if contents.episodes else ()
    columns = (*_WINDOW, *_TOPIC, *_COMMUNITY, *episode, *_STORYLINE, *_HEADLINE, "window_gaps", "ring_share")
    return spreadsheet(columns, _topic_rows(contents), contents.provenance)


def to_storylines_csv(contents: ExportContents) -> bytes:
    """Render a CSV with a row for each storyline in each snapshot."""
    own = ("topics", "posts", "marks", "authorities")
    columns = (*_STORYLINE, *_HEADLINE, *own, *_COMMUNITY, *_WINDOW, "window_gaps", *_EPISODE, "ring_share")
    return spreadsheet(columns, _storyline_rows(contents), contents.provenance)


def spreadsheet(columns: Sequence[str], rows: Iterable[Row], provenance: Provenance) -> bytes:
    """Render a CSV in which no cell is a formula. CSV has no comments, so `provenance` gets columns too."""
    record = provenance.record() | {"settings": json_text(provenance.stated_settings())}
    # Every row repeats these, and a spreadsheet's cell has a limit.
    record["gaps"] = gaps_in_words(provenance.gaps)
    constants = [_cell(value) for value in record.values()]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*columns, *record])
    writer.writerows([*(_cell(value) for _, value in zip_longest(columns, row)), *constants] for row in rows)
    # Without the byte-order mark, Excel reads the file in a local code page.
    return text.getvalue().encode("utf-8-sig")


def _topic_rows(contents: ExportContents) -> Iterator[Row]:
    episodes = Episodes(contents.provenance.every, by_topic=True)
    courses_in = [episodes.add(snapshot) for snapshot in contents.snapshots]
    for snapshot, courses in zip(contents.snapshots, courses_in, strict=True):
        storyline_of = {name: storyline for storyline in snapshot.storylines for name in storyline.topics}
        order = {name: each.rank for each in contents.storylines(snapshot) for name in each.topics}
        topics: Sequence[Topic | None] = sorted(snapshot.topics, key=lambda each: order.get(each.topic, inf))
        for topic in topics or [None]:
            episode = _episode_cells(courses.get(topic.key) if topic else None) if contents.episodes else ()
            storyline = _storyline_cells(storyline_of.get(topic.topic) if topic else None)
            last = (snapshot.window.gaps, topic and topic.ring_share)
            yield *_window_cells(snapshot), *_topic_cells(topic), *episode, *storyline, *last


def _storyline_rows(contents: ExportContents) -> Iterator[Row]:
    for snapshot, courses in zip(contents.snapshots, contents.courses_in, strict=True):
        window = (*_window_cells(snapshot), snapshot.window.gaps)
        for each in snapshot.storylines:
            own = (each.topics, each.posts, each.marks, *_audience_cells(each))
            yield (
                *_storyline_cells(each),
                *own,
                *window,
                *_episode_cells(courses.get(each.id)),
                each.ring_share,
            )


def _window_cells(snapshot: Snapshot) -> Row:
    window = snapshot.window
    return time_of(snapshot), window.start, window.end, window.posts, window.authors


def _episode_cells(course: EpisodeCourse | None) -> Row:
    return (course.whole.rise, course.whole.peak, course.whole.end) if course else _blank(_EPISODE)


def _topic_cells(topic: Topic | None) -> Row:
    if topic is None:
        return _blank((*_TOPIC, *_COMMUNITY))
    return *(getattr(topic, name) for name in _TOPIC[:-1]), *_audience_cells(topic)


def _storyline_cells(storyline: Storyline | None) -> Row:
    if storyline is None:
        return _blank((*_STORYLINE, *_HEADLINE))
    post = storyline.headline
    headline = (post.text, post.handle, post.link) if post else _blank(_HEADLINE)
    state = (storyline.breaking, storyline.since, storyline.rise)
    return storyline.rank, storyline.title, storyline.id, storyline.authors, *state, *headline


def _audience_cells(listed: Storyline | Topic) -> Row:
    """Return the authorities, and then the cells of `_COMMUNITY`."""
    authorities = [authority.handle or authority.id for authority in listed.authorities]
    if not listed.communities:
        return authorities, *_blank(_COMMUNITY)
    best = listed.communities[0]
    shares = (best.support, *wilson(best.support, best.known), best.expected)
    return authorities, describe_briefly(best.values), best.members, best.known, *shares, best.p


def _blank(columns: Sequence[str]) -> Row:
    return (None,) * len(columns)


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    if isinstance(value, float):
        return float(f"{value:.6g}")
    if isinstance(value, list):
        value = ", ".join(f"{_cell(x.start)}/{_cell(x.end)}" if isinstance(x, Gap) else x for x in value)
    if isinstance(value, str):
        # A spreadsheet runs a cell that starts with one of these, but not after an apostrophe.
        text = clean(value)
        return "'" + text if text.lstrip().startswith(_FORMULA_SIGNS) else text
    return value
