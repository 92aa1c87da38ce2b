"""Finds accounts that did one thing together and are alike: made in one batch, empty, or on one rare app.

Each trait's share of an item's accounts is compared with its share of all the other accounts. Only the
accounts that have the trait are taken, so the ordinary people who did the same thing are not.
"""

from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

import numpy as np

from trendtop.core.analysis.rings.acts import Acts
from trendtop.core.analysis.rings.posts import RingPosts
from trendtop.core.analysis.rings.texts import is_long
from trendtop.core.analysis.rings.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Floats, Indices, Mask, distinct, locate, run_starts
from trendtop.core.model.batch import Flag

_Groups: TypeAlias = tuple[Indices, Indices]
"""Indices of acts, and for each a number that those of one group share."""


def alike_accounts(posts: RingPosts, texts: Indices) -> list[Acts]:
    """Return the acts of the accounts that share an item and a trait. Each such group is one item."""
    if not (posts.created.any() or posts.client.any() or (posts.followers >= 0).any()):
        return []
    acts, is_topic = _acts(posts, texts)
    # A game or a share button posts one text for all its users, through its own app.
    by_hand = (posts.flags[acts.rows] & Flag.AUTOMATED == 0) | posts.is_repost[acts.rows]
    kinds = (
        [*_batches(posts, acts)],
        [*_empty(posts, acts, by_hand)],
        [_on_one_app(posts, acts, by_hand, is_topic)],
    )
    in_batch, is_empty, on_app = (_marked(len(acts.rows), groups) for groups in kinds)
    taken = in_batch | is_empty | on_app

    # A game's players make empty accounts to post its tag from, so those alone own no topic.
    owners = in_batch | on_app | (is_empty & ~is_topic)
    owned = taken & (acts.sizes(owners) >= THRESHOLDS.min_own_share * acts.sizes())
    # A popular item draws all kinds, so one trait and one post are not enough among its accounts.
    taken_posts = np.bincount(posts.accounts[1][distinct(acts.rows[taken])], minlength=len(posts.accounts[0]))
    telling = ~owned & ((in_batch & is_empty) | (acts.times > 1) | (taken_posts[acts.accounts] > 1))
    found = [acts.only(owned)]
    for chosen, numbers in chain(*kinds):
        group = acts.only(chosen)._replace(items=numbers)
        stands = group.sizes(telling[chosen]) >= THRESHOLDS.min_own_share * group.sizes()
        found.append(group.only(stands & telling[chosen]))
    return [group.only(~too_busy(posts, group.accounts, group.items)) for group in found]


def _acts(posts: RingPosts, texts: Indices) -> tuple[Acts, Mask]:
    """Tabulate the long texts, links, reposted accounts and topics, and mark the acts on topics."""
    authors, least = posts.accounts[1], THRESHOLDS.min_accounts
    worded, linking = np.flatnonzero(is_long(posts.sketch)), np.flatnonzero(posts.link)
    reposts = np.flatnonzero(posts.is_repost & (posts.origin_author != 0))
    tables = [
        Acts.shared(authors, posts.topic_rows, posts.topic_keys, least),
        Acts.shared(authors, worded, texts[worded], least),
        Acts.shared(authors, linking, posts.link[linking], least),
        Acts.shared(authors, reposts, posts.origin_author[reposts], least),
    ]
    acts = Acts.join(tables)
    return acts, np.arange(len(acts.rows)) < len(tables[0].rows)


def too_busy(posts: RingPosts, accounts: Indices, groups: Indices) -> Mask:
    """Mark the accounts that post far more than is usual in their groups. All have the shape (members,)."""
    activity = np.log(posts.account_posts[accounts])
    usual = np.bincount(groups, activity)[groups] / np.bincount(groups)[groups]
    return np.asarray(activity > usual + np.log(THRESHOLDS.max_activity_ratio))


def _marked(size: int, groups: list[_Groups]) -> Mask:
    marked = np.zeros(size, np.bool_)
    for chosen, _ in groups:
        marked[chosen] = True
    return marked


