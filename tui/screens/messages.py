"""The alerts and warnings of this run."""

from trendtop.core import numerals
from trendtop.tui.app import ConsoleApp
from trendtop.tui.draw.lines import Line, cell, paragraph
from trendtop.tui.screens.dialog import Reader


class Messages(Reader):
    TITLE = "Alerts and messages"
    WIDTH = 100

    def __init__(self) -> None:
        super().__init__()
        self._wrapped: dict[int, list[Line]] = {}
        self._messages = list(reversed(self.view.messages))

    def text(self, width: int) -> list[Line]:
        if not self._messages:
            return paragraph("None so far. Alert rules go in the config file.", width)
        if width not in self._wrapped:
            self._wrapped[width] = [
                [*cell("" if index or clock is None else numerals.stamp(clock), 8, "dim"), *line]
                for text, role, clock in self._messages
                for index, line in enumerate(paragraph(text, width - 9, role))
            ]
        return self._wrapped[width]


def show(app: ConsoleApp) -> None:
    Messages().pop_up()
