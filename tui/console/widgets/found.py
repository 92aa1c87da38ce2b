"""Draws the posts that a search has found."""

from collections.abc import Callable

from msgspec.structs import replace

from trendtop.core.model.posts import FindPosts, FoundPost, PostPage
from trendtop.core.model.snapshot import ShownPost
from trendtop.core.wording import numerals
from trendtop.tui.console.draw.lines import Line, clipped, joined, paragraph
from trendtop.tui.console.view import View, name_of
from trendtop.tui.console.widgets.accounts import PostsPane
from trendtop.tui.console.widgets.pane import ListPane, Pane

PREVIEW_POSTS = 60


def page_for(request: FindPosts, view: View) -> PostPage | None:
    """Return the answer to a request once it has come, without the storylines that are muted for this run."""
    return view.posts.page(replace(request, mute=tuple(sorted(view.storylines.muted_topics()))))


def _count(page: PostPage) -> str:
    reposts = f", {numerals.counted(page.reposts, 'repost')}" if page.reposts else ""
    return numerals.counted(page.total, "post") + reposts


def _items(page: PostPage, view: View) -> dict[str, ShownPost]:
    return view.unmuted(view.posts.remaining(page, view.history.removals))


def _why_none(page: PostPage | None, view: View) -> str:
    if page is None:
        return "Looking…"
    if page.total and view.live.status.health:
        return "These appear once their authors have been looked up."
    return page.problem or "No post in the window matches."


class SearchablePostsPane(PostsPane):
    """This pane lists the selected topic's posts or, while there is a search, the latest that match it."""

    @property
    def _page(self) -> PostPage | None:
        view = self.view
        searching = view.search and not view.saved
        return page_for(FindPosts(view.search, limit=PREVIEW_POSTS), view) if searching else None

    def items(self) -> dict[str, ShownPost]:
        """Return the matches, or else the topic's posts."""
        page = self._page
        return _items(page, self.view) if page else super().items()

    def heading(self) -> Line:
        """Say how many posts match."""
        if (page := self._page) is None:
            return super().heading()
        return [] if page.problem else [(f"matching {page.request.query}: ", "dim"), (_count(page), "strong")]

    def why_empty(self) -> str:
        """Say what is wrong with the query, or that nothing matches."""
        is_search = self._page or (self.view.search and not self.view.rows)
        return _why_none(self._page, self.view) if is_search else super().why_empty()


class FoundPostsPane(PostsPane):
    """This pane lists one page of a search. `turn` is called with 1 or -1 when the cursor leaves an end."""

    SHOWS_DETAIL = False

    def __init__(self, view: View, turn: Callable[[int], None]) -> None:
        super().__init__(view)
        self.page: PostPage | None = None
        self.subject = ""
        """What is searched for, and where, in words."""
        self._turn = turn

    def items(self) -> dict[str, ShownPost]:
        """Return the page's posts."""
        return _items(self.page, self.view) if self.page else {}

    def heading(self) -> Line:
        """Say what is listed."""
        return [(self.subject, "strong")]

    def corner(self) -> Line:
        """Say how many posts match."""
        return [(_count(self.page), "text")] if self.page and self.page.total else []

    def footing(self) -> Line:
        """Say which of them are on this page."""
        if not (self.page and self.page.total > self.page.request.limit):
            return []
        request, total = self.page.request, self.page.total
        return [
            (f"{request.offset + 1:,} to {min(request.offset + request.limit, total):,} of {total:,}", "dim")
        ]

    def why_empty(self) -> str:
        """Say what is wrong with the query, or that nothing matches."""
        return _why_none(self.page, self.view)

    def move_to_end(self) -> None:
        """Put the cursor on the page's last post."""
        super().move(len(self.items()))

    def move(self, rows: int) -> None:
        """Move the cursor, or turn the page if it is already at that end."""
        before = self.cursor
        super().move(rows)
        self._turn(0 if self.cursor != before or not self.page else 1 if rows > 0 else -1)


class WholePostPane(Pane):
    """This pane shows all of the post under a list's cursor."""

    TITLE = "Post"

    def __init__(self, view: View, source: ListPane[ShownPost]) -> None:
        super().__init__(view)
        self._source = source

    def heading(self) -> Line:
        """Name the post's author."""
        return [(name_of(post), "accent")] if (post := self._source.current) else []

    def corner(self) -> Line:
        """Give the post's time and its reposts."""
        if not isinstance(post := self._source.current, FoundPost):
            return []
        reposts: Line = [(numerals.counted(post.reposts, "repost"), "good")] if post.reposts else []
        return joined([reposts, [(numerals.stamp(post.time.timestamp(), "%Y-%m-%d %H:%M:%S"), "dim")]])

    def footing(self) -> Line:
        """Give the post's link."""
        return [(post.link, "dim")] if (post := self._source.current) and post.link else []

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the text, and the title of the link that it shares."""
        if not isinstance(post := self._source.current, FoundPost):
            return []
        return clipped([*paragraph(post.text, width, "text"), *paragraph(post.link_title, width)], height)