def _batches(posts: RingPosts, acts: Acts) -> Iterator[_Groups]:
    """Yield the indices of acts whose accounts were made together, and a number for each one's batch."""
    made, everyone, others = posts.account_created, posts.creation_dates, THRESHOLDS.min_accounts - 1
    left = np.flatnonzero(made[acts.accounts])
    left = left[np.argsort(acts.items[left] << 33 | made[acts.accounts[left]], kind="stable")]
    for _ in range(2):  # A second batch stands out only once the first is set aside.
        keys = acts.items[left] << 33 | made[acts.accounts[left]]
        sizes, changes = np.bincount(keys >> 33), np.zeros(len(left) + 1, np.int32)
        for span in THRESHOLDS.batch_spans:
            starts = np.flatnonzero(keys[others:] - keys[:-others] <= span)
            stops = np.searchsorted(keys, keys[starts] + span, "right")
            its_items, first = np.divmod(keys[starts], 1 << 33)
            usual = np.searchsorted(everyone, first + span, "right") - np.searchsorted(everyone, first)
            found = _stands_out(stops - starts, sizes[its_items], usual, len(everyone))
            np.add.at(changes, starts[found], 1)
            np.add.at(changes, stops[found], -1)
        taken, items = np.cumsum(changes[:-1], dtype=np.int32) > 0, np.right_shift(keys, 33, out=keys)
        yield left[taken], np.cumsum((run_starts(items) | run_starts(taken))[taken])
        left = left[~taken & (np.bincount(items[taken], minlength=len(sizes)) > 0)[items]]


def _empty(posts: RingPosts, acts: Acts, eligible: Mask) -> Iterator[_Groups]:
    """Yield the indices of acts by empty accounts that crowd an item, and each one's item."""
    followers = posts.account_followers
    theirs = followers[acts.accounts]
    known, everyone = theirs >= 0, followers[followers >= 0]
    for limit in THRESHOLDS.follower_limits:
        chosen = np.flatnonzero(eligible & known & (theirs < limit))
        items = acts.items[chosen]
        usual = int(np.count_nonzero(everyone < limit))
        found = _stands_out(np.bincount(items)[items], acts.sizes(known)[chosen], usual, len(everyone))
        yield chosen[found], items[found]


def _on_one_app(posts: RingPosts, acts: Acts, eligible: Mask, is_topic: Mask) -> _Groups:
    """Return the indices of acts through an app that crowds their item, and a number for each such group."""
    rows = np.flatnonzero(posts.client)
    users = Acts.shared(posts.accounts[1], rows, posts.client[rows], THRESHOLDS.min_accounts)
    clients, usual = np.unique(posts.client[users.rows], return_counts=True)
    chosen = np.flatnonzero(eligible & (locate(clients, posts.client) >= 0)[acts.rows])
    apps = np.searchsorted(clients, posts.client[acts.rows[chosen]])
    _, groups, sizes = np.unique(acts.items[chosen] << 32 | apps, return_inverse=True, return_counts=True)
    whole = np.bincount(acts.items)[acts.items[chosen]]
    found = _stands_out(sizes[groups], whole, usual[apps], len(posts.accounts[0]))
    found &= ~is_topic[chosen] | (sizes[groups] >= THRESHOLDS.min_topic_app_share * whole)
    return chosen[found], groups[found]


def _stands_out(inside: Indices, size: Indices, usual: Indices | int, everyone: int) -> Mask:
    """Test whether a trait that `inside` of an item's `size` accounts have is far rarer among the others.

    `usual` of `everyone` have it, the item's accounts included. The arrays have one shape.
    """
    # One is added to each count, so that a window with no other accounts proves nothing.
    others = np.maximum(everyone - size, 0) + 2
    chance = np.minimum(usual - inside + 1, others - 1) / others
    outside = size - inside
    pooled = (inside + chance * others) / (size + others)
    log_likelihood = size * _divergence(inside / size, pooled) + others * _divergence(chance, pooled)
    far_commoner = inside * (1 - chance) >= THRESHOLDS.min_odds_ratio * np.maximum(outside, 0.5) * chance
    enough = (inside >= THRESHOLDS.min_accounts) & (log_likelihood >= THRESHOLDS.min_log_likelihood)
    return np.asarray(enough & far_commoner)


def _divergence(share: Floats, expected: Floats) -> Floats:
    """Return the Kullback-Leibler divergence of two binomial shares."""
    share = share.clip(1e-12, 1 - 1e-12)
    return np.asarray(share * np.log(share / expected) + (1 - share) * np.log((1 - share) / (1 - expected)))
