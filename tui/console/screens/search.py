"""Narrows the topics as the user types."""

from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.screens.dialog import Prompt
from trendtop.tui.console.screens.main import MainPage


class SearchPrompt(Prompt):
    LABEL = "search"
    KEYS = "enter keep · esc clear"

    def changed(self) -> None:
        self.view.set_search(self.typed)

    def move(self, rows: int) -> None:
        self.console.page.active.move(rows)

    def open(self) -> None:
        self.close()

    def press(self, key: str) -> None:
        if key == "escape":
            self.view.set_search("")
        super().press(key)


def show(app: ConsoleApp) -> None:
    app.open_page(MainPage)
    prompt = SearchPrompt()
    prompt.typed = app.view.search
    prompt.pop_up()
