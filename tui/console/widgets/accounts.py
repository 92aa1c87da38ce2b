"""Draws the selected topic's accounts: its authorities, those who brought its people, and its posts."""

from trendtop.core.model.posts import FoundPost
from trendtop.core.model.snapshot import Authority, Driver, ShownPost
from trendtop.core.wording import numerals
from trendtop.tui.console.draw.charts import bar, share_row
from trendtop.tui.console.draw.lines import Line, cell, column_width, joined, paragraph, squeezed, width_of
from trendtop.tui.console.view import name_of
from trendtop.tui.console.widgets.pane import NOTHING_SELECTED, ListPane

MIN_NOTE_COLUMNS = 46
"""A narrower pane would cut even the commonest note short in its bottom edge."""


def _reason(authority: Authority, width: int) -> Line:
    """Give the whole reason if it fits, and else its main figures, which read better than a cut sentence."""
    reposters, mentioners = (int(authority.metrics.get(name, 0)) for name in ("RT3", "M4"))
    whole = [(authority.reason, "dim")]
    figures = [
        (1, [(numerals.counted(reposters, "reposter"), "dim")] if reposters else []),
        (0, [(f"mentioned by {mentioners:,}", "dim")] if mentioners else []),
    ]
    return whole if len(authority.reason) <= width else squeezed(figures, width, ", ") or whole


class AuthoritiesPane(ListPane[Authority]):
    """This pane lists whom to read on the selected topic, and why."""

    TITLE = "Authorities"
    SUBTITLE = "whom to read"

    _unshown_note: Line

    def items(self) -> dict[str, Authority]:
        """Return the authorities that are not muted, by account id."""
        topic = self.view.topic
        return self.view.unmuted(topic.authorities if topic else [])

    def why_empty(self) -> str:
        """Give the analysis's note, or say that the search is still on."""
        if (topic := self.view.topic) is None:
            return NOTHING_SELECTED
        settled = self.view.detail or self.view.frame.complete
        return topic.authority_note or ("None found." if settled else "Looking…")

    def footing(self) -> Line:
        """Give the analysis's note, if there was no room for it under the list."""
        return self._unshown_note if self.size.width >= MIN_NOTE_COLUMNS else []

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the list, with the analysis's note at the bottom if there is room."""
        lines, topic = super().draw(width, height), self.view.topic
        note = topic.authority_note if topic and self.items() else ""
        spare = height - len(lines) - len(paragraph(note, width))
        self._unshown_note = [(note, "dim")] if spare < 0 and note else []
        return lines if spare < 0 else lines + [[]] * spare + paragraph(note, width)

    def draw_rows(self, items: list[Authority], width: int) -> list[Line]:
        """Draw each authority's name, its score against the best, and its caution and reason."""
        listed = self.items().values()
        name_width = column_width(map(name_of, listed), min(max(width // 3, 16), 28))
        bar_width = 0 if width < 44 else 6 if width < 70 else 12
        best = max(authority.score for authority in listed) or 1
        lines = []
        for authority in items:
            caution: Line = [(authority.caution, "warn")] if authority.caution else []
            line = cell(name_of(authority), name_width, "warn" if caution else "strong")
            line += bar(authority.score / best, bar_width, "accent")
            line += cell(f"{authority.score:.2f}", 4 * self.view.numbers)
            lines.append(line + joined([caution, _reason(authority, width - width_of(line))], " · "))
        return lines


class DriversPane(ListPane[Driver]):
    """This pane lists the accounts whose posts brought the selected topic its people."""

    TITLE = "Drivers"
    SUBTITLE = "who brought its people"
    SHOWS_DETAIL = True

    def items(self) -> dict[str, Driver]:
        """Return the drivers that are not muted, by account id."""
        return self.view.unmuted(self.view.detail.spread.drivers if self.view.detail else [])

    def why_empty(self) -> str:
        """Say that nobody was reposted, or why that is not known."""
        return self.why_no_detail() or "Nobody was reposted: its people came by themselves."

    def footing(self) -> Line:
        """Count the original posts, and warn if one of them is nearly the whole topic."""
        if (detail := self.view.detail) is None:
            return []
        originals: Line = [(numerals.counted(detail.spread.originals, "original post"), "dim")]
        return [("one post", "bad"), (" · ", "faint"), *originals] if detail.spread.one_post else originals

    def draw_rows(self, items: list[Driver], width: int) -> list[Line]:
        """Draw each driver's share of the topic's people."""
        name_width = column_width(map(name_of, self.items().values()), width // 2)
        return [share_row(name_of(one), name_width, one.authors, one.share, width) for one in items]


class PostsPane(ListPane[ShownPost]):
    """This pane lists the selected topic's posts."""

    TITLE = "Posts"
    SUBTITLE = "leading, then latest"
    SHOWS_DETAIL = True

    def items(self) -> dict[str, ShownPost]:
        """Return the posts: those that brought most people for half of the pane, then the newest."""
        if (detail := self.view.detail) is None:
            return {}
        leading = [post for post in detail.spread.posts if post.reach > 1]
        half = max((self.size.height - 1) // 2, 1)
        return self.view.unmuted([*leading[:half], *detail.latest, *detail.spread.posts])

    def why_empty(self) -> str:
        """Say that no post can be shown, or why the detail is missing."""
        yet = " yet" if self.view.live.status.health else ""
        return self.why_no_detail() or f"None of its posts can be shown{yet}."

    def draw_rows(self, items: list[ShownPost], width: int) -> list[Line]:
        """Draw each post's time, author, reach and text."""
        name_width = max(column_width(map(name_of, items), width // 5), min(16, width // 4))
        lines = []
        for post in items:
            time = post.time.timestamp()
            when = numerals.stamp(time, "%H:%M:%S" if abs(self.view.clock - time) < 86_400 else "%b %d")
            line = cell(when, 8, "dim") + cell(name_of(post), name_width, "accent")
            reach = f"+{numerals.short(post.reach)}" if post.reach > 1 else ""
            if isinstance(post, FoundPost) and post.reposts:
                reach = f"{numerals.short(post.reposts)}×"
            line += cell(reach, 6, "good", right=True)
            lines.append([*line, (post.text, "text")])
        return lines
