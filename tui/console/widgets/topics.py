"""Draws the lists of topics: the main one, and the two rankings that are compared."""

from typing import NamedTuple

from trendtop.core.history.ranks import Row
from trendtop.core.model.snapshot import Headline, Topic
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import Values, brief, in_order, value_name
from trendtop.tui.console.draw.charts import sparkline
from trendtop.tui.console.draw.lines import GAP, Line, cell, fit, joined, squeezed, width_of
from trendtop.tui.console.draw.themes import role_of
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.pane import ListPane

MIN_RISE = 2.0
"""How many times its earlier rate earns a topic the rising mark."""

NUMBERS_WIDTH = 21
MAX_TAG_CHARACTERS = 24
"""A longer name is a link's title rather than a tag."""
COMPARED_TOPICS = 10

_RANKING_NAMES = {"paper": "the paper's score", "rising": "rise"}


class _Widths(NamedTuple):
    rank: int
    name: int
    trend: int
    who: int


def _community_in_brief(values: Values, width: int, *, dim: bool = False) -> Line:
    """Give each attribute its colour. Those that do not fit go, the language first: a place implies it."""
    parts: list[tuple[int, Line]] = [
        (index == 0 or name != "language", [(brief({name: paths}), "dim" if dim else role_of(name))])
        for index, (name, paths) in enumerate(in_order(values))
    ]
    return squeezed(parts, width, ", ") or [("no community", "dim")]


def _who(topic: Topic, width: int) -> Line:
    """Give a topic's best community, after any reason why it was demoted."""
    marks: Line = [(", ".join(topic.marks), "bad")] if topic.marks else []
    if not topic.communities:
        return marks or [("no community" if topic.authors else "not listed", "dim")]
    more: Line = [(f" +{len(topic.communities) - 1}", "dim")] if len(topic.communities) > 1 else []
    room = width - width_of(marks + more) - 3 * len(marks)
    community = _community_in_brief(topic.communities[0].values, room, dim=bool(marks))
    return joined([marks, community + more], " · ")


def _why_no_topics(view: View) -> str:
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
    opening = "No topic has" if state == "ended" else "Warming up: no topic has yet"
    people = numerals.counted(window.min_authors, "person", "people")
    posts = numerals.counted(window.posts, "post")
    return f"{opening} {people} among the window's {posts}. Press o to ask for fewer."


