"""Everything that the user can do. The keys, the help and the command palette all come from this table."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from trendtop.tui.console import choices, playback
from trendtop.tui.console.draw.themes import THEMES

if TYPE_CHECKING:
    from trendtop.tui.console.app import ConsoleApp

FAR = 1_000_000
"""More rows than any list has."""


class Action(NamedTuple):
    keys: tuple[str, ...]
    words: str
    run: Callable[["ConsoleApp"], object]


def _move(rows: int, app: "ConsoleApp") -> None:
    app.page.active.move(rows)


def _turn(pages: int, app: "ConsoleApp") -> None:
    _move(pages * max(app.page.active.size.height - 3, 1), app)


def _chapter(index: int, app: "ConsoleApp") -> None:
    playback.open_chapter(app.view, index)


def _back(app: "ConsoleApp") -> None:
    if len(app.screen_stack) > 1:
        app.pop_screen()
    elif app.page.active is not app.page.lists[0]:
        app.page.activate(app.page.lists[0])
    else:
        choices.clear_one(app.view)


def copy_link(app: "ConsoleApp", link: str) -> None:
    if link:
        app.copy_to_clipboard(link)
    app.view.say(f"Sent to the clipboard: {link}" if link else "There is no link to copy here")


def _next_theme(app: "ConsoleApp") -> None:
    names = list(THEMES)
    app.colours = names[(names.index(app.colours) + 1) % len(names)]
    app.view.say(f"Theme: {app.colours}")


SECTIONS: dict[str, list[Action]] = {
    "Move": [
        Action(("down", "j"), "next row", partial(_move, 1)),
        Action(("up", "k"), "previous row", partial(_move, -1)),
        Action(("pagedown", "ctrl+d", "ctrl+f"), "page down", partial(_turn, 1)),
        Action(("pageup", "ctrl+u", "ctrl+b"), "page up", partial(_turn, -1)),
        Action(("home", "g"), "first row", partial(_move, -FAR)),
        Action(("end", "G"), "last row", partial(_move, FAR)),
        Action(("tab",), "next pane", lambda app: app.page.cycle(1)),
        Action(("shift+tab",), "previous pane", lambda app: app.page.cycle(-1)),
        Action(("escape",), "back, or clear a filter", _back),
    ],
    "Look": [
        Action(("enter",), "detail of the row", lambda app: app.page.active.open()),
        Action(("/",), "search topics", lambda app: app.show("search")),
        Action(("w",), "who cares: pick a group", lambda app: app.show("groups")),
        Action(("c",), "compare rankings", lambda app: app.show("compare")),
        Action(("x",), "numbers: ε, rp and icf", lambda app: choices.toggle_numbers(app.view)),
        Action(("a",), "alerts and messages", lambda app: app.show("messages")),
        Action(("y",), "copy the link", lambda app: copy_link(app, app.page.active.link())),
        Action(("e",), "export to a file", lambda app: app.show("export")),
    ],
    "Time": [
        Action((" ",), "pause or resume", lambda app: playback.toggle_pause(app.view)),
        Action(("f",), "freeze the view", lambda app: playback.toggle_freeze(app.view)),
        Action(("+", "="), "faster", lambda app: playback.change_speed(app.view, 1)),
        Action(("-", "_"), "slower", lambda app: playback.change_speed(app.view, -1)),
        Action(("left", "h"), "step back", lambda app: playback.step(app.view, -1)),
        Action(("right", "l"), "step forward", lambda app: playback.step(app.view, 1)),
        Action(("H", "shift+left"), "ten steps back", lambda app: playback.step(app.view, -10)),
        Action(("L", "shift+right"), "ten steps forward", lambda app: playback.step(app.view, 10)),
        Action(("[",), "last break-out or chapter", lambda app: playback.turn_page(app.view, -1)),
        Action(("]",), "next break-out or chapter", lambda app: playback.turn_page(app.view, 1)),
        Action(("t",), "go to a time", lambda app: app.show("go_to")),
        Action(("n",), "back to now", lambda app: app.view.hold(None)),
    ],
    "Control": [
        Action(("r",), "next ranking", lambda app: choices.next_ranking(app.view)),
        Action(("o",), "tune ε, ξ and attributes", lambda app: app.show("tuning")),
        Action(("p",), "pin or unpin the topic", lambda app: choices.toggle_pin(app.view)),
        Action(("m",), "mute the topic or account", lambda app: app.page.active.mute()),
        Action(("M",), "list and undo mutes", lambda app: app.show("mutes")),
        Action(("T",), "next theme", _next_theme),
        Action((":", "ctrl+p"), "command palette", lambda app: app.show("palette")),
        Action(("?", "f1"), "help", lambda app: app.show("help")),
        Action(("ctrl+l",), "repaint the screen", lambda app: app.page.refresh()),
        Action(("ctrl+z",), "suspend", lambda app: app.action_suspend_process()),
        Action(("q", "ctrl+c", "ctrl+q"), "quit", lambda app: app.exit()),
    ],
}
_CHAPTERS = [Action((key,), "", partial(_chapter, index)) for index, key in enumerate(playback.CHAPTER_KEYS)]

_BY_KEY = {
    key: action for actions in (*SECTIONS.values(), _CHAPTERS) for action in actions for key in action.keys
}
_KEY_LABELS = {
    " ": "space", "up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc",
    "pageup": "pgup", "pagedown": "pgdn", "shift+left": "", "shift+right": "", "=": "", "_": "",
}  # fmt: skip


def action_for(key: str) -> Action | None:
    return _BY_KEY.get(key)


def label_of(action: Action) -> str:
    """Its two main keys, as the help shows them."""
    return " ".join(_KEY_LABELS.get(key, key).replace("ctrl+", "^") for key in action.keys[:2]).strip()
