"""The alerts and warnings of this run."""

from trendtop.core.wording import numerals
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.draw.lines import Line, cell, paragraph
from trendtop.tui.console.screens.dialog import Reader


class Messages(Reader):
    TITLE = "Alerts and messages"
    WIDTH = 100

    def text(self, width: int) -> list[Line]:
        return [
            [*cell("" if index or clock is None else numerals.stamp(clock), 8, "dim"), *line]
            for text, role, clock in reversed(self.view.messages)
            for index, line in enumerate(paragraph(text, width - 9, role))
        ] or paragraph("None so far. Alert rules go in the config file.", width)


def show(app: ConsoleApp) -> None:
    Messages().pop_up()
