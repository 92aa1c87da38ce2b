"""The records behind the numbers: the selected topic's leading and latest posts."""

from trendtop.core.model.snapshot import ShownPost
from trendtop.core.wording import numerals
from trendtop.tui.console import choices
from trendtop.tui.console.draw.lines import Line, cell, column_width
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.authorities import account_name, is_muted
from trendtop.tui.console.widgets.community import NOTHING_SELECTED
from trendtop.tui.console.widgets.pane import ListPane


def why_no_detail(view: View) -> str:
    if view.topic is None:
        return NOTHING_SELECTED
    if view.frame.status.mode == "saved":
        return "Saved snapshots hold no posts: replay the capture itself for this."
    if view.held:
        return "This was kept only for the topic selected at the time."
    return "Looking…" if view.topic.authors else "It has no posts in the window."


def as_of(view: View) -> Line:
    """Says so when the present stands in for a detail that was not kept."""
    detail, clock = view.detail, view.live.status.clock
    if detail is None or detail is view.frame.detail or clock is None:
        return []
    return [(f"as of now, {numerals.stamp(clock)}", "warn")]


class Posts(ListPane):
    TITLE = "Posts"

    def posts(self) -> list[ShownPost]:
        """Those that brought most people fill the upper half of the pane; the newest follow."""
        detail = self.view.detail
        if detail is None:
            return []
        leading = [post for post in detail.spread.posts if post.reach > 1]
        upper = max((self.size.height - 1) // 2, 1)
        ordered = {post.id: post for post in (*leading[:upper], *detail.latest, *detail.spread.posts)}
        return [post for post in ordered.values() if not is_muted(self.view, post.author_id, post.handle)]

    def _current(self) -> ShownPost | None:
        return next((post for post in self.posts() if post.id == self.cursor), None)

    def items(self) -> list[str]:
        return [post.id for post in self.posts()]

    def open(self) -> None:
        if post := self._current():
            self.console.show("post", post)

    def mute(self) -> None:
        if post := self._current():
            choices.mute_account(self.view, post.author_id, post.handle)

    def link(self) -> str:
        post = self._current()
        return post.link if post else ""

    def heading(self) -> Line:
        return as_of(self.view) or [("leading, then latest", "dim")]

    def _why_empty(self) -> str:
        if self.view.detail is None:
            return why_no_detail(self.view)
        return "None of its posts can be shown" + (" yet." if self.view.live.status.health else ".")

    def draw(self, width: int, height: int) -> list[Line]:
        posts = self.posts()
        if not posts:
            return self.explain(self._why_empty(), width)
        shown = [posts[index] for index in self.visible_rows(height)]
        names = [account_name(post.author_id, post.handle) for post in shown]
        name_width = max(column_width(names, width // 5), min(16, width // 4))
        now = self.view.frame.status.clock or 0.0
        lines = []
        for post, name in zip(shown, names, strict=True):
            time = post.time.timestamp()
            when = numerals.stamp(time, "%H:%M:%S" if abs(now - time) < 86_400 else "%b %d")
            reach = f"+{numerals.short(post.reach)}" if post.reach > 1 else ""
            lines.append(
                [
                    *cell(when, 8, "dim"),
                    *cell(name, name_width, "accent"),
                    *cell(reach, 6, "good", right=True),
                    (post.text, "text"),
                ]
            )
        return lines
