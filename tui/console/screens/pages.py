"""Lays out the main page, one topic in depth, and two rankings side by side."""

from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Grid, Horizontal, Vertical
from textual.screen import Screen

from trendtop.core.model.settings import Settings
from trendtop.core.wording import numerals
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.accounts import AuthoritiesPane, DriversPane, PostsPane
from trendtop.tui.console.widgets.community import CommunityPane
from trendtop.tui.console.widgets.detail import ClimbPane, PlacesPane, RelatedPane, VolumePane
from trendtop.tui.console.widgets.footer import KeyBar, KeyHint, TimelineBar
from trendtop.tui.console.widgets.found import SearchablePostsPane
from trendtop.tui.console.widgets.pane import ListPane, Pane
from trendtop.tui.console.widgets.reasons import ScorePane, TitleLine, TrailPane
from trendtop.tui.console.widgets.status import CaptionLine, HealthLine, LargestLine, StatusLine
from trendtop.tui.console.widgets.storyline import PhrasesPane
from trendtop.tui.console.widgets.topics import RankingPane, TopicsPane

MIN_WIDE_COLUMNS = 112
"""In a narrower terminal, the main page's panes are stacked."""
MIN_TALL_ROWS = 36
"""In a shorter terminal, a topic's page comes in two halves."""
MIN_ROWS_FOR_LARGEST = 30
"""In a shorter terminal, the line of largest and rising topics gives way to the storylines."""
MIN_ROOMY_COLUMNS, MIN_ROOMY_ROWS = 160, 48
"""In a terminal this large, the pages have extra panes."""

SUBPAGE_HINTS = [(5, "←/→", "time"), (3, "space", "pause"), (4, "q", "quit"), (7, "?", "help")]


class Page(Screen[None], inherit_bindings=False):
    """A page fills the terminal, with the status line above its panes and the timeline and keys below.

    Subclasses give `body` and `hints`, and set `lists`: the panes that take the cursor, in the order of Tab.
    """

    AUTO_FOCUS = ""
    BLANK = True  # The panes cover it.

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.lists: list[ListPane[Any]] = []
        self._health = HealthLine(view)

    @property
    def active(self) -> ListPane[Any]:
        """Return the pane that has the cursor."""
        return next((pane for pane in self.lists if pane.active), self.lists[0])

    def body(self) -> ComposeResult:
        """Yield the page's own panes."""
        raise NotImplementedError

    def hints(self) -> list[KeyHint]:
        """Return the keys for the key bar."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        """Lay out the page."""
        self.activate(self.active)
        self.fit_panes()
        yield from (StatusLine(self.view), self._health, *self.body())
        yield from (TimelineBar(self.view), KeyBar(self.view, self.hints))

    def fit_panes(self) -> None:
        """Show the panes that suit the terminal and the source."""
        width, height = self.app.size
        self.set_class(width < MIN_WIDE_COLUMNS, "-narrow")
        self.set_class(height < MIN_TALL_ROWS, "-short")
        self.set_class(width >= MIN_ROOMY_COLUMNS and height >= MIN_ROOMY_ROWS, "-roomy")
        self.set_class("location" not in self.view.frame.snapshot.window.coverage, "-unlocated")
        self._health.display = self.view.live.status.health is not None

    def activate(self, pane: object) -> None:
        """Give the cursor to a pane, if it is one of `lists`."""
        if pane in self.lists:
            for other in self.lists:
                other.active = other is pane

    def action_next_pane(self, direction: int) -> None:
        """Give the cursor to the next pane, or with -1 to the previous."""
        # The topic must not change under someone who has gone to read about it.
        self.view.choose(self.view.selected)
        self.activate(self.lists[(self.lists.index(self.active) + direction) % len(self.lists)])

    def redraw(self) -> None:
        """Bring every pane up to date with the view."""
        self.fit_panes()
        for pane in self.walk_children(Pane):
            pane.redraw()

    on_resize = on_screen_resume = redraw

    async def on_click(self, event: events.Click) -> None:
        """Give the cursor to the clicked pane, which has chosen its row, and open on a double click."""
        self.activate(pane := self.get_widget_at(*event.screen_offset)[0])
        if event.chain == 2 and pane is self.active and self.is_active:
            await self.app.run_action("open")
        self.redraw()

    @on(events.MouseScrollDown)
    @on(events.MouseScrollUp)
    def _move_with_wheel(self, event: events.MouseEvent) -> None:
        if isinstance(pane := self.get_widget_at(*event.screen_offset)[0], ListPane):
            self.activate(pane)
            pane.move(1 if isinstance(event, events.MouseScrollDown) else -1)
            self.redraw()


class MainPage(Page):
    """The main page shows what is trending, who cares, and whom to read."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._caption, self._largest = CaptionLine(view), LargestLine(view)
        self._places, self._phrases = PlacesPane(view), PhrasesPane(view)
        self._charts = Horizontal(VolumePane(view), self._places, self._phrases, id="charts")
        self._posts, self._volume = SearchablePostsPane(view), VolumePane(view, "-for-posts")
        self._top = Settings().top
        self.lists = [TopicsPane(view), AuthoritiesPane(view), self._posts]

    def body(self) -> ComposeResult:
        """Yield the topics, with the selected one's panes beside and below them."""
        beside = Vertical(CommunityPane(self.view), self.lists[1], self._charts, id="beside")
        yield from (self._caption, self._largest, Horizontal(self.lists[0], beside, id="upper"))
        yield from (self._posts, self._volume)

    def fit_panes(self) -> None:
        """Show the panes that suit, and ask for enough topics to fill theirs unless `--top` was given."""
        super().fit_panes()
        view = self.view
        if view.saved:  # Snapshots hold no posts.
            self.lists = self.lists[:2]
        self._posts.display, self._volume.display = not view.saved, view.saved
        self._caption.display = view.chapter is not None
        self._largest.display = self.app.size.height >= MIN_ROWS_FOR_LARGEST or not view.lists_storylines
        self.set_class(view.lists_storylines, "-storylines")
        self._phrases.display = view.lists_storylines and self.has_class("-unlocated")
        self._places.display = not self._phrases.display
        self._charts.display = self.has_class("-roomy") and not view.saved
        self.set_class(self.active is self._posts, "-reading")
        self.set_class(bool(view.search) and not (view.rows or view.saved), "-only-posts")
        top = max(self.lists[0].size.height - 2, self._top)
        if view.started and view.settings.top == self._top != top:
            self._top = top
            view.retune(top=top)

    def hints(self) -> list[KeyHint]:
        """Return the keys that suit the source and the view's state."""
        view, status = self.view, self.view.live.status
        resume = view.held is not None or status.state == "paused"
        return [
            (20, "q", "quit"),
            *[(19, "n", "now")] * bool(status.store and view.saved),
            (18, "space", "resume" if resume else "freeze" if status.mode == "live" else "pause"),
            *([] if status.speed is None else [(12, "+/-", "speed")]),
            (14, "←/→", "time"),
            (15, "[/]", "chapter") if status.chapters else (3, "[/]", "break-outs"),
            (17, "esc", "clear") if view.search or view.settings.group else (13, "/", "search"),
            *([(15, "u", "unfold"), (14, "r", "topics")] if view.lists_storylines else [(11, "r", "rank")]),
            (16, "enter", "detail"),
            (9, "w", "who cares"),
            (16 if view.search else 8, "P", "posts"),
            (21 if view.briefing.is_offered else 8, "b", "brief"),
            *(
                [(9, "R", numerals.counted(len(rings), "ring"))]
                if (rings := view.frame.snapshot.rings)
                else []
            ),
            (7, "c", "compare"),
            (6, "x", "numbers"),
            (2, "tab", "pane"),
            (2, "p", "pin"),
            (2, "m", "mute"),
            (1, "o", "tune"),
            (10, "e", "export"),
            *([(8, "a", f"messages ({len(view.messages)})")] if view.messages else []),
            (1, ":", "commands"),
            (19, "?", "help"),
        ]


