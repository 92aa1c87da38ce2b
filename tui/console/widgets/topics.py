"""What is trending."""

from typing import NamedTuple

from trendtop.core.history.ranks import Row
from trendtop.core.model.snapshot import Topic
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import Values, brief, value_name
from trendtop.tui.console import choices
from trendtop.tui.console.draw.charts import sparkline
from trendtop.tui.console.draw.lines import Line, cell, fit, joined, squeezed, width_of
from trendtop.tui.console.draw.themes import role_of
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.pane import ListPane

RISING = 2.0
"""How many times its earlier rate earns a topic the rising mark."""

NUMBERS_WIDTH = 21
HEADLINE = 24
"""Characters. A longer name is a title rather than a tag."""

_RANKINGS = {"paper": "the paper's score", "rising": "rise"}


class _Widths(NamedTuple):
    rank: int
    name: int
    trend: int
    who: int


def community_in_brief(values: Values, width: int, *, muted: bool = False) -> Line:
    """A colour to each attribute. Those that do not fit go whole, the language first: a place implies it."""
    whole = brief(values)
    named = sorted(
        ((brief({name: values[name]}), name) for name in values), key=lambda part: whole.find(part[0])
    )
    parts: list[tuple[int, Line]] = [
        (index == 0 or name != "language", [(words, "dim" if muted else role_of(name))])
        for index, (words, name) in enumerate(named)
    ]
    return squeezed(parts, width, ", ") or [("no community", "dim")]


def who(topic: Topic, width: int) -> Line:
    """Its best community, after any reason for distrust."""
    marks: Line = [(", ".join(topic.marks), "bad")] if topic.marks else []
    if not topic.communities:
        return marks or [("no community" if topic.authors else "not listed", "dim")]
    more: Line = [(f" +{len(topic.communities) - 1}", "dim")] if len(topic.communities) > 1 else []
    room = width - width_of(marks + more) - 3 * len(marks)
    return joined(
        [marks, community_in_brief(topic.communities[0].values, room, muted=bool(marks)) + more], " · "
    )


def why_no_topics(view: View) -> str:
    frame = view.frame
    window, state = frame.snapshot.window, frame.status.state
    if frame.status.error:
        return frame.status.error
    if state == "sorting":
        return "Sorting the input by time before it can be played."
    if state == "seeking":
        return "Reading up to that time."
    if not window.posts:
        if state == "ended":
            return "The input held no posts to show."
        return "Connecting, and waiting for the first posts." if frame.status.health else "Waiting for posts."
    if view.search:
        return f"No topic matches “{view.search}”. Esc clears the search."
    if frame.settings.group and window.candidates:
        return "No topic stands out in this group. Esc shows everyone again."
    return (
        f"{'No topic has' if state == 'ended' else 'Warming up: no topic has yet'} "
        f"{numerals.counted(window.min_authors, 'person', 'people')} among the window's "
        f"{numerals.counted(window.posts, 'post')}. Press o to ask for fewer."
    )


