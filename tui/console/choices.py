"""Carries out the user's choices about what is listed and how: ranking, pins, mutes and the theme."""

from collections.abc import Iterable
from typing import TypeVar

from trendtop.core.history.ranks import Row
from trendtop.core.history.removals import account_id_of
from trendtop.core.model.settings import Ranking
from trendtop.core.model.snapshot import Authority, Driver, ShownPost
from trendtop.tui.console.draw.themes import THEMES
from trendtop.tui.console.mutes import MuteKind, remember, with_mute
from trendtop.tui.console.view import View

Name = TypeVar("Name", bound=str)

RANKINGS: dict[Ranking, str] = {
    "community": "topics with a focused community, from many voices",
    "popularity": "topics with the most people",
    "rising": "topics gaining people fastest",
    "paper": "the paper's score as printed, which apps and spam rings win",
}


class ListActions:
    """These are the app's actions that change the list of topics or its look."""

    view: View

    def action_rank(self, ranking: Ranking | None = None) -> None:
        """Rank the topics by `ranking`, or by the next ranking."""
        if can_retune(self.view):
            ranking = ranking or next_after(self.view.settings.rank, RANKINGS)
            self.view.hold(None)
            self.view.retune(rank=ranking)
            self.view.say(f"Ranked by {ranking}: {RANKINGS[ranking]}")

    def action_pin(self) -> None:
        """Pin the selected topic to the top of the list, or unpin it."""
        if topic := self.view.topic:
            self.view.toggle_pin(topic.key)
            self.view.say(f"{'Pinned' if topic.key in self.view.pins else 'Unpinned'} {topic.topic}")

    def action_unmute(self, kind: MuteKind, name: str) -> None:
        """Undo the mute of a topic or an account."""
        _set_muted(self.view, kind, name, False)

    def action_numbers(self) -> None:
        """Show or hide the score, ε, rp and icf."""
        self.view.numbers = not self.view.numbers

    def action_set_theme(self, name: str = "") -> None:
        """Change to the named theme, or to the next."""
        self.view.theme = name or next_after(self.view.theme, THEMES)
        self.view.say(f"Theme: {self.view.theme}")


def next_after(name: Name, names: Iterable[Name], steps: int = 1) -> Name:
    """Return the name that comes `steps` after `name`, going round at the ends."""
    order = list(names)
    return order[(order.index(name) + steps) % len(order)]


def can_retune(view: View) -> bool:
    """Tell whether there is an analysis to retune, and tell the user if there never will be."""
    if view.saved:
        view.say("Saved snapshots cannot be retuned: replay the capture itself for this")
    return view.started and not view.saved


def mute(view: View, item: object) -> None:
    """Mute a row's topic, or the account behind an authority, a driver or a post."""
    if isinstance(item, Row):
        at = view.rows.index(item)
        neighbours = view.rows[at + 1 :] or view.rows[:at][-1:]
        view.choose(neighbours[0].topic.key if neighbours else None)
        _set_muted(view, "mute", item.topic.topic, True)
    elif isinstance(item, Authority | Driver | ShownPost):
        _set_muted(view, "mute_accounts", item.handle or account_id_of(item), True)
    else:
        view.say("Nothing here can be muted")


def mute_label(kind: MuteKind, name: str) -> str:
    """Return a muted name as it is shown: an account's starts with @."""
    return name if kind == "mute" else f"@{name.removeprefix('@')}"


def _set_muted(view: View, kind: MuteKind, name: str, muted: bool) -> None:
    view.retune(**{kind: with_mute(getattr(view.settings, kind), name, muted)})
    label = mute_label(kind, name)
    view.say(f"Muted {label}: M lists mutes and undoes them" if muted else f"Unmuted {label}")
    remember(kind, name, muted)


def clear_one_filter(view: View) -> None:
    """Clear the first that is set of the search, the frozen view, the group and the selection."""
    if view.search:
        view.set_search("")
    elif view.held:
        view.hold(None)
    elif view.settings.group and not view.saved:
        view.retune(group=None)
    else:
        view.choose(None)
