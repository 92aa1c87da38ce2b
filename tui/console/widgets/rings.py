"""Draws the list of rings, and the evidence, timeline, accounts and texts of the chosen one."""

from trendtop.core.model.rings import RingDetail, RingMember
from trendtop.core.model.snapshot import Ring, ShownPost
from trendtop.core.wording import numerals
from trendtop.core.wording.rings import CAUTION, NO_RINGS, member_cells, unnamed_in_words
from trendtop.tui.console.draw.charts import sparkline
from trendtop.tui.console.draw.lines import (
    Line,
    cell,
    clipped,
    column_width,
    paragraph,
    squeezed,
    width_of,
)
from trendtop.tui.console.view import name_of
from trendtop.tui.console.widgets.detail import VolumePane
from trendtop.tui.console.widgets.pane import NO_SAVED_POSTS, ListPane, Pane

TREND_CELLS = 12


class RingsPane(ListPane[Ring]):
    """This pane lists the rings, largest first."""

    TITLE = "Rings"
    SUBTITLE = "accounts that act together"
    HEADER_ROWS = 1
    ALWAYS_SHOWS_CURSOR = True

    def items(self) -> dict[str, Ring]:
        """Return the rings by id, without the muted ones, which older frames still have."""
        return {
            ring.id: ring for ring in self.view.frame.snapshot.rings if ring.id not in self.view.settings.mute
        }

    @property
    def detail(self) -> RingDetail | None:
        """Return the chosen ring's detail. Only the present has one."""
        detail = self.view.live.ring
        return detail if detail and detail.ring.id == self.cursor else None

    def why_no_detail(self) -> str:
        """Say why the chosen ring's accounts and texts are missing, or return "" if there is none to say."""
        if self.detail or not self.cursor:
            return ""
        if self.view.saved:
            return NO_SAVED_POSTS
        return "Looking…" if self.current in self.view.live.snapshot.rings else "Known only for the present."

    def why_empty(self) -> str:
        """Say that there are none, and what would be one."""
        return f"{NO_RINGS} A ring is five or more that keep posting or reposting the same things."

    def footing(self) -> Line:
        """Warn against reading too much into a ring."""
        return [(CAUTION, "dim")] if self.items() else []

    def draw_rows(self, items: list[Ring], width: int) -> list[Line]:
        """Draw each ring's id, size, span, trend and topics."""

        def figures(name: str, accounts: str, posts: str, span: str, role: str) -> Line:
            line = (
                cell(name, 9, "dim") + cell(accounts, 8, role, right=True) + cell(posts, 6, role, right=True)
            )
            return line + cell(span, 5, "dim", right=True)

        heading = figures("ring", "accounts", "posts", "span", "dim") + cell("trend", TREND_CELLS, "dim")
        lines = [[*heading, ("topics", "dim")]]
        for ring in items:
            span = numerals.length((ring.end - ring.start).total_seconds())
            line = figures(ring.id, numerals.short(ring.accounts), numerals.short(ring.posts), span, "strong")
            line += sparkline(ring.trend, TREND_CELLS, "chart")
            topics: list[tuple[int, Line]] = [(0, [(topic, "text")]) for topic in ring.topics]
            lines.append(line + squeezed(topics, width - width_of(line), ", "))
        return lines


