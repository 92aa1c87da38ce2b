"""Lays out the page that goes through a search's posts, or a row's, and the prompts that it opens."""

from collections.abc import Callable
from typing import Any, ClassVar, get_args

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.posts import FindPosts, PostOrder
from trendtop.core.model.query import parse_query
from trendtop.core.model.tracks import parse_track, track_for, tracks_of
from trendtop.core.wording.attributes import value_name
from trendtop.tui.console.choices import next_after
from trendtop.tui.console.screens.dialog import Bindings, Prompt
from trendtop.tui.console.screens.pages import Page
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.footer import KeyHint
from trendtop.tui.console.widgets.found import FoundPostsPane, WholePostPane, page_for

SENTIMENTS = ("", "negative", "positive", "neutral")
_ORDERS = {"newest": "newest first", "oldest": "oldest first", "reposts": "most reposted first"}


class PostsPage(Page):
    """This page lists the window's posts that match a query, within one storyline or topic or in all."""

    BINDINGS: ClassVar[Bindings] = [
        Binding("/", "ask_query"),
        Binding("s", "next_sentiment"),
        Binding("i", "next_language"),
        Binding("o", "next_order"),
        Binding("t", "ask_track"),
        Binding("]", "turn(1)"),
        Binding("[", "turn(-1)"),
        Binding("P", "widen"),
    ]

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._found = FoundPostsPane(view, self._moved)
        self.lists, self._enters_at_end = [self._found], False
        self.begin("")

    def begin(self, query: str, within: str | None = None, name: str = "") -> None:
        """Start a search with no filters. `within` is the key of the storyline or topic called `name`."""
        self._query, self._place, self._sentiment, self._language = query, name, "", ""
        self._languages: list[str] = []
        self._request = FindPosts(within=within)
        self._restart()

    def body(self) -> ComposeResult:
        """Yield the list, and the post under its cursor."""
        yield from (self._found, WholePostPane(self.view, self._found))

    def fit_panes(self) -> None:
        """Give the list the answer, if it has come. It keeps the last one while that is refreshed."""
        super().fit_panes()
        found, page = self._found, page_for(self._request, self.view)
        if self.view.live.removed.unknown:
            found.page = None
        if page and page.request.offset >= page.total > 0:  # The window has slid past this page.
            self._restart()
        elif page:
            found.page = page
            if not self._language:
                self._languages = page.languages
            if self._enters_at_end:
                self._enters_at_end = False
                found.move_to_end()
        language = self._language and value_name("language", (self._language,))
        where = f"in {self._place}" if self._request.within else "" if self._query else "in the window"
        matching = self._query and f"matching {self._query}"
        parts = f"{matching} {where}".strip(), self._sentiment, language, _ORDERS[self._request.order]
        found.subject = " · ".join(filter(None, parts))

    def hints(self) -> list[KeyHint]:
        """Return the keys."""
        page = self._found.page
        return [
            (12, "esc", "back"),
            (11, "/", "search"),
            (9, "s", "sentiment"),
            (8, "i", "language"),
            (6, "o", "order"),
            (10, "t", "untrack" if self._tracked_as else "track"),
            *([(7, "[/]", "page")] if page and page.total > page.request.limit else []),
            *([(4, "P", "whole window")] if self._request.within else []),
            (3, "y", "link"),
            (2, "m", "mute"),
            (1, "q", "quit"),
            (5, "?", "help"),
        ]

    def action_ask_query(self) -> None:
        """Ask for the query."""

        def search(text: str) -> None:
            parse_query(text)
            self._query = text
            self._restart()

        self.app.push_screen(QueryPrompt(self.view, self._query, search))

    def action_next_sentiment(self) -> None:
        """Show only the posts of the next sentiment, or all."""
        self._sentiment = next_after(self._sentiment, SENTIMENTS)
        self._restart()

    def action_next_language(self) -> None:
        """Show only the posts in the next of their commonest languages, or all."""
        if not self._languages:
            raise TrendtopError("None of these posts has a language")
        self._language = next_after(self._language, ["", *self._languages])
        self._restart()

    def action_next_order(self) -> None:
        """List the posts in the next order."""
        self._restart(order=next_after(self._request.order, get_args(PostOrder)))

    def action_widen(self) -> None:
        """Search the whole window, and not one storyline or topic."""
        self._restart(within=None)

    def action_turn(self, pages: int) -> None:
        """Go to the next page, or with -1 to the previous."""
        page, offset = self._found.page, self._request.offset + pages * self._request.limit
        if page and 0 <= offset < page.total:
            self._request = replace(self._request, offset=offset, before=page.before)
            self._found.page = None

    def action_ask_track(self) -> None:
        """Ask to make the query a topic or, if it is one, stop tracking it."""
        view, query = self.view, self._request.query
        if text := self._tracked_as:
            view.retune(track=tuple(each for each in view.settings.track if each != text))
            view.say(f"No longer tracking {parse_track(text).name}")
        else:
            self.app.push_screen(TrackPrompt(view, query and track_for(query), self._track))

    def _track(self, text: str) -> None:
        for name, _ in tracks_of([text]).values():
            self.view.retune(track=tuple(dict.fromkeys([*self.view.settings.track, text])))
            self.view.say(
                f"Tracking {name}: it is now always listed, with the posts already in the window", "good"
            )

    @property
    def _tracked_as(self) -> str:
        """Return the value of `Settings.track` that has this page's query, if there is one."""
        page = self._found.page
        if page is None or (page.problem and not page.total) or not page.request.query:
            return ""
        query, texts = parse_query(page.request.query), filter(str.strip, self.view.settings.track)
        return next((text for text in texts if parse_track(text).query == query), "")

    def _restart(self, **changes: Any) -> None:
        values = {"sentiment": self._sentiment, "language": self._language}
        filters = [
            f'{name}:"{value}"' if " " in value else f"{name}:{value}"
            for name, value in values.items()
            if value
        ]
        query = " ".join([self._query, *filters]).strip()
        self._request = replace(self._request, query=query, offset=0, before=None, **changes)
        self._found.page, self._enters_at_end = None, False
        self._found.point_at("")

    def _moved(self, past_end: int) -> None:
        """Hold the list still for someone who is reading down it, and turn the page at either end."""
        if (page := self._found.page) and self._request.before is None:
            self._request = replace(self._request, before=page.before)
        if past_end:
            self.action_turn(past_end)
            self._enters_at_end = past_end < 0 and self._found.page is None


class QueryPrompt(Prompt):
    """This prompt asks for a query, and gives it to `use`. It stays open if that raises an error."""

    LABEL = "posts with"
    HINT = '"a phrase" OR -word delay* @name #tag language:pt'

    def __init__(self, view: View, text: str, use: Callable[[str], None]) -> None:
        super().__init__(view, text)
        self._use = use

    async def action_accept(self) -> None:
        """Use the text, and close."""
        self._use(self.field.value.strip())
        self.dismiss()


class TrackPrompt(QueryPrompt):
    """This prompt asks for a query to track."""

    LABEL = "track"
    HINT = "NAME=QUERY names it · enter track · esc cancel"
