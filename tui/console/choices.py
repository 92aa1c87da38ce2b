"""Carries out the user's choices about what is listed and how: ranking, pins, mutes and the theme."""

from collections.abc import Iterable
from typing import TypeVar

from trendtop.core.history.ranks import Row
from trendtop.core.history.removals import Shown, account_id_of
from trendtop.core.history.storylines import is_storyline
from trendtop.core.model.settings import Ranking
from trendtop.core.model.snapshot import Ring
from trendtop.tui.console.draw.themes import THEMES
from trendtop.tui.console.mutes import MuteKind, remember, with_mute
from trendtop.tui.console.storylines import title_names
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
        """List the topics by `ranking`, or else go on: from storylines through each ranking, and back."""
        view, available = self.view, bool(self.view.live.snapshot.storylines)
        following = view.settings.rank if view.lists_storylines else next_after(view.settings.rank, RANKINGS)
        if (
            not ranking
            and available
            and not view.lists_storylines
            and (view.saved or following == "community")
        ):
            self.action_storylines()
        elif not ranking and view.saved and view.lists_storylines:
            view.list_storylines(False)
            view.say("The snapshot's topics: r returns to its storylines")
        elif can_retune(view):
            ranking = ranking or following
            view.list_storylines(False)
            view.retune(rank=ranking)
            view.say(f"Ranked by {ranking}: {RANKINGS[ranking]}")

    def action_storylines(self) -> None:
        """List the storylines."""
        self.view.list_storylines(True)
        if self.view.started and not self.view.saved:
            self.view.retune(rank="community")
        self.view.say("Storylines: topics that tell one story, the breaking ones first")

    def action_unfold(self) -> None:
        """Show or hide the topics of the storyline that the cursor is on or in."""
        view, row = self.view, self.view.row
        if row and (row.storyline or row.within):
            key, unfolded = row.within or row.topic.key, view.storylines.unfolded
            view.storylines.unfolded = unfolded ^ {key}
            view.choose(row.topic.key if key not in unfolded else key)
        else:
            view.say("Only a storyline unfolds")

    def action_pin(self) -> None:
        """Pin the selected row to the top of the list, or unpin it."""
        if topic := self.view.topic:
            self.view.toggle_pin(topic.key)
            self.view.say(f"{'Pinned' if topic.key in self.view.pins else 'Unpinned'} {topic.topic}")

    def action_unmute(self, kind: MuteKind, name: str) -> None:
        """Undo the mute of a topic or an account."""
        _set_muted(self.view, kind, name, False)

    def action_unmute_storyline(self, key: str) -> None:
        """Undo the mute of a storyline."""
        names = self.view.storylines.muted.pop(key)
        self.view.retune(mute=with_mute(self.view.settings.mute, key, False))
        self.view.choose(self.view.chosen)
        self.view.say(f"Unmuted {', '.join(names)}")
        for name in names:
            remember("mute", name, False)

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
    """Mute a row's storyline or topic, a ring, or the account behind an authority, a driver or a post."""
    if isinstance(item, Row):
        at = view.rows.index(item)
        below = [row for row in view.rows[at + 1 :] if row.within != item.topic.key]
        neighbours = below or view.rows[:at][-1:]
        view.choose(neighbours[0].topic.key if neighbours else None)
        if item.storyline and len(item.storyline.topics) > 1:
            _mute_storyline(view, item.topic.key, title_names(item.storyline))
        elif item.storyline or not is_storyline(item.topic.key):
            _set_muted(view, "mute", item.storyline.topics[0] if item.storyline else item.topic.topic, True)
    elif isinstance(item, Ring):
        _set_muted(view, "mute", item.id, True)
    elif isinstance(item, Shown):
        _set_muted(view, "mute_accounts", item.handle or account_id_of(item), True)
    else:
        view.say("Nothing here can be muted")


def mute_label(kind: MuteKind, name: str) -> str:
    """Return a muted name as it is shown: an account's starts with @."""
    return name if kind == "mute" else f"@{name.removeprefix('@')}"


def _mute_storyline(view: View, key: str, names: list[str]) -> None:
    """Hide it by its id, whatever topics it gains. An id lasts one run, so later runs mute its names."""
    view.storylines.muted[key] = names
    view.retune(mute=with_mute(view.settings.mute, key, True))  # So that it raises no alert either.
    view.choose(view.chosen)
    view.say(f"Muted {', '.join(names)}: M lists mutes and undoes them")
    for name in names:
        remember("mute", name, True)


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
