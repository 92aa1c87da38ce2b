"""The reverse view: pick a group, and see the topics that it cares about."""

from functools import partial

from trendtop.core.model.events import ValuePath
from trendtop.core.model.snapshot import Group
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import value_name
from trendtop.tui.console import choices
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.draw.themes import role_of
from trendtop.tui.console.screens.dialog import Choice, Picker
from trendtop.tui.console.screens.main import MainPage


class GroupPicker(Picker):
    TITLE = "Who cares about what"
    EMPTY = "Nothing is known yet about the window's authors."


def _name(group: Group) -> str:
    """With what it lies in, so that "canada" finds its cities too."""
    depths = range(len(group.path), 0, -1)
    return ", ".join(dict.fromkeys(value_name(group.attribute, group.path[:depth]) for depth in depths))


def _pick(app: ConsoleApp, group: tuple[str, ValuePath] | None) -> None:
    app.open_page(MainPage)
    app.view.hold(None)
    app.view.choose(None)
    app.view.retune(group=group)


def show(app: ConsoleApp) -> None:
    if not choices.can_retune(app.view):
        return
    everyone = (
        [Choice("Everyone", "strong", "", partial(_pick, app, None))] if app.view.settings.group else []
    )
    groups = [
        Choice(
            _name(group),
            role_of(group.attribute),
            f"{group.attribute} {numerals.short(group.authors):>5}",
            partial(_pick, app, (group.attribute, group.path)),
        )
        for group in sorted(
            app.view.live.groups, key=lambda group: (group.attribute == "device", -group.authors)
        )
    ]
    GroupPicker(everyone + groups).pop_up()
