"""Opens the console on a session that is already running."""

import asyncio
import io
import os
import sys
from typing import Any

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import Session
from trendtop.tui.console.app import TERMINAL_FD, ConsoleApp


class _TerminalOutput(io.FileIO):
    """Drops what is written after a hang-up. An error would end Textual's writer, and block its exit."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            if self.isatty():
                raise
            return len(data)


def terminal_takes_unicode() -> bool:
    """Tell whether the locale is UTF-8. With none named, as in a container, it nearly always is."""
    variables = ["LC_ALL", "LC_CTYPE", "LANG"]
    if sys.flags.utf8_mode and os.environ.get("LC_CTYPE") == "C.UTF-8":
        variables.remove("LC_CTYPE")  # Python set that itself, on finding the C locale.
    locale = next(filter(None, map(os.environ.get, variables)), "UTF-8")
    return all("utf8" in name.lower().replace("-", "") for name in (locale, sys.stderr.encoding))


def run_console(
    session: Session, *, ascii_only: bool = False, theme: str | None = None, storylines: bool = True
) -> None:
    """Show a session until the user quits or the terminal hangs up. The caller closes the session.

    `theme` is a name from `THEMES`, and `storylines` says to open on those rather than on topics. If the
    analysis dies, the terminal is restored and its `TrendtopError` is raised.
    """
    app = ConsoleApp(
        session, ascii_only=ascii_only or not terminal_takes_unicode(), theme=theme, storylines=storylines
    )
    output = io.BufferedWriter(_TerminalOutput(TERMINAL_FD, "w", closefd=False))
    stderr = sys.__stderr__  # Textual takes no other stream.
    sys.__stderr__ = io.TextIOWrapper(output, sys.stderr.encoding, sys.stderr.errors)  # type: ignore[misc]
    try:
        # Unlike `App.run`, this waits for the thread that takes frames from the session.
        asyncio.run(app.run_async())
    except OSError:
        if not app.hung_up:
            raise
    finally:
        sys.__stderr__ = stderr  # type: ignore[misc]
    if app.hung_up:
        # What is still buffered has nowhere to go, and would fail the exit.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for stream in (sys.stdout, sys.stderr):
            os.dup2(nowhere, stream.fileno())
    elif app.failure is not None:
        raise app.failure
    elif app.return_code:
        raise TrendtopError("the keyboard could not be read; check that the terminal sends UTF-8")