class TopicPage(Page):
    """This page shows one topic in depth. A short terminal shows the half that has the cursor."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        drivers, related = DriversPane(view), RelatedPane(view)
        self.lists = [drivers, related]
        self._first_half = (VolumePane(view), drivers, CommunityPane(view), PlacesPane(view))
        self._second_half = (ClimbPane(view), ScorePane(view), related, TrailPane(view))

    def body(self) -> ComposeResult:
        """Yield the topic's title and a grid of its panes."""
        yield TitleLine(self.view)
        yield Grid(*self._first_half, PostsPane(self.view), *self._second_half)

    def fit_panes(self) -> None:
        """Show both halves, or in a short terminal one."""
        super().fit_panes()
        self.set_class(self.active in self._second_half, "-second-half")
        for half in (self._first_half, self._second_half):
            for pane in half:
                pane.display = self.active in half or not self.has_class("-short")

    def hints(self) -> list[KeyHint]:
        """Return the keys, with what Tab and Enter would open."""
        on_drivers = self.active is self.lists[0]
        other_half = "climb, score, related" if on_drivers else "volume, drivers, map"
        tab = (8, "tab", other_half if self.has_class("-short") else "pane")
        enter = (6, "enter", "their post" if on_drivers else "go to topic")
        return [(9, "esc", "back"), tab, enter, (2, "p", "pin"), (1, "e", "export"), *SUBPAGE_HINTS]


class ComparePage(Page):
    """This page shows the community and popularity rankings side by side, as in the paper's Table 4."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.lists = [RankingPane(view, by_community=True), RankingPane(view, by_community=False)]

    def body(self) -> ComposeResult:
        """Yield the two lists."""
        yield Horizontal(*self.lists)

    def hints(self) -> list[KeyHint]:
        """Return the keys."""
        return [(9, "esc", "back"), (6, "tab", "other list"), (7, "enter", "detail"), *SUBPAGE_HINTS]
