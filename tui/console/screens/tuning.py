"""Changes the search's settings and the attributes while the analysis runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from trendtop.core.model.settings import Policy
from trendtop.core.wording import numerals
from trendtop.tui.console import choices
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.draw.lines import Line, cell
from trendtop.tui.console.screens.dialog import Dialog

ATTRIBUTE = "attribute "
"""Before an attribute's name, since the user's own may be called like a setting."""


class Dial(NamedTuple):
    label: str
    stops: Sequence[Any]
    meaning: str


DIALS = {
    "rank": Dial("ranking", list(choices.RANKINGS), "the order of the topics"),
    "epsilon": Dial("ε focus", [n / 20 for n in range(11)], "the share that may miss a value"),
    "support": Dial("ξ support", [n / 20 for n in range(1, 21)], "the least share of a topic"),
    "min_authors": Dial(
        "least people", [None, 2, 3, 5, 10, 20, 50, 100, 200, 500], "for a topic to be listed"
    ),
    "policy": Dial("policy", get_args(Policy), "how a seed climbs"),
    "count": Dial("count", ["authors", "posts"], "what has one vote"),
}


def _turned(dial: Dial, value: Any, direction: int) -> Any:
    """Names go round; numbers stop at the ends, and one given as an option may lie between stops."""
    if isinstance(value, str):
        return dial.stops[(dial.stops.index(value) + direction) % len(dial.stops)]
    beyond = [stop for stop in dial.stops[::direction] if ((stop or 0) - (value or 0)) * direction > 0]
    return next(iter(beyond), value)


class Tuning(Dialog):
    TITLE = "Tune"
    WIDTH = 64
    KEYS = "↑/↓ choose · ←/→ change · esc close"

    def __init__(self) -> None:
        super().__init__()
        self._attributes = sorted({*self.view.live.snapshot.window.coverage, *self.view.settings.without})

    def items(self) -> list[str]:
        return [*DIALS, *(ATTRIBUTE + name for name in self._attributes)]

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return self.WIDTH, min(len(self.items()) + 2, height - 2)

    def open(self) -> None:
        self._turn(1)

    def press(self, key: str) -> None:
        if direction := {"left": -1, "h": -1, "-": -1, "right": 1, "l": 1, "+": 1, " ": 1}.get(key):
            self._turn(direction)
        else:
            super().press("escape" if key == "o" else key)

    def _turn(self, direction: int) -> None:
        item, settings = self.cursor or "", self.view.settings
        self.view.hold(None)
        if item in DIALS:
            self.view.retune(**{item: _turned(DIALS[item], getattr(settings, item), direction)})
        else:
            self.view.retune(without=tuple(sorted({*settings.without} ^ {item.removeprefix(ATTRIBUTE)})))

    def draw(self, width: int, height: int) -> list[Line]:
        items = self.items()
        return [self._row(items[index]) for index in self.visible_rows(height)]

    def _row(self, item: str) -> Line:
        settings, window = self.view.settings, self.view.live.snapshot.window
        if dial := DIALS.get(item):
            value = getattr(settings, item)
            shown = f"auto ({window.min_authors})" if value is None else str(value)
            return [*cell(dial.label, 14), *cell(shown, 11, "strong"), (dial.meaning, "dim")]
        name = item.removeprefix(ATTRIBUTE)
        state = cell("off", 11, "bad") if name in settings.without else cell("on", 11, "good")
        known = f"known for {numerals.percent(window.coverage[name])}" if name in window.coverage else ""
        return [*cell(name, 14), *state, (known, "dim")]


def show(app: ConsoleApp) -> None:
    if choices.can_retune(app.view):
        Tuning().pop_up()
