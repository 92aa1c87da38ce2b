"""Every action by name."""

from functools import partial

from trendtop.tui.console import choices, playback
from trendtop.tui.console.actions import SECTIONS, label_of
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.draw.themes import THEMES
from trendtop.tui.console.screens.dialog import Choice, Picker


class Palette(Picker):
    TITLE = "Commands"


def show(app: ConsoleApp) -> None:
    view = app.view
    commands = [
        Choice(action.words, "text", label_of(action), partial(action.run, app))
        for section in ("Look", "Control", "Time")
        for action in SECTIONS[section]
    ]
    commands += [
        Choice(f"rank by {name}", "text", "", partial(choices.rank_by, view, name))
        for name in choices.RANKINGS
    ]
    commands += [
        Choice(f"theme: {name}", "text", "", partial(setattr, app, "colours", name)) for name in THEMES
    ]
    commands += [
        Choice(
            f"chapter: {chapter.title}",
            "text",
            playback.CHAPTER_KEYS[index : index + 1],
            partial(playback.open_chapter, view, index),
        )
        for index, chapter in enumerate(view.live.status.chapters)
    ]
    Palette(commands).pop_up()
