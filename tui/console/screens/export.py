"""Asks for a file's name, and writes what is on show to it."""

import os
from pathlib import Path

from trendtop.core.common.errors import TrendtopError
from trendtop.core.exports import FORMATS, AlreadyExists, Provenance, export
from trendtop.core.model.messages import Complete
from trendtop.core.wording import numerals
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.screens.dialog import Prompt


class ExportPrompt(Prompt):
    LABEL = "export to"
    KEYS = "tab format · enter write · esc cancel"

    def press(self, key: str) -> None:
        if key == "tab":
            suffixes = list(FORMATS)
            known = next((suffix for suffix in suffixes if self.typed.lower().endswith(suffix)), "")
            following = suffixes[(suffixes.index(known) + 1) % len(suffixes) if known else 0]
            self.typed = self.typed[: len(self.typed) - len(known)] + following
        else:
            super().press(key)

    def open(self) -> None:
        frame = self.view.held or self.view.last_complete
        if not frame.snapshot.window.posts:
            raise TrendtopError("There is nothing to export yet")
        status = frame.status
        provenance = Provenance(frame.settings, status.inputs or [status.source], frame.snapshot.synthetic)
        path = Path(os.path.expanduser(self.typed.strip()))  # noqa: PTH111 (Path's raises for an unknown user)
        try:
            export(path, [frame.snapshot], provenance)
        except AlreadyExists:
            raise TrendtopError(f"{path} already exists; choose another name") from None
        self.close()
        self.view.say(f"Wrote {path.absolute()}", "good")


def show(app: ConsoleApp) -> None:
    # Every topic's authorities arrive while the name is being typed.
    app.view.session.send(Complete())
    prompt = ExportPrompt()
    prompt.typed = numerals.stamp(app.view.frame.status.clock or 0, "trendtop-%Y%m%d-%H%M%S.html")
    prompt.pop_up()