class EvidencePane(Pane):
    """This pane says what the chosen ring's accounts did, and whom they amplify."""

    TITLE = "Evidence"

    def __init__(self, rings: RingsPane) -> None:
        super().__init__(rings.view)
        self._rings = rings

    def heading(self) -> Line:
        """Give the times of the ring's first and last posts."""
        ring = self._rings.current
        return [(numerals.period(ring.start, ring.end), "dim")] if ring else []

    def footing(self) -> Line:
        """Name the accounts that it reposts, besides the one in its evidence."""
        others = self.view.unmuted(ring.amplified[1:]).values() if (ring := self._rings.current) else ()
        names = ", ".join(f"{name_of(each)} ({each.authors:,})" for each in others)
        return [("also amplifies ", "dim"), (names, "text")] if names else []

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw a sentence for each kind of evidence. Where they do not fit, each is cut to one line."""
        sentences = ring.evidence if (ring := self._rings.current) else []
        wrapped = [paragraph(sentence, width, "warn") for sentence in sentences]
        if sum(map(len, wrapped)) > height:
            wrapped = [clipped(lines, 1) for lines in wrapped]
        return [line for lines in wrapped for line in lines]


class RingVolumePane(VolumePane):
    """This pane charts the chosen ring's posts over time."""

    TITLE = "Timeline"

    def __init__(self, rings: RingsPane) -> None:
        super().__init__(rings.view)
        self._rings = rings

    def _series(self) -> tuple[list[int], float, float] | None:
        ring, detail, window = self._rings.current, self._rings.detail, self.view.frame.snapshot.window
        if ring and detail and not self.view.held:
            return self._coarsened(detail.volume), ring.start.timestamp(), ring.end.timestamp()
        if ring and ring.trend and window.start and window.end:
            return ring.trend, window.start.timestamp(), window.end.timestamp()
        return None

    def why_no_detail(self) -> str:
        """Say nothing, since the list says why it is empty."""
        return ""


class MembersPane(ListPane[RingMember]):
    """This pane lists the chosen ring's accounts, the busiest first."""

    TITLE = "Accounts"
    HEADER_ROWS = 1

    def __init__(self, rings: RingsPane) -> None:
        super().__init__(rings.view)
        self._rings = rings

    def items(self) -> dict[str, RingMember]:
        """Return the accounts that are not muted, by id."""
        return self.view.unmuted(detail.members if (detail := self._rings.detail) else [])

    def why_empty(self) -> str:
        """Say why none is named."""
        waiting = "None can be named" + " yet" * bool(self.view.live.status.health) + "."
        return waiting if self._rings.detail else self._rings.why_no_detail()

    def footing(self) -> Line:
        """Count those that are left out."""
        if (detail := self._rings.detail) is None:
            return []
        more = detail.ring.accounts - detail.unnamed - len(detail.members)
        notes = [f"{more:,} more: e exports all" * (more > 0), unnamed_in_words(detail.unnamed)]
        return [(text, "dim")] if (text := " · ".join(filter(None, notes))) else []

    def draw_rows(self, items: list[RingMember], width: int) -> list[Line]:
        """Draw each account's name and posts and, as far as they are known and fit, its followers and age."""
        rows = [("", "posts", "followers", "made"), *map(member_cells, items)]
        known = [any(row[column] for row in rows[1:]) for column in range(4)]
        followers, made = 9 * (known[2] and width >= 44), 10 * known[3]
        name = column_width((row[0] for row in rows), width - 6 - followers - made - 2)
        return [
            cell(row[0], name, "accent")
            + cell(row[1], 5, "text" if index else "dim", right=True)
            + cell(row[2], followers, "dim", right=True)
            + cell(row[3], made, "dim")
            for index, row in enumerate(rows)
        ]


class RingTextsPane(ListPane[ShownPost]):
    """This pane lists what the most of the chosen ring's accounts posted or reposted."""

    TITLE = "Texts"
    SUBTITLE = "by their number of accounts"

    def __init__(self, rings: RingsPane) -> None:
        super().__init__(rings.view)
        self._rings = rings

    def items(self) -> dict[str, ShownPost]:
        """Return a post for each text, without those of muted accounts."""
        return self.view.unmuted(detail.texts if (detail := self._rings.detail) else [])

    def why_empty(self) -> str:
        """Say why none is shown."""
        return "None of its posts can be shown." if self._rings.detail else self._rings.why_no_detail()

    def draw_rows(self, items: list[ShownPost], width: int) -> list[Line]:
        """Draw each text after its number of accounts."""
        return [
            [*cell(numerals.short(post.reach), 5, "warn", right=True), (post.text, "text")] for post in items
        ]
