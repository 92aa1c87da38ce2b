"""Lists what is muted, and undoes it."""

from functools import partial

from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.choices import set_muted
from trendtop.tui.console.screens.dialog import Choice, Picker


class MutePicker(Picker):
    TITLE = "Muted"
    KEYS = "enter unmute · esc close"
    EMPTY = "Nothing is muted. m mutes the topic, or the account, under the cursor."


def show(app: ConsoleApp) -> None:
    view = app.view
    topics = [
        Choice(name, "text", "topic", partial(set_muted, view, "mute", name, False))
        for name in reversed(view.settings.mute)
    ]
    accounts = [
        Choice(
            f"@{name.removeprefix('@')}",
            "text",
            "account",
            partial(set_muted, view, "mute_accounts", name, False),
        )
        for name in reversed(view.settings.mute_accounts)
    ]
    MutePicker(topics + accounts).pop_up()