class TopicsPane(ListPane[Row]):
    """This pane lists what is trending. Its cursor is the view's selection."""

    TITLE = "Topics"
    ALWAYS_SHOWS_CURSOR = True

    _has_titles = False

    def items(self) -> dict[str, Row]:
        """Return the view's rows by topic key."""
        return {row.topic.key: row for row in self.view.rows}

    @property
    def cursor(self) -> str | None:
        """Return the key of the selected topic."""
        return self.view.selected

    def point_at(self, key: str) -> None:
        """Select the topic with this key."""
        self.view.choose(key)

    def why_empty(self) -> str:
        """Say what the source is doing, or what the topics lack."""
        return _why_no_topics(self.view)

    def heading(self) -> Line:
        """Name the search, the group and the ranking. A saved snapshot does not say how it was ranked."""
        view = self.view
        rank, group = view.frame.settings.rank, view.frame.settings.group
        filters: list[Line] = [
            [(f"/{view.search}", "warn")] if view.search else [],
            [("among ", "dim"), (value_name(*group), "warn")] if group else [],
        ]
        unsaid = view.saved or (rank == "community" and any(filters))
        return joined([*filters, [] if unsaid else [(f"by {_RANKING_NAMES.get(rank, rank)}", "dim")]], " · ")

    def footing(self) -> Line:
        """Count the mutes, and the candidate topics if some are not listed."""
        muted = len(self.view.settings.mute) + len(self.view.settings.mute_accounts)
        listed, candidates = len(self.view.rows), self.view.frame.snapshot.window.candidates
        unlisted = [(f"{listed} of {candidates:,}", "dim")] if candidates > listed else []
        return joined([[(f"{muted} muted", "dim")] if muted else [], unlisted], " · ")

    def _widths(self, width: int) -> _Widths:
        """Size the columns by the pane rather than the rows, so that they hold still."""
        room = width - NUMBERS_WIDTH * self.view.numbers
        rank = max(len(str(max(row.rank for row in self.view.rows))), 2)
        name = min(max(width // 4 + 2, 14), 24)
        # Shared links go by their titles. Once a source has shown many such, the column stays wide.
        titles = sum(len(row.topic.topic) > MAX_TAG_CHARACTERS for row in self.view.rows)
        self._has_titles |= titles >= 3
        if self._has_titles:
            name = max(name, room * 2 // 5)
        trend = 0 if room < 58 else 8 if room < 80 else 12 if room < 100 else 20
        return _Widths(rank, name, trend, who=room - rank - name - 13 - (trend and trend + 1))

    def column_labels(self) -> list[tuple[int, str]]:
        """Label the columns that the width leaves."""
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

    def draw_rows(self, items: list[Row], width: int) -> list[Line]:
        """Draw each topic's rank, movement, name, people, trend and community."""
        widths = self._widths(width)
        return [self._row(row, widths) for row in items]

    def _row(self, row: Row, widths: _Widths) -> Line:
        topic = row.topic
        rising = topic.rise >= MIN_RISE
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
            *(_who(topic, widths.who) if widths.who > 3 else []),
        ]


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


class RankingPane(ListPane[Headline]):
    """This pane lists the topics by community or by popularity, each with its rank in the other list."""

    HEADER_ROWS = 1

    def __init__(self, view: View, *, by_community: bool) -> None:
        super().__init__(view)
        self.TITLE = "By community" if by_community else "By popularity"
        self._by_community = by_community

    def _ranks(self) -> list[dict[str, int]]:
        """Return the ranks by topic key in this pane's list, and in the other."""
        lists = [self.view.frame.by_community, self.view.frame.by_popularity]
        ranks = [{topic.key: rank for rank, topic in enumerate(topics, start=1)} for topics in lists]
        return ranks if self._by_community else ranks[::-1]

    def _only_here(self) -> set[str]:
        own, other = (list(ranks)[:COMPARED_TOPICS] for ranks in self._ranks())
        return {*own} - {*other}

    def items(self) -> dict[str, Headline]:
        """Return the ranking's topics by key."""
        frame = self.view.frame
        return {one.key: one for one in (frame.by_community if self._by_community else frame.by_popularity)}

    def why_empty(self) -> str:
        """Say what the source is doing, or what the topics lack."""
        return _why_no_topics(self.view)

    def footing(self) -> Line:
        """Count the top topics that are not at the top of the other list."""
        top = min(len(self.items()), COMPARED_TOPICS)
        return [(f"{len(self._only_here())} of its top {top} only here", "warn")] if top else []

    def draw_rows(self, items: list[Headline], width: int) -> list[Line]:
        """Draw a header, and each topic's two ranks, people and community."""
        (own, other), only_here = self._ranks(), self._only_here()
        name_width = min(max(width * 3 // 10, 14), 24)
        who_width = width - name_width - 17
        header = f" # {'topic':{name_width - 1}} people {'pop.' if self._by_community else 'comm.':>5}"
        lines = [[(header + ("  who" if who_width > 8 else ""), "dim")]]
        for topic in items:
            line = cell(str(own[topic.key]), 2, "dim", right=True)
            line += cell(topic.topic, name_width, "warn" if topic.key in only_here else "text")
            line += cell(numerals.short(topic.authors), 5, right=True)
            line += cell(f"#{other[topic.key]}" if topic.key in other else "-", 5, "dim", right=True)
            who = [GAP, *_community_in_brief(topic.community or {}, who_width)] if who_width > 8 else []
            lines.append(line + who)
        return lines
