"""Politics, the four sports and the user's own lists: whoever deals with an account leans to its value."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from trendtop.core.enrich.attributes.sentiment import NEGATIVE, sentiments
from trendtop.core.enrich.topics.extraction import handles_in
from trendtop.core.model.events import Account, Post, ValuePath
from trendtop.core.model.tables import rows_of

Leaning: TypeAlias = tuple[str, ValuePath]
Evidence: TypeAlias = tuple[int, str, ValuePath, float]

# Against `evidence.ENOUGH`. Quarters add exactly, so a sum does not depend on the order of its posts.
REPOST, ANSWER, MENTION = 1.0, 0.5, 0.25

BUILT_IN_TABLES = ("parties.tsv", "teams.tsv")
"""Rows of attribute, value and account: a handle in lower case, or an id on X."""


class Leanings:
    def __init__(self, own: Iterable[tuple[str, Leaning]], off: frozenset[str]) -> None:
        """`own` gives the user's accounts, which hold on any network and outrank the built-in ones."""
        on_x: dict[str, list[Leaning]] = {}
        for table in BUILT_IN_TABLES:
            for attribute, value, account in rows_of(table):
                if attribute not in off:
                    on_x[account] = [(attribute, (value,))]
        anywhere: dict[str, list[Leaning]] = {}
        for account, leaning in own:
            if leaning[0] not in off:
                anywhere.setdefault(account, []).append(leaning)

        def with_own(built_in: dict[str, list[Leaning]]) -> dict[str, list[Leaning]]:
            return built_in | {
                account: [kept for kept in built_in.get(account, ()) if kept[0] not in dict(leanings)]
                + leanings
                for account, leanings in anywhere.items()
            }

        # An id on X is somebody else's in another source, and so is a handle on another network.
        self._tables = {
            "x": with_own(on_x),
            "": with_own({account: known for account, known in on_x.items() if not account.isdigit()}),
            "bluesky": with_own({account: known for account, known in on_x.items() if "." in account}),
            "mastodon": anywhere,
        }

    def evidence(self, posts: Sequence[Post]) -> list[Evidence]:
        found: list[Evidence] = []
        for index, post in enumerate(posts):
            table = self._tables[post.network]
            if post.repost_of is not None:
                if leanings := _leanings_of(post.repost_of.author, table):
                    found += [(index, attribute, path, REPOST) for attribute, path in dict.fromkeys(leanings)]
            elif "@" in post.text or post.reply_to or post.quote_of or post.mentions:
                weights = _weights_in(post, table)
                # People who answer a politician or a rival team in anger are no supporters.
                if weights and sentiments([post]) != [NEGATIVE]:
                    found += [
                        (index, attribute, path, weight) for (attribute, path), weight in weights.items()
                    ]
        return found


def _weights_in(post: Post, table: dict[str, list[Leaning]]) -> dict[Leaning, float]:
    """Each value once, at its heaviest."""
    weights: dict[Leaning, float] = {}
    if post.mentions is None:
        for handle in handles_in(post.text):
            for leaning in table.get(handle.lower(), ()):
                weights[leaning] = MENTION
    else:
        for account in post.mentions:
            weights.update(dict.fromkeys(_leanings_of(account, table), MENTION))
    for target in (post.reply_to, post.quote_of):
        if target is not None:
            for leaning in _leanings_of(target.author, table):
                weights[leaning] = ANSWER
    return weights


def _leanings_of(account: Account, table: dict[str, list[Leaning]]) -> Sequence[Leaning]:
    return table.get(account.handle.lower()) or table.get(account.id.lower(), ())
