"""Draws the main list, of storylines or topics, and the two rankings that are compared."""

from itertools import pairwise

from trendtop.core.history.ranks import Row
from trendtop.core.model.snapshot import TopicSummary
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import value_name
from trendtop.tui.console.draw.lines import GAP, Line, cell, joined
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.pane import ListPane
from trendtop.tui.console.widgets.rows import (
    NUMBERS_WIDTH,
    RowLayout,
    community_in_brief,
    lines_under,
    topic_line,
)

MAX_TAG_CHARACTERS = 24
"""A longer name is a link's title rather than a tag."""
MIN_ROWS_FOR_TWO_LINES, MIN_ROWS_FOR_SPACING = 16, 22
"""In a list this tall, a headline may take two lines; and a blank line parts the storylines."""
COMPARED_TOPICS = 10

_RANKING_NAMES = {"paper": "the paper's score", "rising": "rise"}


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
        posts = "" if view.saved else " P goes through its posts."
        return f"No topic matches “{view.search}”.{posts} Esc clears the search."
    if frame.settings.group and window.candidates:
        return "No topic stands out in this group. Esc shows everyone again."
    opening = "No topic has" if state == "ended" else "Warming up: no topic has yet"
    people = numerals.people(window.min_authors)
    posts = numerals.counted(window.posts, "post")
    return f"{opening} {people} among the window's {posts}. Press o to ask for fewer."


class TopicsPane(ListPane[Row]):
    """This pane lists what is trending. Its cursor is the view's selection."""

    TITLE = "Topics"
    ALWAYS_SHOWS_CURSOR = True

    _has_titles = False
    _layout: RowLayout
    _joined_to_next: set[str]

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
        if view.lists_storylines:
            return joined([*filters, [] if any(filters) else [("by storyline", "dim")]], " · ")
        unsaid = view.saved or (rank == "community" and any(filters))
        return joined([*filters, [] if unsaid else [(f"by {_RANKING_NAMES.get(rank, rank)}", "dim")]], " · ")

    def footing(self) -> Line:
        """Count the mutes, and the candidate topics if some are not listed."""
        muted = len(self.view.settings.mute) + len(self.view.settings.mute_accounts)
        listed, candidates = len(self.view.rows), self.view.frame.snapshot.window.candidates
        unlisted = [(f"{listed} of {candidates:,}", "dim")] if candidates > listed else []
        if self.view.lists_storylines:
            topics = numerals.counted(candidates, "topic")
            unlisted = [("r", "accent"), (f" lists {topics}", "dim")] if candidates else []
        return joined([[(f"{muted} muted", "dim")] if muted else [], unlisted], " · ")

    def _fitted(self, width: int, height: int) -> RowLayout:
        """Size the columns by the pane rather than the rows, so that they hold still."""
        rank = max([2, *(len(str(row.rank)) for row in self.view.rows if not row.within)])
        if self.view.lists_storylines:
            trend = 8 if width < 90 else 12 if width < 105 else 16
            who = min(width // 4, 32)
            return RowLayout(
                rank,
                max(width - rank - 14 - trend - who, 8),
                trend,
                who,
                headline_lines=2 if height >= MIN_ROWS_FOR_TWO_LINES else 1,
                spaced=height >= MIN_ROWS_FOR_SPACING,
            )
        numbers = NUMBERS_WIDTH * self.view.numbers
        room = width - numbers
        name = min(max(width // 4 + 2, 14), 24)
        # Shared links go by their titles. Once a source has shown many such, the column stays wide.
        titles = sum(len(row.topic.topic) > MAX_TAG_CHARACTERS for row in self.view.rows)
        self._has_titles |= titles >= 3
        if self._has_titles:
            name = max(name, room * 2 // 5)
        trend = 0 if room < 58 else 8 if room < 80 else 12 if room < 100 else 20
        return RowLayout(rank, name, trend, room - rank - name - 13 - (trend and trend + 1), numbers)

    def column_labels(self) -> list[tuple[int, str]]:
        """Label the columns that the width leaves."""
        if not self.view.rows:
            return []
        width = self.size.width - 4
        widths = self._layout
        people, last = widths.rank + 5 + widths.name, width - widths.who
        numbers = [(last - 21, "score"), (last - 13, "rp"), (last - 9, "icf"), (last - 2, "ε")]
        return [
            (people + 1, "in it")
            if self.view.frame.settings.group and not self.view.lists_storylines
            else (people, "people"),
            *([(people + 8, "trend")] if widths.trend else []),
            *(numbers if widths.numbers else []),
            (last, "who"),
        ]

    def draw_item(self, item: Row, width: int, height: int) -> list[Line]:
        """Draw a topic's line, or a storyline's with its headline."""
        view, layout = self.view, self._layout
        lines = [topic_line(item, view, layout), *lines_under(item, view, layout, width)]
        return [*lines, []] if layout.spaced and item.topic.key not in self._joined_to_next else lines

    def draw(self, width: int, height: int) -> list[Line]:
        """Size the columns, and draw the rows in sight."""
        rows = self.view.rows
        self._layout = self._fitted(width, height)
        self._joined_to_next = {row.topic.key for row, after in pairwise(rows) if after.within}
        return super().draw(width, height)


class RankingPane(ListPane[TopicSummary]):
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

    def items(self) -> dict[str, TopicSummary]:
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

    def draw_rows(self, items: list[TopicSummary], width: int) -> list[Line]:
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
            who = [GAP, *community_in_brief(topic.community or {}, who_width)] if who_width > 8 else []
            lines.append(line + who)
        return lines
