"""The first screen: what is trending, who cares, and whom to read."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from trendtop.core.model.settings import Settings
from trendtop.tui.console.screens.page import Page
from trendtop.tui.console.widgets.authorities import Authorities
from trendtop.tui.console.widgets.community import CommunityPane
from trendtop.tui.console.widgets.course import Volume
from trendtop.tui.console.widgets.footer import Hint
from trendtop.tui.console.widgets.places import Places
from trendtop.tui.console.widgets.posts import Posts
from trendtop.tui.console.widgets.status import Caption, Headlines
from trendtop.tui.console.widgets.topics import Topics

DEFAULT_TOP = Settings().top


class MainPage(Page):
    def __init__(self) -> None:
        self._caption = Caption()
        self._charts = Horizontal(Volume(), Places(), id="charts")
        self._posts, self._volume = Posts(), Volume("-for-posts")
        self._top = DEFAULT_TOP
        super().__init__(Topics(), Authorities(), self._posts)

    def body(self) -> ComposeResult:
        beside = Vertical(CommunityPane(), self.lists[1], self._charts, id="beside")
        yield self._caption
        yield Headlines()
        yield Horizontal(self.lists[0], beside, id="upper")
        yield self._posts
        yield self._volume

    def fit_panes(self) -> None:
        super().fit_panes()
        view = self.view
        saved = view.live.status.mode == "saved"
        if saved:  # Snapshots hold no posts.
            self.lists = self.lists[:2]
        self._posts.display, self._volume.display = not saved, saved
        self._caption.display = view.chapter is not None
        self._charts.display = self.has_class("-roomy") and not saved
        self.set_class(self.active is self._posts, "-reading")
        # A tall pane asks for enough topics to fill it, unless the user has said how many.
        top = max(self.lists[0].size.height - 2, self._top)
        if view.started and view.settings.top == self._top != top:
            self._top = top
            view.retune(top=top)

    def hints(self) -> Sequence[Hint]:
        view = self.view
        status = view.live.status
        resume = view.held is not None or status.state == "paused"
        narrowed = view.search or view.settings.group
        return [
            (20, "q", "quit"),
            (18, "space", "resume" if resume else "freeze" if status.mode == "live" else "pause"),
            *([] if status.speed is None else [(12, "+/-", "speed")]),
            (14, "←/→", "time"),
            (15, "[/]", "chapter") if status.chapters else (3, "[/]", "break-outs"),
            (17, "esc", "clear") if narrowed else (13, "/", "search"),
            (11, "r", "rank"),
            (16, "enter", "detail"),
            (9, "w", "who cares"),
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
