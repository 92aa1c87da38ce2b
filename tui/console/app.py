"""Connects a session to the view, the keys to their actions, and the view to the screens."""

import asyncio
import gc
import os
import signal
import sys
import time
from contextlib import suppress
from typing import Any, ClassVar

from rich.console import Console
from textual import events
from textual.binding import ActiveBinding, BindingType
from textual.filter import LineFilter
from textual.keys import REPLACED_KEYS, key_to_character
from textual.widget import Widget
from textual.widgets import Input

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.text import clean
from trendtop.core.model.messages import Session
from trendtop.tui.console import keys
from trendtop.tui.console.choices import ListActions
from trendtop.tui.console.draw.paint import ThemeFilter
from trendtop.tui.console.navigation import PagedApp
from trendtop.tui.console.playback import TimeActions
from trendtop.tui.console.view import View

POLL_SECONDS = 0.2
"""How long to wait for a frame before checking the terminal and the status message."""
MAX_BYTES_PER_SECOND = 8500
"""Frames are drawn less often if they would write more, so that a large terminal suits a slow connection."""
ANSWER_SECONDS = 2.0
"""For this long after a key or a click, every frame is drawn at once, since it may be the answer."""
MAX_WIDGET_WAIT_SECONDS = 5
"""A widget that has crashed never answers."""
TERMINAL_FD = 2
"""Textual draws on standard error."""


class ConsoleApp(TimeActions, ListActions, PagedApp):
    """The console draws the frames of a running session, and sends it the user's commands.

    After the app has run, `failure` holds the exception that ended it, if one did.
    """

    CSS_PATH = "console.tcss"
    TITLE = "trendtop"
    BINDINGS: ClassVar[list[BindingType]] = [*keys.BINDINGS]
    ALLOW_SELECT = False
    # Textual's palette runs its command after any keys typed ahead, so a `Picker` lists the commands.
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, session: Session, *, ascii_only: bool = False, theme: str | None = None, storylines: bool = True
    ) -> None:
        super().__init__(ansi_color=True)
        theme = theme or ("mono" if os.environ.get("NO_COLOR") else "dark")
        self.view = View(session, theme, ascii_only, storylines=storylines)
        self.failure: BaseException | None = None
        self.animation_level = "none"
        # Textual's crash report prints local variables, which may hold a token or somebody's posts.
        self.error_console = Console(quiet=True)
        self._last_input = 0.0
        self._had_terminal = os.isatty(TERMINAL_FD)

    @property
    def hung_up(self) -> bool:
        """Tell whether the terminal has gone away since the app was made."""
        return self._had_terminal and not os.isatty(TERMINAL_FD)

    def on_mount(self) -> None:
        """Handle signals, and start taking frames."""
        if not self.is_headless:
            for name in ("SIGHUP", "SIGINT", "SIGTERM"):
                with suppress(AttributeError, NotImplementedError):  # Windows
                    asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.exit)
            # What start-up made lives for good; scanning it again would pause the screen.
            gc.freeze()
        self.app_resume_signal.subscribe(self, lambda _: self.action_repaint())
        self.run_worker(self._receive_frames())

    async def _receive_frames(self) -> None:
        """Take a frame only once the last has been drawn, so that the session can skip stale ones."""
        view, stale, due = self.view, False, 0.0
        try:
            while not self.hung_up:  # SIGHUP does not reach a process that its shell has disowned.
                if frame := await asyncio.to_thread(view.session.receive, POLL_SECONDS):
                    view.accept(frame)
                    if frame.alerts:
                        self.bell()
                if expired := view.message and view.message_expiry < time.monotonic():
                    view.message = None
                stale, now = stale or bool(frame or expired), time.monotonic()
                urgent = (
                    self.is_headless or now < self._last_input + ANSWER_SECONDS or (frame and frame.alerts)
                )
                if stale and (urgent or now >= due):
                    before = view.bytes_written
                    self.redraw()
                    stale, due = False, now + (view.bytes_written - before) / MAX_BYTES_PER_SECOND
        except Exception as error:
            self.failure = error
        self.exit()

    def bell(self) -> None:
        """Ring the bell. Textual also rings while it handles a crash, the one public sign of its cause."""
        if self.return_code:
            self.failure = self.failure or sys.exception()
        super().bell()

    def panic(self, *renderables: object) -> None:
        """Leave with an error code. Textual calls this when its thread that reads the keyboard fails."""
        self.exit(return_code=1)

    def get_line_filters(self) -> list[LineFilter]:
        """Give Textual's own widgets the theme and the character set of the panes."""
        return [ThemeFilter(self.view.theme, ascii_only=self.view.ascii_only)]

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        """Run an action as Textual does, then redraw. An error that the user can fix becomes a message."""
        handled = True
        try:
            handled = await super().run_action(*arguments, **options)
        except TrendtopError as error:
            self.view.say(str(error), "warn")
        self.match_page()
        self.redraw()
        return handled

    async def on_event(self, event: events.Event) -> None:
        """Handle keys and pastes strictly in order, and ignore the mouse's moves and the window's focus."""
        if isinstance(event, events.InputEvent) and not isinstance(event, events.MouseMove):
            self._last_input = time.monotonic()
        if not isinstance(event, events.Key | events.Paste):
            if not isinstance(event, events.MouseMove | events.AppBlur):
                await super().on_event(event)
        elif self.return_code is None:
            self.view.message = None
            await self._handle_input(event)

    async def _handle_input(self, event: events.Key | events.Paste) -> None:
        """Finish with one key before taking the next.

        Left to itself, Textual passes each key through the widgets' queues before it looks for a binding, so
        keys typed ahead would reach the screen that was open before the first of them.
        """
        if isinstance(event, events.Paste):
            event.text = clean(event.text)
        elif bound := self._binding_for(event):
            await self.run_action(bound.binding.action, bound.node)
            await _wait_for_queue(self.screen)
            return
        if isinstance(field := self.focused, Input) and getattr(event, "is_printable", True):
            await super().on_event(event)
            await _wait_for_queue(field)
        self.redraw()

    def _binding_for(self, event: events.Key) -> ActiveBinding | None:
        """Match by character too, since the keypad's keys have other names."""
        for key, bound in self.screen.active_bindings.items():
            character = key_to_character(REPLACED_KEYS.get(key, key))
            if key == event.key or (event.is_printable and character == event.character):
                return bound
        return None


async def _wait_for_queue(widget: Widget) -> None:
    """Wait until a widget is mounted and has handled the messages that it holds."""
    done = asyncio.Event()
    if widget.call_later(done.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), MAX_WIDGET_WAIT_SECONDS)
