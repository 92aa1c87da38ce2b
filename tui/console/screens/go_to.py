"""Asks for a time to go to."""

from trendtop.tui.console import playback
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.screens.dialog import Prompt


class TimePrompt(Prompt):
    LABEL = "go to"
    KEYS = "14:30 · 2014-10-22 14:30 · -15m · 50% · in UTC"

    def open(self) -> None:
        if self.typed.strip():
            playback.go_to(self.view, playback.read_time(self.view, self.typed))
        self.close()


def show(app: ConsoleApp) -> None:
    TimePrompt().pop_up()
