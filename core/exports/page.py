"""Renders the HTML export: one file with no script, that asks the network for nothing.

The page itself is in `templates/`. This module gives it its helpers and the geometry of its charts.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate, pairwise
from typing import Any

from trendtop.core.common.statistics import wilson
from trendtop.core.common.text import clean
from trendtop.core.exports.contents import ExportContents, web_address
from trendtop.core.history.episodes import EpisodeCourse, interval_of
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.wording import accounts, attributes, gaps, numerals, phrases, rings, storylines, tables
from trendtop.core.wording.zones import zoned

MAX_LEADING_EPISODES = 6
MAX_CHARTED_EPISODES = 24
MAX_CHART_COLUMNS = 240
MIN_COLUMN_WIDTH = 0.05
LABEL_WIDTH = 0.085
"""The share of the timeline's axis that a label needs."""


def to_html(contents: ExportContents) -> bytes:
    """Render the page of some snapshots."""
    return render_page("page.html", contents=contents, days=_by_day(contents))


def render_page(template: str, **values: Any) -> bytes:
    """Render a template as UTF-8. Every string is escaped, and loses its control characters."""
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("trendtop.core.exports"),
        autoescape=True,
        # What a template has already rendered is a subclass of str.
        finalize=lambda value: clean(value) if type(value) is str else value,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= _FILTERS
    classes = dict.fromkeys(tables.NUMERIC, "n") | dict.fromkeys(tables.TIMES, "time")
    environment.globals.update(accounts=accounts, attributes=attributes, numerals=numerals, phrases=phrases)
    environment.globals.update(tables=tables, classes=classes, wilson=wilson, timeline=_timeline)
    environment.globals.update(gaps=gaps, rings=rings, storylines=storylines)
    return f"{environment.get_template(template).render(values)}\n".encode()


def _column_path(values: Sequence[int], widths: Sequence[float] | None) -> str:
    """Outline a column chart in a box of 1000 by 100. Where values share a column, it shows their highest."""
    count, top = min(len(values), MAX_CHART_COLUMNS), max(values, default=0)
    edges = list(accumulate(widths or [1] * len(values), initial=0.0))
    steps = []
    for column in range(count if top else 0):
        first, last = column * len(values) // count, (column + 1) * len(values) // count
        value = max(values[first:last])
        height = max(100 * value / top, 4) if value else 0
        steps.append(f"V{100 - height:.0f}H{1000 * edges[last] / edges[-1]:.0f}")
    return f"M0 100{''.join(steps)}V100Z"


def _timeline(contents: ExportContents) -> dict[str, Any]:
    """Give the chart of episodes a column for each snapshot with topics, so that idle months take no room."""
    every = contents.provenance.every
    timed = {
        index: interval
        for index, snapshot in enumerate(contents.snapshots)
        if contents.courses_in[index] and (interval := interval_of(snapshot, every))
    }
    step, snapshots = timedelta(seconds=every or 0), contents.snapshots
    starts = [
        end - step if step and (end := snapshots[index].time) else interval.start
        for index, interval in timed.items()
    ]
    widths = [1.0] * len(timed)
    if step and (last := timed.get(len(snapshots) - 1)):
        # The input ends partway through its last interval.
        widths[-1] = min(max((last.end - starts[-1]) / step, MIN_COLUMN_WIDTH), 1)
    charted = _chief(contents.courses, MAX_CHARTED_EPISODES)
    return {
        "leading": [each.episode for each in _chief(charted, MAX_LEADING_EPISODES) if each.episode.headline],
        "posts": [snapshots[index].window.posts for index in timed],
        "episodes": [(each.episode, [each.authors.get(index, 0) for index in timed]) for each in charted],
        "widths": widths,
        "axis": _axis(starts, widths),
    }


def _chief(courses: Sequence[EpisodeCourse], count: int) -> list[EpisodeCourse]:
    """Choose `count` episodes, in their order: up to half from those that broke, and then the largest."""
    by_size = sorted(courses, key=lambda each: -each.episode.authors)
    broke = [each for each in by_size if each.episode.breaking][: count // 2]
    chosen = [*dict.fromkeys(broke + by_size)][:count]
    return [each for each in courses if each in chosen]


def _axis(times: Sequence[datetime], widths: Sequence[float]) -> list[tuple[float, list[str]]]:
    """Give each label's width and lines. `times` are the columns' starts; those after a jump come first."""
    room = LABEL_WIDTH * len(times)
    jumps = {index: times[index] - times[index - 1] for index in range(1, len(times))}
    labelled = [0]
    for index in sorted(jumps, key=jumps.__getitem__, reverse=True):
        # A label just before a greater jump would seem to date what follows that jump.
        if all(abs(index - other) >= room for other in (*labelled, sum(widths))) and all(
            jumps[later] <= jumps[index] for later in range(index, index + int(room))
        ):
            labelled.append(index)
    times = [*map(zoned, times)]
    forms = ("%b %d", "%H:%M") if times[0].year == times[-1].year else ("%b %d", "%H:%M", "%Y")
    spans = pairwise([*sorted(labelled), len(times)])
    return [(sum(widths[start:end]), [times[start].strftime(form) for form in forms]) for start, end in spans]


def _by_day(contents: ExportContents) -> dict[str, list[tuple[datetime, datetime, Snapshot]]]:
    days: dict[str, list[tuple[datetime, datetime, Snapshot]]] = {}
    for snapshot in contents.snapshots:
        if (snapshot.topics or snapshot.storylines) and (
            interval := interval_of(snapshot, contents.provenance.every)
        ):
            days.setdefault(f"{zoned(interval.start):%Y-%m-%d}", []).append((*interval, snapshot))
    return days


_FILTERS: dict[str, Any] = {
    "commas": "{:,}".format,
    "css_percent": "{:.1%}".format,
    "web_address": web_address,
    "column_path": _column_path,
    "by_excess": lambda facets: sorted(facets, key=lambda facet: (facet.expected or 0) - facet.share),
}
