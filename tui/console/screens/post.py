"""One post, whole."""

from trendtop.core.model.snapshot import ShownPost
from trendtop.core.wording import numerals
from trendtop.tui.console import choices
from trendtop.tui.console.actions import copy_link
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.draw.lines import Line, paragraph
from trendtop.tui.console.screens.dialog import Reader
from trendtop.tui.console.widgets.authorities import account_name


class AccountReader(Reader):
    """Something by or about one account."""

    KEYS = "y copy link · m mute account · esc close"

    def __init__(self, account_id: str, handle: str, link: str) -> None:
        super().__init__()
        self._account, self._link = (account_id, handle), link

    def heading(self) -> Line:
        return [(account_name(*self._account), "strong")]

    def press(self, key: str) -> None:
        if key == "y":
            copy_link(self.console, self._link)
        elif key == "m":
            self.close()
            choices.mute_account(self.view, *self._account)
        else:
            super().press(key)


def post_lines(post: ShownPost, width: int) -> list[Line]:
    when = numerals.stamp(post.time.timestamp(), "%Y-%m-%d %H:%M:%S")
    reach: Line = [(f"  brought {post.reach:,} people", "good")] if post.reach > 1 else []
    return [[(when, "dim"), *reach], *paragraph(post.text, width, "text")]


class PostReader(AccountReader):
    TITLE = "Post"

    def __init__(self, post: ShownPost) -> None:
        super().__init__(post.author_id, post.handle, post.link)
        self._post = post

    def text(self, width: int) -> list[Line]:
        link = paragraph(self._post.link, width, "accent") if self._post.link else []
        return post_lines(self._post, width) + link


def show(app: ConsoleApp, post: ShownPost) -> None:
    PostReader(post).pop_up()
