"""Holds the actions that move the cursor and open pages and dialogs."""

from functools import partial
from typing import TypeAlias

from msgspec.structs import asdict
from textual.app import App

from trendtop.core.common.errors import TrendtopError
from trendtop.core.history.ranks import Row
from trendtop.core.history.storylines import is_storyline
from trendtop.core.model.attributes import INTEREST
from trendtop.core.model.brief import BriefEntry
from trendtop.core.model.events import ValuePath
from trendtop.core.model.rings import RingMember
from trendtop.core.model.snapshot import (
    Authority,
    Driver,
    HeadlinePost,
    InterestGroup,
    ShownPost,
    TopicSummary,
)
from trendtop.core.wording.briefs import BriefRow
from trendtop.tui.console import choices
from trendtop.tui.console.screens import pickers, prompts, readers
from trendtop.tui.console.screens.dialog import Dialog, TextDialog
from trendtop.tui.console.screens.exporting import ExportPrompt, RingExportPrompt
from trendtop.tui.console.screens.interests_page import InterestsPage
from trendtop.tui.console.screens.pages import ComparePage, MainPage, Page, TopicPage
from trendtop.tui.console.screens.posts_page import PostsPage
from trendtop.tui.console.screens.rings_page import RingsPage
from trendtop.tui.console.screens.storyline_page import StorylinePage
from trendtop.tui.console.view import View

Linked: TypeAlias = Authority | BriefEntry | HeadlinePost | RingMember | ShownPost


