"""What is trending."""

from trendtop.core import numerals
from trendtop.core.attributes.words import brief, value_name
from trendtop.core.snapshot import Topic
from trendtop.tui import choices
from trendtop.tui.draw.charts import sparkline
from trendtop.tui.draw.lines import GAP, Line, cell, fit, joined
from trendtop.tui.draw.themes import role_of
from trendtop.tui.panes.pane import ListPane
from trendtop.tui.ranks import Row
from trendtop.tui.view import View

RISING = 2.0
"""How many times its earlier rate earns a topic the rising mark."""

_RANKINGS = {"paper": "the paper's score", "rising": "rise"}


def who(topic: Topic) -> Line:
    """Its best community in brief, coloured by the anchor, after any reason for distrust."""
    marks: Line = [(", ".join(topic.marks), "bad")] if topic.marks else []
    if not topic.communities:
        return marks or [("no community" if topic.authors else "not in the window", "dim")]
    best = topic.communities[0]
    role = "dim" if marks else role_of(best.facets[0].attribute if best.facets else "")
    more: Line = [(f" +{len(topic.communities) - 1}", "dim")] if len(topic.communities) > 1 else []
    return joined([marks, [(brief(best.values), role), *more]], " · ")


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
        return joined(
            [
                [(f"/{view.search}", "warn")] if view.search else [],
                [("among ", "dim"), (value_name(*group), "warn")] if group else [],
                [] if view.live.status.mode == "saved" else [(f"by {_RANKINGS.get(rank, rank)}", "dim")],
            ],
            " · ",
        )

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

    def draw(self, width: int, height: int) -> list[Line]:
        rows = self.view.rows
        if not rows:
            return self.explain(why_no_topics(self.view), width)
        # Widths follow the pane alone, so that columns hold still.
        self._rank_width = max(len(str(max(row.rank for row in rows))), 2)
        self._name_width = min(max(width * 3 // 10, 13), 28)
        self._trend_width = 0 if width < 52 else 8 if width < 80 else 12 if width < 100 else 20
        grouped = self.view.frame.settings.group is not None
        header = [
            *cell("#", self._rank_width, "dim", right=True),
            *cell("", 3),
            *cell("topic", self._name_width - 1, "dim"),
            *cell("in it" if grouped else "people", 6, "dim", right=True),
            GAP,
            *cell("trend", self._trend_width, "dim"),
            (f"{'score':>6} {'rp':>5} {'icf':>6} {'ε':>4}" if self.view.numbers else "who", "dim"),
        ]
        return [header, *(self._row(rows[index]) for index in self.visible_rows(height - 1, first_line=1))]

    def _row(self, row: Row) -> Line:
        topic = row.topic
        rising = topic.rise >= RISING
        name: Line = [(topic.topic, "dim" if topic.marks or not row.rank else "strong")]
        if topic.key in self.view.pins:
            name.insert(0, ("• ", "warn"))
        if topic.aliases:
            name.append((f" +{len(topic.aliases)}", "dim"))
        people = topic.authors if topic.in_group is None else topic.in_group
        return [
            *cell(str(row.rank or "-"), self._rank_width, "dim", right=True),
            *self._move(row.move),
            *fit(name, self._name_width),
            *cell(numerals.short(people), 6, right=True)[:-1],
            ("↑" if rising else " ", "good"),
            GAP,
            *cell(
                sparkline(topic.trend, self._trend_width), self._trend_width, "good" if rising else "chart"
            ),
            *(self._numbers(topic) if self.view.numbers else who(topic)),
        ]

    @staticmethod
    def _move(move: int | None) -> Line:
        if move is None:
            return cell("new", 3, "warn")
        if not move:
            return cell("", 3)
        return cell(f"{'▲' if move > 0 else '▼'}{min(abs(move), 99)}", 3, "good" if move > 0 else "bad")

    @staticmethod
    def _numbers(topic: Topic) -> Line:
        line = cell(numerals.short(topic.score), 6, right=True)
        for best in topic.communities[:1]:
            line += [
                (f"{best.rp:5.2f} {numerals.short(best.icf):>6} {best.focus:4.2f} ", "text"),
                *who(topic),
            ]
        return line
