"""Draws the rows of the main list: one line for a topic, and a few for a storyline."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from trendtop.core.history.ranks import Row
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.model.snapshot import Storyline, Topic
from trendtop.core.wording import numerals
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import Values, describe_briefly, in_order
from trendtop.core.wording.rings import notes_on
from trendtop.core.wording.storylines import against_yesterday
from trendtop.tui.console.draw.charts import sparkline
from trendtop.tui.console.draw.lines import (
    GAP,
    Line,
    cell,
    clipped,
    fit,
    joined,
    shortened,
    squeezed,
    width_of,
    wrap,
)
from trendtop.tui.console.draw.themes import role_of
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.community import numbers_of

MIN_RISE = 2.0
"""How many times its earlier rate earns a topic the rising mark."""
NUMBERS_WIDTH = 21


class RowLayout(NamedTuple):
    """The widths of the list's columns, in cells, and how many lines a storyline may take."""

    rank: int
    name: int
    trend: int
    who: int
    numbers: int = 0
    headline_lines: int = 1
    """The first storyline may always have two."""
    spaced: bool = False
    """Whether a blank line follows each storyline."""

    @property
    def indent(self) -> int:
        """Return the cells before a name."""
        return self.rank + 5


def community_in_brief(values: Values, width: int, *, dim: bool = False) -> Line:
    """Give each attribute its colour. Those that do not fit go, the language first: a place implies it."""
    parts: list[tuple[int, Line]] = [
        (
            index == 0 or name != "language",
            [(describe_briefly({name: paths}), "dim" if dim else role_of(name))],
        )
        for index, (name, paths) in enumerate(in_order(values))
    ]
    return squeezed(parts, width, ", ") or [("no community", "dim")]


def who_cares(topic: Topic, width: int) -> Line:
    """Give a topic's best community, after any reason why it was demoted."""
    marks: Line = [(", ".join(notes), "bad" if topic.marks else "warn")] if (notes := notes_on(topic)) else []
    if not topic.communities:
        return marks or [("no community" if topic.authors else "not listed", "dim")]
    more: Line = [(f" +{len(topic.communities) - 1}", "dim")] if len(topic.communities) > 1 else []
    room = width - width_of(marks + more) - 3 * len(marks)
    community = community_in_brief(topic.communities[0].values, room, dim=bool(topic.marks))
    return joined([marks, community + more], " · ")


def breaking_in_words(storyline: Storyline, clock: float) -> Line:
    """Give "breaking for 6m, 14× usual" as of a stream time, or nothing if the storyline is not breaking."""
    seconds = max(clock - storyline.since.timestamp(), 0)
    age = (
        f"for {numerals.length(seconds if seconds >= 600 else seconds // 60 * 60)}"
        if seconds >= 120
        else "now"
    )
    return [
        ("breaking", "alarm"),
        (f" {age}, {numerals.times(storyline.rise)} usual", "bad"),
    ] * storyline.breaking


def topic_line(row: Row, view: View, layout: RowLayout) -> Line:
    """Draw a row's rank, movement, name, people, trend and community."""
    topic, storyline = row.topic, row.storyline
    breaking = bool(storyline and storyline.breaking)
    rising = breaking or topic.rise >= MIN_RISE
    role = "bad" if breaking else "good" if rising else "chart"
    name: Line = [("• ", "warn")] * (topic.key in view.pins) + [("› ", "faint")] * bool(row.within)
    more = f" +{len(topic.aliases)}" if topic.aliases else ""
    if storyline and len(storyline.topics) > 1:
        more = f" {'▾' if topic.key in view.storylines.unfolded else '▸'}{len(storyline.topics)}"
    title = _title_within(storyline, layout.name - width_of(name) - len(more)) if storyline else topic.topic
    name.append((title, "dim" if topic.marks or not row.rank else "text" if row.within else "strong"))
    people = topic.authors if topic.in_group is None or view.lists_storylines else topic.in_group
    # Among storylines, a topic's rank among topics would mislead.
    unranked = not row.rank or (view.lists_storylines and not storyline)
    return [
        *cell("" if row.within else "-" if unranked else str(row.rank), layout.rank, "dim", right=True),
        *(cell(" ●", 3, "alarm") if breaking else _movement(row.move)),
        *fit([*shortened(name, layout.name - len(more)), (more, "dim")], layout.name),
        (f"{numerals.short(people) if topic.authors or not row.within else '':>6}", "text"),
        ("↑ " if rising else "  ", role),
        *sparkline(topic.trend, layout.trend, role),
        *([(_numbers(topic), "text")] if layout.numbers else []),
        *(who_cares(topic, layout.who) if layout.who > 3 else []),
    ]


def lines_under(row: Row, view: View, layout: RowLayout, width: int) -> list[Line]:
    """Draw what follows a storyline's first line: its headline, and then a line of notes if it has any."""
    if (storyline := row.storyline) is None:
        return []
    room = width - layout.indent
    lines: list[Line] = []
    if (headline := storyline.headline) and view.unmuted([headline]):
        byline, written = account_name(headline.handle, ""), headline.time.timestamp()
        # A window of so many posts can hold a story that ended weeks ago, which must not pass for news.
        date = numerals.stamp(written, "%b %d ") if view.clock - written > SECONDS_IN["d"] else ""
        height = 2 if row.rank == 1 else layout.headline_lines
        lines += _headline_lines(date, headline.text, byline, room, height, bool(storyline.marks))
    notes = [breaking_in_words(storyline, view.clock)]
    if storyline.breaking and (yesterday := against_yesterday(storyline)):
        notes.append([(yesterday, "dim")])
    if view.numbers and storyline.communities:
        notes.append(joined(numbers_of(storyline.communities[0])[:3], " "))
    lines += filter(None, [joined(notes, " · ")])
    return [[(" " * layout.indent, "text"), *line] for line in lines]


def _title_within(storyline: Storyline, width: int) -> str:
    """Leave out the last names of a title that is too long, which reads better than half a name."""
    title = storyline.title
    while width_of([(title, "")]) > width and title not in storyline.topics:
        shorter, _, last = title.rpartition(", ")
        if last not in storyline.topics:
            break
        title = shorter
    return title


@lru_cache(maxsize=256)
def _headline_lines(
    date: str, text: str, byline: str, width: int, height: int, demoted: bool
) -> Sequence[Line]:
    lines = clipped(wrap([(date, "warn"), (text, "dim" if demoted else "text")], width), height)
    if lines and byline and width_of([*lines[-1], GAP, GAP, (byline, "")]) <= width:
        lines[-1] += [GAP, GAP, (byline, "dim")]
    return lines


def _movement(move: int | None) -> Line:
    if move is None:
        return cell("new", 3, "warn")
    arrow = f"{'▲' if move > 0 else '▼'}{min(abs(move), 99)}" if move else ""
    # One topic's leap moves many others by one rank.
    return cell(arrow, 3, "dim" if abs(move) == 1 else "good" if move > 0 else "bad")


def _numbers(topic: Topic) -> str:
    text = f"{numerals.short(topic.score):>5}"
    for best in topic.communities[:1]:
        text += f" {best.rp:4.2f} {best.icf:4.{int(best.icf < 99.5)}f} {best.focus:4.2f}"
    return text.ljust(NUMBERS_WIDTH)