class Topics(ListPane):
    TITLE = "Topics"

    _has_headlines = False

    def items(self) -> list[str]:
        return [row.topic.key for row in self.view.rows]

    @property
    def cursor(self) -> str | None:
        return self.view.selected

    def point_at(self, item: str) -> None:
        self.view.choose(item)

    def shows_cursor(self) -> bool:
        return True

    def open(self) -> None:
        self.console.show("topic")

    def mute(self) -> None:
        choices.mute_topic(self.view)

    def link(self) -> str:
        detail = self.view.detail
        return next((post.link for post in detail.spread.posts if post.link), "") if detail else ""

    def heading(self) -> Line:
        view = self.view
        rank, group = view.frame.settings.rank, view.frame.settings.group
        filters: list[Line] = [
            [(f"/{view.search}", "warn")] if view.search else [],
            [("among ", "dim"), (value_name(*group), "warn")] if group else [],
        ]
        # A saved snapshot does not say how it was ranked.
        unsaid = view.live.status.mode == "saved" or (rank == "community" and any(filters))
        return joined([*filters, [] if unsaid else [(f"by {_RANKINGS.get(rank, rank)}", "dim")]], " · ")

    def footing(self) -> Line:
        view = self.view
        muted = len(view.settings.mute) + len(view.settings.mute_accounts)
        listed, candidates = len(view.rows), view.frame.snapshot.window.candidates
        return joined(
            [
                [(f"{muted} muted", "dim")] if muted else [],
                [(f"{listed} of {candidates:,}", "dim")] if candidates > listed else [],
            ],
            " · ",
        )

    def _widths(self, width: int) -> _Widths:
        """They follow the pane alone, so that the columns hold still."""
        room = width - NUMBERS_WIDTH * self.view.numbers
        rank = max(len(str(max(row.rank for row in self.view.rows))), 2)
        name = min(max(width // 4 + 2, 14), 24)
        # Shared links go by their titles. Once a source has shown many such, the column stays wide.
        headlines = sum(len(row.topic.topic) > HEADLINE for row in self.view.rows)
        self._has_headlines |= headlines >= 3
        if self._has_headlines:
            name = max(name, room * 2 // 5)
        trend = 0 if room < 58 else 8 if room < 80 else 12 if room < 100 else 20
        return _Widths(rank, name, trend, who=room - rank - name - 13 - (trend and trend + 1))

    def labels(self) -> list[tuple[int, str]]:
        if not self.view.rows:
            return []
        width = self.size.width - 4
        widths = self._widths(width)
        people, last = widths.rank + 5 + widths.name, width - widths.who
        numbers = [(last - 21, "score"), (last - 13, "rp"), (last - 9, "icf"), (last - 2, "ε")]
        return [
            (people + 1, "in it") if self.view.frame.settings.group else (people, "people"),
            *([(people + 8, "trend")] if widths.trend else []),
            *(numbers if self.view.numbers else []),
            (last, "who"),
        ]

    def draw(self, width: int, height: int) -> list[Line]:
        if not self.view.rows:
            return self.explain(why_no_topics(self.view), width)
        widths = self._widths(width)
        return [self._row(self.view.rows[index], widths) for index in self.visible_rows(height)]

    def _row(self, row: Row, widths: _Widths) -> Line:
        topic = row.topic
        rising = topic.rise >= RISING
        name: Line = [(topic.topic, "dim" if topic.marks or not row.rank else "strong")]
        if topic.key in self.view.pins:
            name.insert(0, ("• ", "warn"))
        if topic.aliases:
            name.append((f" +{len(topic.aliases)}", "dim"))
        people = topic.authors if topic.in_group is None else topic.in_group
        return [
            *cell(str(row.rank or "-"), widths.rank, "dim", right=True),
            *_movement(row.move),
            *fit(name, widths.name),
            (f"{numerals.short(people):>6}", "text"),
            ("↑ " if rising else "  ", "good"),
            *sparkline(topic.trend, widths.trend, "good" if rising else "chart"),
            *([(_numbers(topic), "text")] if self.view.numbers else []),
            *(who(topic, widths.who) if widths.who > 3 else []),
        ]


def _movement(move: int | None) -> Line:
    if move is None:
        return cell("new", 3, "warn")
    arrow = f"{'▲' if move > 0 else '▼'}{min(abs(move), 99)}" if move else ""
    # One topic's leap moves many others by one place.
    return cell(arrow, 3, "dim" if abs(move) == 1 else "good" if move > 0 else "bad")


def _numbers(topic: Topic) -> str:
    text = f"{numerals.short(topic.score):>5}"
    for best in topic.communities[:1]:
        text += f" {best.rp:4.2f} {best.icf:4.{int(best.icf < 99.5)}f} {best.focus:4.2f}"
    return text.ljust(NUMBERS_WIDTH)
