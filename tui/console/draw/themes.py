"""Gives a colour to each role that text can have, in each theme.

They come from the 256-colour palette, which looks the same through SSH and tmux, and takes half the
bytes of 24-bit colour.
"""

from typing import NamedTuple


class Theme(NamedTuple):
    """A theme holds the Rich styles that the console is painted with."""

    styles: dict[str, str]
    """A Rich style for each role."""
    background: str = ""
    cursor: str = "reverse"
    """Replaces `background` on the selected row."""


def _styles(**colours: int) -> dict[str, str]:
    styles = {role: f"color({number})" for role, number in colours.items()}
    return styles | {role: f"bold {styles[role]}" for role in ("strong", "title", "alarm")}


# fmt: off
THEMES = {
    "dark": Theme(
        _styles(
            text=252, strong=231, dim=245, faint=239, accent=75, title=75, good=114, warn=221, bad=210,
            alarm=203, place=80, language=147, device=215, person=218, chart=68,
        ),
        background="on color(233)",
        cursor="on color(237)",
    ),
    "light": Theme(
        _styles(
            text=236, strong=16, dim=242, faint=250, accent=26, title=26, good=28, warn=130, bad=160,
            alarm=160, place=30, language=92, device=166, person=162, chart=74,
        ),
        background="on color(231)",
        cursor="on color(254)",
    ),
    "terminal": Theme({
        "strong": "bold", "dim": "dim", "faint": "dim", "accent": "bright_blue", "title": "bold bright_blue",
        "good": "green", "warn": "yellow", "bad": "red", "alarm": "bold red", "place": "cyan",
        "language": "magenta", "device": "yellow", "person": "magenta", "chart": "bright_blue",
    }),
    "mono": Theme({"strong": "bold", "dim": "dim", "faint": "dim", "title": "bold", "alarm": "bold"}),
}
# fmt: on

_ATTRIBUTE_ROLES = {"location": "place", "language": "language", "device": "device", "sentiment": "warn"}


def role_of(attribute: str) -> str:
    """Return the role that gives an attribute one colour on every screen."""
    return _ATTRIBUTE_ROLES.get(attribute, "person")
