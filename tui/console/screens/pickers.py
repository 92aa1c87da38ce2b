"""Defines the menus: groups, mutes, commands, and the analysis's settings."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, get_args

from textual.binding import Binding

from trendtop.core.model.settings import Policy
from trendtop.core.model.snapshot import RING_ID
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import value_name
from trendtop.tui.console.choices import RANKINGS, mute_label, next_after
from trendtop.tui.console.draw.lines import Line, cell
from trendtop.tui.console.draw.themes import THEMES, role_of
from trendtop.tui.console.keys import CHAPTER_KEYS, SECTIONS, key_label
from trendtop.tui.console.mutes import MuteKind
from trendtop.tui.console.screens.dialog import Bindings, Menu, MenuItem, Picker
from trendtop.tui.console.view import View


def group_picker(view: View) -> Picker:
    """Return a picker of the window's largest groups, with the devices last."""
    items = [MenuItem("Everyone", "strong", "", "set_group(None)")] if view.settings.group else []
    for group in sorted(view.live.groups, key=lambda group: (group.attribute == "device", -group.authors)):
        attribute, path = group.attribute, group.path
        # Named with what it lies in, so that "canada" finds its cities too.
        names = dict.fromkeys(value_name(attribute, path[:depth]) for depth in range(len(path), 0, -1))
        note = f"{attribute} {numerals.short(group.authors):>5}"
        action = ("", "set_group", ((attribute, path),))
        items.append(MenuItem(", ".join(names), role_of(attribute), note, action))
    empty = "Nothing is known yet about the window's authors."
    return Picker(view, "Who cares about what", "pick", items, empty)


def mute_picker(view: View) -> Picker:
    """Return a picker that undoes a mute. It lists storylines, topics and accounts, the latest first."""
    kinds: dict[MuteKind, str] = {"mute": "topic", "mute_accounts": "account"}
    items = [
        MenuItem(", ".join(names), "text", "storyline", ("", "unmute_storyline", (key,)))
        for key, names in reversed(view.storylines.muted.items())
    ]
    items += [
        MenuItem(
            mute_label(kind, name),
            "text",
            "ring" if RING_ID.fullmatch(name) else note,
            ("", "unmute", (kind, name)),
        )
        for kind, note in kinds.items()
        for name in reversed(getattr(view.settings, kind))
        if name not in view.storylines.muted
    ]
    empty = "Nothing is muted. m mutes the row, or the account, under the cursor."
    return Picker(view, "Muted", "unmute", items, empty)


def command_picker(view: View) -> Picker:
    """Return the command palette, which lists every action, ranking, theme and chapter by name."""
    bindings = [*SECTIONS["Look"], *SECTIONS["Control"], *SECTIONS["Time"]]
    items = [MenuItem(key.description, "text", key_label(key), key.action) for key in bindings]
    items += [MenuItem("list storylines", "text", "", "storylines")]
    items += [MenuItem(f"rank by {name}", "text", "", f"rank({name!r})") for name in RANKINGS]
    items += [MenuItem(f"theme: {name}", "text", "", f"set_theme({name!r})") for name in THEMES]
    for index, chapter in enumerate(view.live.status.chapters):
        key = CHAPTER_KEYS[index : index + 1]
        items.append(MenuItem(f"chapter: {chapter.title}", "text", key, f"open_chapter({index})"))
    return Picker(view, "Commands", "run", items)


class _Tunable(NamedTuple):
    setting: str
    label: str
    values: Sequence[Any]
    meaning: str

    def next_value(self, value: Any, direction: int) -> Any:
        """Names go round. Numbers stop at the ends, and one given as an option may lie between `values`."""
        if isinstance(value, str):
            return next_after(value, self.values, direction)
        beyond = (one for one in self.values[::direction] if ((one or 0) - (value or 0)) * direction > 0)
        return next(beyond, value)


_MIN_AUTHORS = (None, 2, 3, 5, 10, 20, 50, 100, 200, 500)
_TUNABLES = (
    _Tunable("rank", "ranking", list(RANKINGS), "the order of the topics"),
    _Tunable("epsilon", "ε focus", [n / 20 for n in range(11)], "the share that may miss a value"),
    _Tunable("support", "ξ support", [n / 20 for n in range(1, 21)], "the least share of a topic"),
    _Tunable("min_authors", "least people", _MIN_AUTHORS, "for a topic to be listed"),
    _Tunable("policy", "policy", get_args(Policy), "how a seed climbs"),
    _Tunable("count", "count", ["authors", "posts"], "what has one vote"),
)


class TuningDialog(Menu):
    """This menu changes the analysis's settings, and turns attributes off and on, while it runs."""

    WIDTH = 64
    BINDINGS: ClassVar[Bindings] = [
        Binding("left,h,-", "change(-1)"),
        Binding("right,l,+,space,enter", "change(1)", priority=True),
        Binding("o", "close"),
    ]

    def __init__(self, view: View) -> None:
        attributes = sorted({*view.live.snapshot.window.coverage, *view.settings.without})
        self._rows: list[_Tunable | str] = [*_TUNABLES, *attributes]
        super().__init__(view, "Tune", "↑/↓ choose · ←/→ change · esc close", len(self._rows) + 2)

    def action_change(self, direction: int) -> None:
        """Give the setting under the cursor its next or previous value, or switch the attribute."""
        row, settings = self._rows[self.options.highlighted or 0], self.view.settings
        self.view.list_storylines(self.view.storylines.wanted and row is not _TUNABLES[0])
        if isinstance(row, str):
            self.view.retune(without=tuple(sorted({*settings.without} ^ {row})))
        else:
            self.view.retune(**{row.setting: row.next_value(getattr(settings, row.setting), direction)})

    def redraw(self) -> None:
        """List each setting and attribute with its present value."""
        self.show([self._line(row) for row in self._rows], self.options.highlighted or 0)

    def _line(self, row: _Tunable | str) -> Line:
        settings, window = self.view.settings, self.view.live.snapshot.window
        if isinstance(row, str):
            state = cell("off", 11, "bad") if row in settings.without else cell("on", 11, "good")
            known = f"known for {numerals.percent(window.coverage[row])}" if row in window.coverage else ""
            return [*cell(row, 14), *state, (known, "dim")]
        value = getattr(settings, row.setting)
        shown = f"auto ({window.min_authors})" if value is None else str(value)
        return [*cell(row.label, 14), *cell(shown, 11, "strong"), (row.meaning, "dim")]
