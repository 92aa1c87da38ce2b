"""The keys, and how to read the screen."""

from itertools import zip_longest

from trendtop.tui.console.actions import SECTIONS, label_of
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.draw.lines import Line, cell, fit, paragraph
from trendtop.tui.console.screens.dialog import Reader

KEY_WIDTH = 9
LEGEND = (
    ("▲2 ▼1 new", "good", "places gained or lost lately, and newcomers to the list"),
    ("↑", "good", "rising: at least twice its earlier rate"),
    ("━━┃━━──", "place", "a value's share of the topic; the tick is its share of everyone else"),
    ("2.8× n=40", "text", "how many times commoner here, and for how many people it is known"),
    ("* ⊥", "text", "an attribute with no focus, and one of which too little is known"),
    ("+412", "good", "the people that a post brought to the topic"),
    ("◆", "warn", "on the timeline, a topic broke out; digits open the demo's chapters"),
    ("ε", "text", "focus: the share of a community's people who miss one of its values"),
    ("ξ", "text", "support: the least share of a topic that a community must hold"),
    ("rp icf", "text", "how much of the community the topic draws, and how rarely topics do"),
)


def _section(name: str) -> list[Line]:
    keys = [
        [*cell(label_of(action), KEY_WIDTH, "accent"), (action.words, "text")] for action in SECTIONS[name]
    ]
    return [[(name, "strong")], *keys, []]


class Help(Reader):
    TITLE = "Help"
    WIDTH = 84

    def text(self, width: int) -> list[Line]:
        left, right = _section("Look") + _section("Time"), _section("Control") + _section("Move")
        lines = [fit(one or [], width // 2) + (other or []) for one, other in zip_longest(left, right)]
        lines.append([("Reading the screen", "strong")])
        for sign, role, meaning in LEGEND:
            for index, line in enumerate(paragraph(meaning, width - KEY_WIDTH - 1, "text")):
                lines.append([*cell("" if index else sign, KEY_WIDTH, role), *line])
        return lines

    def press(self, key: str) -> None:
        super().press("escape" if key == "?" else key)


def show(app: ConsoleApp) -> None:
    Help().pop_up()
