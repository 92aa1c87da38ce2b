"""Wires a session to the view, the keys to their actions, and the view to the screens."""

import asyncio
import gc
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import cast

from textual import events
from textual.app import App
from textual.timer import Timer

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import Frame, Session
from trendtop.tui.console.actions import action_for
from trendtop.tui.console.screens.main import MainPage
from trendtop.tui.console.screens.page import Page
from trendtop.tui.console.view import Notice, View

NOTICE_SECONDS = {"alarm": 30.0, "warn": 8.0}
BRIEF_NOTICE_SECONDS = 4.0
RECEIVE_SECONDS = 0.2
SCREEN = 2
"""Textual draws on standard error."""


class ConsoleApp(App[None]):
    CSS_PATH = "console.tcss"
    TITLE = "trendtop"
    ENABLE_COMMAND_PALETTE = False  # Ours is drawn like the rest, and so works in ASCII and any theme.

    def __init__(self, session: Session, *, ascii_only: bool = False, theme: str | None = None) -> None:
        super().__init__(ansi_color=True)
        self.view: View = View(session)
        self.ascii_only = ascii_only
        self.colours = theme or ("mono" if os.environ.get("NO_COLOR") else "dark")
        self.failure: Exception | None = None
        self._timed_notice: Notice | None = None
        self._notice_timer: Timer | None = None
        self._leaving = threading.Event()
        self._had_terminal = os.isatty(SCREEN)

    def get_default_screen(self) -> MainPage:
        return MainPage()

    @property
    def page(self) -> Page:
        return cast(Page, self.screen)

    @property
    def hung_up(self) -> bool:
        return self._had_terminal and not os.isatty(SCREEN)

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()
        if not self.is_headless:
            for name in ("SIGHUP", "SIGINT", "SIGTERM"):
                with suppress(AttributeError, NotImplementedError):  # Windows
                    loop.add_signal_handler(getattr(signal, name), self.exit)
            # What start-up made lives for good; scanning it again would pause the screen.
            gc.freeze()
        self.app_resume_signal.subscribe(self, lambda _: self.page.refresh())
        self._receiver = threading.Thread(target=self._receive, name="frames", daemon=True)
        self._receiver.start()

    async def on_unmount(self) -> None:
        self._leaving.set()
        await asyncio.to_thread(self._receiver.join)

    def _receive(self) -> None:
        """Takes a frame only once the last has been drawn, so that the session can skip stale ones."""
        try:
            while not self._leaving.is_set():
                if self.hung_up:  # SIGHUP does not reach a process that its shell has disowned.
                    self.call_from_thread(self.exit)
                    return
                if frame := self.view.session.receive(RECEIVE_SECONDS):
                    self.call_from_thread(self._accept, frame)
        except Exception as error:
            if not self._leaving.is_set():
                self.failure = error
                self.call_from_thread(self.exit)

    def _accept(self, frame: Frame) -> None:
        if self._leaving.is_set() or not self.screen_stack:
            return
        self.view.accept(frame)
        if frame.alerts:
            self.bell()
        self.redraw()

    def _handle_exception(self, error: Exception) -> None:
        self.failure = self.failure or error
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which may hold a token or somebody's posts."""
        self._close_messages_no_wait()

    async def on_event(self, event: events.Event) -> None:
        # Keys skip Textual's queues, so that those typed ahead reach the screen that the last one opened.
        if isinstance(event, events.Key):
            self.press(event.character if event.is_printable and event.character else event.key)
        elif isinstance(event, events.Paste):
            if dialog := self.page.dialog:
                dialog.type_in(event.text)
                self.redraw()
        elif isinstance(event, events.MouseEvent) and self._outside_dialog(event):
            if isinstance(event, events.MouseUp):
                self.press("escape")
        elif not isinstance(event, events.MouseMove):
            await super().on_event(event)

    def _outside_dialog(self, event: events.MouseEvent) -> bool:
        dialog = self.page.dialog
        return dialog is not None and not dialog.region.contains_point(event.screen_offset)

    def press(self, key: str) -> None:
        """A printable character, or Textual's name for any other key."""
        key = " " if key == "space" else key
        dialog, action = self.page.dialog, action_for(key)
        self.view.notice = None
        if dialog is not None and key not in ("ctrl+c", "ctrl+q", "ctrl+z"):
            self.attempt(lambda: dialog.press(key))
        elif action:
            self.attempt(lambda: action.run(self))
        self.redraw()

    def attempt(self, action: Callable[[], object]) -> None:
        """What the user can mend is a notice, not the end of the session."""
        try:
            action()
        except TrendtopError as error:
            self.view.say(str(error), "warn")

    def show(self, name: str, *arguments: object) -> None:
        """Screens other than the first are imported when they are first asked for."""
        import_module(f"trendtop.tui.console.screens.{name}").show(self, *arguments)

    def open_page(self, kind: type[Page]) -> None:
        """A page is built once, and kept."""
        if any(isinstance(page, kind) for page in self.screen_stack):
            while not isinstance(self.screen, kind):
                self.pop_screen()
        else:
            if not self.is_screen_installed(kind.__name__):
                self.install_screen(kind(), kind.__name__)
            self.push_screen(kind.__name__)
        self.page.activate(self.page.lists[0])

    def redraw(self) -> None:
        self.page.redraw()
        notice = self.view.notice
        if notice is not None and notice is not self._timed_notice:
            if self._notice_timer:
                self._notice_timer.stop()
            self._timed_notice = notice
            seconds = NOTICE_SECONDS.get(notice.role, BRIEF_NOTICE_SECONDS)
            self._notice_timer = self.set_timer(seconds, self._end_notice)

    def _end_notice(self) -> None:
        self.view.notice = None
        self.redraw()
