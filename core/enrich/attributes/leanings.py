"""Finds evidence for politics, the four sports and the user's own lists of accounts.

An author who interacts with a listed account leans to that account's value.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import TypeAlias

from msgspec import Struct

from trendtop.core.enrich.attributes.sentiment import NEGATIVE, sentiments
from trendtop.core.enrich.markup import handles_in
from trendtop.core.model.events import Account, Network, Post, ValuePath
from trendtop.core.model.tables import rows_of

Leaning: TypeAlias = tuple[str, ValuePath]
"""An attribute and its value."""
Evidence: TypeAlias = tuple[int, str, ValuePath, float]
"""A post's index in its batch, an attribute, its value, and the weight of the interaction."""
_Table: TypeAlias = dict[str, list[Leaning]]


class LeaningWeights(Struct, frozen=True):
    """Holds the weight of each kind of interaction. An author needs a total of 1 to have a value.

    Quarters add exactly, so a sum does not depend on the order of its posts.
    """

    repost: float = 1.0
    """A repost usually endorses, so one is enough."""
    reply_or_quote: float = 0.5
    """People answer opponents too."""
    mention: float = 0.25
    """A mention shows little more than interest."""


WEIGHTS = LeaningWeights()


class Leanings:
    """Looks up the accounts that posts interact with, in the built-in lists and the user's own.

    `own` pairs each of the user's accounts with a leaning. These hold on any network, and outrank the
    built-in ones. Attributes in `off` are left out.
    """

    def __init__(self, own: Iterable[tuple[str, Leaning]], off: frozenset[str]) -> None:
        # An account in these tables is a handle in lower case, or an id on X.
        rows = rows_of("parties.tsv") + rows_of("teams.tsv")
        on_x: _Table = {
            account: [(attribute, (value,))] for attribute, value, account in rows if attribute not in off
        }
        # An id on X is somebody else's in another source, and so is a handle on another network.
        self._tables: dict[str, _Table] = {
            "x": on_x,
            "": {account: known for account, known in on_x.items() if not account.isdigit()},
            "bluesky": {account: known for account, known in on_x.items() if "." in account},
            "mastodon": {},
        }
        anywhere: _Table = {}
        for account, leaning in own:
            if leaning[0] not in off:
                anywhere.setdefault(account, []).append(leaning)
        for table, (account, leanings) in product(self._tables.values(), anywhere.items()):
            table[account] = [
                kept for kept in table.get(account, ()) if kept[0] not in dict(leanings)
            ] + leanings

    def lists(self, account: Account, network: Network) -> bool:
        """Tell whether interactions with an account are evidence of anything."""
        return bool(_leanings_of(account, self._tables[network]))

    def evidence(self, posts: Sequence[Post]) -> list[Evidence]:
        """Return the evidence in the posts, in their order. A post counts once for each value."""
        evidence: list[Evidence] = []
        for index, post in enumerate(posts):
            table = self._tables[post.network]
            if post.repost_of is not None:
                if leanings := _leanings_of(post.repost_of.author, table):
                    evidence += [(index, *leaning, WEIGHTS.repost) for leaning in dict.fromkeys(leanings)]
            elif "@" in post.text or post.reply_to or post.quote_of or post.mentions:
                weights = _weights_in(post, table)
                evidence += (
                    [(index, *leaning, weight) for leaning, weight in weights.items()] if weights else ()
                )
        # People who answer a politician or a rival team in anger are not supporters.
        written = [index for index, *_ in evidence if posts[index].repost_of is None]
        moods = dict(zip(written, sentiments([posts[index] for index in written]), strict=True))
        return [each for each in evidence if moods.get(each[0]) != NEGATIVE]


def _weights_in(post: Post, table: _Table) -> dict[Leaning, float]:
    """Return each value that a post mentions, answers or quotes, with its greatest weight."""
    weights: dict[Leaning, float] = {}
    if post.mentions is None:
        for handle in handles_in(post.text):
            for leaning in table.get(handle.lower(), ()):
                weights[leaning] = WEIGHTS.mention
    for account in post.mentions or ():
        weights.update(dict.fromkeys(_leanings_of(account, table), WEIGHTS.mention))
    for target in (post.reply_to, post.quote_of):
        if target is not None:
            for leaning in _leanings_of(target.author, table):
                weights[leaning] = WEIGHTS.reply_or_quote
    return weights


def _leanings_of(account: Account, table: _Table) -> Sequence[Leaning]:
    return table.get(account.handle.lower()) or table.get(account.id.lower(), ())