class PagedApp(App[None], inherit_bindings=False):
    """This app keeps a stack of pages, with the main page at the bottom and at most one dialog on top."""

    view: View

    def get_default_screen(self) -> MainPage:
        """Return the page that the console opens on."""
        return MainPage(self.view)

    @property
    def page(self) -> Page:
        """Return the page on show, which may lie under a dialog."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Page))

    def redraw(self) -> None:
        """Bring the page, and any dialog over it, up to date with the view."""
        if isinstance(self.screen, Dialog):
            self.screen.redraw()
        self.page.redraw()

    def _open_page(self, kind: type[Page]) -> None:
        """Go back to the page if it is in the stack, or else push it. A page is built once, and kept."""
        if not any(isinstance(page, kind) for page in self.screen_stack):
            if not self.is_screen_installed(kind.__name__):
                self.install_screen(kind(self.view), kind.__name__)
            self.push_screen(kind.__name__)
        while not isinstance(self.screen, kind):
            self.pop_screen()
        self.page.activate(self.page.lists[0])

    @property
    def _page_of_selection(self) -> type[Page]:
        return StorylinePage if is_storyline(self.view.selected or "") else TopicPage

    def match_page(self) -> None:
        """Turn from a storyline's page to a topic's, or back, if the selection is now of the other kind."""
        if (
            isinstance(self.screen, StorylinePage | TopicPage)
            and type(self.screen) is not self._page_of_selection
        ):
            self.pop_screen()
            self._open_page(self._page_of_selection)

    def action_move(self, rows: int) -> None:
        """Move the active pane's cursor down, or up if `rows` is negative."""
        self.page.active.move(rows)

    def action_move_pages(self, pages: int) -> None:
        """Move the cursor by whole panes, less one row."""
        self.action_move(pages * max(self.page.active.items_in_sight - 1, 1))

    async def action_back(self) -> None:
        """Leave the page, or else return to the first pane, or else clear one filter."""
        if len(self.screen_stack) > 1:
            self.pop_screen()
        elif self.page.active is not self.page.lists[0]:
            self.page.activate(self.page.lists[0])
        else:
            choices.clear_one_filter(self.view)

    def action_open(self) -> None:
        """Open the row, authority or post under the cursor. A driver opens to its leading post."""
        view, item = self.view, self._subject
        if isinstance(item, Driver) and view.detail:
            item = next((post for post in view.detail.spread.posts if post.author_id == item.id), None)
        if isinstance(item, Authority | ShownPost):
            self.push_screen(readers.AccountDialog(view, item))
        elif isinstance(item, InterestGroup):
            self.action_set_group((INTEREST, item.path))
        elif isinstance(item, Row | TopicSummary):
            view.choose(item.key if isinstance(item, TopicSummary) else view.chosen or view.selected)
            if not isinstance(self.page, StorylinePage | TopicPage):
                self._open_page(self._page_of_selection)

    @property
    def _subject(self) -> object:
        """Return the post or authority that is open in a dialog, or else the item under the cursor."""
        screen = self.screen
        item = screen.item if isinstance(screen, readers.AccountDialog) else self.page.active.current
        return ShownPost(**asdict(item), reach=0) if isinstance(item, HeadlinePost) else item

    def action_mute(self) -> None:
        """Mute the topic or account that is open or under the cursor, closing its dialog."""
        item = self._subject
        if isinstance(self.screen, Dialog):
            self.pop_screen()
        choices.mute(self.view, item)

    def action_copy_link(self) -> None:
        """Copy the link of a post or an account, or of a row's headline or leading post."""
        item, detail = self._subject, self.view.detail
        if isinstance(item, Row) and item.storyline and item.storyline.headline:
            item = item.storyline.headline
        elif isinstance(item, Row) and detail:
            item = next((post for post in detail.spread.posts if post.link), None)
        elif isinstance(item, BriefRow):
            item = item.entry
        if not (isinstance(item, Linked) and item.link):
            raise TrendtopError("There is no link to copy here")
        self.copy_to_clipboard(item.link)
        self.view.say(f"Sent to the clipboard: {item.link}")

    def action_compare(self) -> None:
        """Open or close the page that compares two rankings."""
        if self.view.saved:
            raise TrendtopError("Saved snapshots hold one ranking only: replay the capture itself for this")
        if isinstance(self.screen, ComparePage):
            self.pop_screen()
        else:
            self._open_page(ComparePage)

    def action_rings(self) -> None:
        """Open or close the page of rings."""
        if isinstance(self.screen, RingsPage):
            self.pop_screen()
        else:
            self._open_page(RingsPage)

    def action_set_group(self, group: tuple[str, ValuePath] | None) -> None:
        """List the topics of one group, given as an attribute and a value, or of everyone."""
        self._open_page(MainPage)
        self.view.hold(None)
        self.view.choose(None)
        self.view.retune(group=group)

    def action_search(self) -> None:
        """Ask for text to narrow the main page's topics by, and to search its posts for."""
        self._open_page(MainPage)
        self.push_screen(prompts.SearchPrompt(self.view, self.view.search))

    def action_list_posts(self) -> None:
        """Open the posts that match the search or, without one, those of the selected row."""
        view, topic = self.view, self.view.topic
        if view.saved:
            raise TrendtopError("Saved results hold no posts: `trendtop posts` searches a capture or a store")
        within = (topic.key, topic.topic) if topic and not view.search else (None, "")
        self._open_page(PostsPage)
        self.get_screen(PostsPage.__name__, PostsPage).begin(view.search, *within)

    def action_brief(self) -> None:
        """Open a brief of what has happened since the user last looked, or in the last shift."""
        # It reads a store's database, which would delay the first screen.
        from trendtop.tui.console.screens.brief_page import BriefPage

        self._open_page(BriefPage)
        self.get_screen(BriefPage.__name__, BriefPage).begin()

    def action_ask_time(self) -> None:
        """Ask for a time to go to."""
        self.push_screen(prompts.TimePrompt(self.view))

    def action_export(self) -> None:
        """Ask for a file to export to."""
        ring = self.page.rings.cursor if isinstance(self.page, RingsPage) and not self.view.saved else None
        self.push_screen(RingExportPrompt(self.view, ring) if ring else ExportPrompt(self.view))

    def action_pick_group(self) -> None:
        """Open the interest groups. From there, or if there are none, ask for any other group to list by."""
        if not choices.can_retune(self.view):
            return
        if INTEREST in self.view.live.snapshot.window.coverage and not isinstance(self.page, InterestsPage):
            self._open_page(InterestsPage)
        else:
            self.push_screen(pickers.group_picker(self.view))

    def action_tune(self) -> None:
        """Open the analysis's settings."""
        if choices.can_retune(self.view):
            self.push_screen(pickers.TuningDialog(self.view))

    def action_list_mutes(self) -> None:
        """List the mutes, to undo one."""
        self.push_screen(pickers.mute_picker(self.view))

    def action_list_commands(self) -> None:
        """Open the command palette."""
        self.push_screen(pickers.command_picker(self.view))

    def action_messages(self) -> None:
        """Show this run's alerts and warnings."""
        text = partial(readers.messages_text, self.view)
        self.push_screen(TextDialog(self.view, [("Alerts and messages", "title")], 100, text))

    def action_help(self) -> None:
        """Show the keys, and how to read the screen."""
        self.push_screen(TextDialog(self.view, [("Help", "title")], 84, readers.help_text))

    def action_repaint(self) -> None:
        """Write the whole screen to the terminal again."""
        self.screen.refresh()
