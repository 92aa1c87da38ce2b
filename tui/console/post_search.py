"""Keeps a console's search of the window's posts: what it has asked the analysis, and the latest answer."""

import time
from math import inf

from msgspec.structs import replace

from trendtop.core.common.text import key_of
from trendtop.core.history.removals import Removals
from trendtop.core.model.messages import Ask, Frame, Session
from trendtop.core.model.posts import FindPosts, FoundPost, PostPage

REFRESH_SECONDS = 5.0
"""While the stream moves, a page on show is asked for again this often. So is one that was never answered."""


class PostSearch:
    """Asks for the page that is on show. The analysis answers only the latest of the questions that wait."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._page: PostPage | None = None
        self._clock = self._answered_clock = 0.0
        self._asked: FindPosts | None = None
        self._asked_at, self._is_live = -inf, False
        self.keys: set[int] = set()
        """Those of the posts on the page and of their authors, as in `Removed`."""

    def accept(self, frame: Frame) -> Frame:
        """Take the answer out of a frame, if it has one, so that it is never kept."""
        # On a live stream, look-ups clear more posts for showing even while the clock stands.
        self._clock, self._is_live = frame.status.clock or 0.0, frame.status.mode == "live"
        if frame.removed.unknown:
            self._page = self._asked = None
        if not frame.answers:
            return frame
        self._page, self._answered_clock = frame.answers[-1], self._clock
        self.keys = {key_of(name) for post in self._page.posts for name in (post.id, post.author_id)}
        return replace(frame, answers=[])

    def page(self, request: FindPosts) -> PostPage | None:
        """Return the answer to a request, or None until it comes. Calling this asks, and keeps it fresh."""
        answered = self._page is not None and self._page.request == request
        is_due = time.monotonic() >= self._asked_at + REFRESH_SECONDS
        is_stale = is_due and (self._is_live or self._clock != self._answered_clock or not answered)
        if is_stale or request != self._asked:
            self._session.send(Ask(request))
            self._asked, self._asked_at = request, time.monotonic()
        return self._page if answered else None

    def remaining(self, page: PostPage, removals: Removals) -> list[FoundPost]:
        """Return a page's posts, less those that have gone since it came."""
        if not len(removals):
            return page.posts
        return [post for post in page.posts if not removals.covers(post, self._answered_clock)]

    def expire(self) -> None:
        """Have the page asked for again at once, as after a change of mutes."""
        self._asked = None
