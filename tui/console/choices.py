"""The user's choices about what is listed: ranking, pins and mutes."""

from trendtop.core.model.settings import Ranking
from trendtop.tui.console.mutes import MuteKind, remember, with_mute
from trendtop.tui.console.view import View

RANKINGS: dict[Ranking, str] = {
    "community": "topics with a focused community, from many voices",
    "popularity": "topics with the most people",
    "rising": "topics gaining people fastest",
    "paper": "the paper's score as printed, which apps and spam rings win",
}


def can_retune(view: View) -> bool:
    if view.live.status.mode == "saved":
        view.say("Saved snapshots cannot be retuned: replay the capture itself for this")
    return view.started and view.live.status.mode != "saved"


def rank_by(view: View, ranking: Ranking) -> None:
    if can_retune(view):
        view.hold(None)
        view.retune(rank=ranking)
        view.say(f"Ranked by {ranking}: {RANKINGS[ranking]}")


def next_ranking(view: View) -> None:
    order = list(RANKINGS)
    rank_by(view, order[(order.index(view.settings.rank) + 1) % len(order)])


def toggle_pin(view: View) -> None:
    if topic := view.topic:
        view.toggle_pin(topic.key)
        view.say(f"{'Pinned' if topic.key in view.pins else 'Unpinned'} {topic.topic}")


def toggle_numbers(view: View) -> None:
    view.numbers = not view.numbers


def mute_topic(view: View) -> None:
    if topic := view.topic:
        keys = [row.topic.key for row in view.rows]
        at = keys.index(topic.key)
        view.choose(next(iter(keys[at + 1 :] or keys[:at][::-1]), None))
        set_muted(view, "mute", topic.topic, True)


def mute_account(view: View, account_id: str, handle: str) -> None:
    set_muted(view, "mute_accounts", handle or account_id, True)


def set_muted(view: View, kind: MuteKind, name: str, muted: bool) -> None:
    view.retune(**{kind: with_mute(getattr(view.settings, kind), name, muted)})
    shown = name if kind == "mute" else f"@{name.removeprefix('@')}"
    view.say(f"Muted {shown}: M lists mutes and undoes them" if muted else f"Unmuted {shown}")
    remember(kind, name, muted)


def clear_one(view: View) -> None:
    """Escape: undoes the innermost thing that narrows the view."""
    if view.search:
        view.set_search("")
    elif view.held:
        view.hold(None)
    elif view.settings.group and view.live.status.mode != "saved":
        view.retune(group=None)
    else:
        view.choose(None)
