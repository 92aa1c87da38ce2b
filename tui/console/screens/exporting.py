"""Defines the prompts that ask for a file's name, and write the view or a ring to it.

They import the exporters only when they need them, so that those do not delay the first screen.
"""

import asyncio
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace
from textual.binding import Binding

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import Complete, OpenRing
from trendtop.core.wording import numerals
from trendtop.tui.console.choices import next_after
from trendtop.tui.console.screens.dialog import Bindings, Prompt
from trendtop.tui.console.view import View

MAX_WAIT_SECONDS = 5
"""How long Enter waits for the analysis to send what the export needs."""
_POLL_SECONDS = 0.02


class FilePrompt(Prompt):
    """This prompt asks for a file's name, which Tab gives each of `ENDINGS` in turn. Subclasses `write`."""

    HINT = "tab format · enter write · esc cancel"
    BINDINGS: ClassVar[Bindings] = [Binding("tab", "next_format")]
    ENDINGS: ClassVar[Sequence[str]]

    async def write(self, path: Path) -> str:
        """Write the file, and return what the user should know of it besides its name, if anything."""
        raise NotImplementedError

    def action_next_format(self) -> None:
        """Give the name the ending of the next format."""
        name = self.field.value
        ending = max(filter(name.lower().endswith, self.ENDINGS), key=len, default="")
        following = next_after(ending, self.ENDINGS) if ending else self.ENDINGS[0]
        self.field.replace(following, len(name) - len(ending), len(name))

    async def action_accept(self) -> None:
        """Write the file and close, or stay open if that fails."""
        from trendtop.core.exports import AlreadyExists

        path = Path(os.path.expanduser(self.field.value.strip()))  # noqa: PTH111 (Path's raises for ~nobody)
        try:
            remark = await self.write(path)
        except AlreadyExists:
            raise TrendtopError(f"{path} already exists; choose another name") from None
        self.dismiss()
        self.view.say(f"Wrote {path.absolute()}" + f" ({remark})" * bool(remark), "good")


class ExportPrompt(FilePrompt):
    """This prompt writes the snapshot that is on show."""

    LABEL = "export to"
    ENDINGS = (".html", ".md", ".csv", ".json")

    def __init__(self, view: View) -> None:
        super().__init__(view, numerals.stamp(view.clock, "trendtop-%Y%m%d-%H%M%S.html"))
        # Every topic's authorities arrive while the name is being typed.
        view.session.send(Complete())
        self._outdated = view.last_complete.status

    async def write(self, path: Path) -> str:
        """Write the complete frame that was asked for or, if the analysis is too busy, the last one."""
        from trendtop.core.exports import Provenance, export

        view, choices, outdated = self.view, self.view.storylines, self._outdated
        await _until(lambda: view.held or view.live.complete or view.last_complete.status is not outdated)
        frame = view.held or view.last_complete
        if not frame.snapshot.window.posts:
            raise TrendtopError("There is nothing to export yet")
        inputs = frame.status.inputs or [frame.status.source]
        provenance = Provenance(frame.settings, inputs, frame.snapshot.synthetic, by_topic=not choices.wanted)
        storylines = [each for each in frame.snapshot.storylines if not choices.is_muted(each)]
        export(path, [replace(frame.snapshot, storylines=storylines)], provenance)
        return ""


class RingExportPrompt(FilePrompt):
    """This prompt writes one ring's accounts, posts or network."""

    LABEL = "export the ring to"
    ENDINGS = (".csv", ".posts.csv", ".graphml", ".json")

    def __init__(self, view: View, ring_id: str) -> None:
        super().__init__(view, f"ring-{ring_id}.csv")
        self._ring_id = ring_id

    async def write(self, path: Path) -> str:
        """Ask for the whole ring, write it, and count the accounts that may not be named."""
        from trendtop.core.exports import Provenance
        from trendtop.core.exports.rings import export_rings

        view = self.view
        view.session.send(OpenRing(self._ring_id, whole=True))
        await _until(lambda: view.live.ring and view.live.ring.posts)
        frame, detail = view.live, view.live.ring
        view.session.send(OpenRing(self._ring_id))
        if not (detail and detail.posts):
            raise TrendtopError("The ring has left the window, or none of its accounts may be named")
        inputs = frame.status.inputs or [frame.status.source]
        export_rings(path, [detail], Provenance(frame.settings, inputs, frame.snapshot.synthetic))
        left_out = detail.ring.accounts - len(detail.members)
        return f"{numerals.counted(left_out, 'account')} not named" if left_out > 0 else ""


async def _until(has_come: Callable[[], object]) -> None:
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while not has_come() and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
