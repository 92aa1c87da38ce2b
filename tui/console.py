"""Opens the console on a session that is already running."""

import codecs
import locale
import os
import sys

from trendtop.core.session.messages import Session
from trendtop.tui.app import ConsoleApp


def terminal_takes_unicode() -> bool:
    """Python turns a C locale into UTF-8 for itself; the terminal is what the variables say it is."""
    if sys.platform == "win32":
        return True
    named = os.environ.get("LC_ALL") or os.environ.get("LC_CTYPE") or os.environ.get("LANG") or ""
    in_utf8 = "utf8" in named.lower().replace("-", "") or codecs.lookup(locale.getencoding()).name == "utf-8"
    return in_utf8 and sys.__stderr__ is not None and codecs.lookup(sys.__stderr__.encoding).name == "utf-8"


def run_console(session: Session, *, ascii_only: bool = False, theme: str | None = None) -> None:
    """Returns when the user quits or hangs up; the caller closes the session.

    If the analysis dies, the terminal is restored and its `TrendtopError` is raised.
    """
    app = ConsoleApp(session, ascii_only=ascii_only or not terminal_takes_unicode(), theme=theme)
    app.run()
    if app.failure is not None:
        raise app.failure
