"""Turns a topic's posts into its list of authorities, each with its reason in words."""

import numpy as np

from trendtop.core.analysis.authorities.candidates import AuthorityCandidates, TopicAccounts
from trendtop.core.analysis.authorities.ranking import rank, top
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.topic_posts import TopicPosts, profile_link
from trendtop.core.common.arrays import Indices
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Authority
from trendtop.core.wording.numerals import counted


def find_authorities(topic: TopicPosts, settings: Settings, limit: int = 10) -> tuple[list[Authority], str]:
    """Rank the accounts worth reading on a topic.

    Parameters
    ----------
    topic : TopicPosts
        The topic's posts, as `Engine.topic_posts` gives them.
    settings : Settings
        Its `weights`, `authority_rank`, `criterion` and `seed` are used.
    limit : int
        The most authorities to return.

    Returns
    -------
    authorities : list of Authority
        The best comes first. Muted and hidden accounts are never listed.
    note : str
        Why there are few or none, who was left out, and what stood in for follows. It may be empty.
    """
    accounts = TopicAccounts(OriginalPosts(topic), stated=topic.has_likes)
    few = not len(accounts.noticed) or len(accounts.credible) < LIMITS.min_observed_authorities
    if (
        few
        and not topic.has_likes
        and max(topic.posts["stated_likes"].max(), topic.posts["stated_reposts"].max()) > 0
    ):
        accounts = TopicAccounts(accounts.originals, stated=True)
    if not len(accounts.noticed):
        return [], f"no writer was reposted or mentioned by {accounts.min_audience} people or more"
    if not len(accounts.credible):
        return [], _left_out(accounts, accounts.noticed)

    # Those who may not be named are ranked with the rest, so that muting one account moves no other.
    candidates = accounts.candidates(at_least=limit)
    scores, in_cluster = rank(candidates, settings)
    nameable = np.flatnonzero(accounts.originals.name_sources[candidates.accounts] >= 0)
    if not len(nameable):
        return [], "its authorities are muted or ask not to be shown"
    best = nameable[top(scores[nameable], in_cluster[nameable], limit)]
    # In a short window, one tidy post with two reposters scores well. It is listed, but not first.
    scores = scores * accounts.backing(candidates.accounts)
    best = best[np.argsort(-scores[best], kind="stable")]

    notes = []
    rejected = np.setdiff1d(accounts.noticed, accounts.credible, assume_unique=True)
    if len(missed := rejected[accounts.votes.audience[rejected] >= LIMITS.min_noted_audience]):
        notes.append(_left_out(accounts, missed))
    elif len(best) < limit and len(accounts.noticed) == len(best):
        notes.append(f"no other writer was reposted or mentioned by {accounts.min_audience} people")
    elif len(best) < limit and len(rejected):
        notes.append(_left_out(accounts, rejected))
    if not len(topic.follows):
        notes.append("reposts and replies stand in for follows")
    return [_authority(accounts, candidates, index, scores[index]) for index in best], "; ".join(notes)


def _authority(
    accounts: TopicAccounts, candidates: AuthorityCandidates, index: int, score: float
) -> Authority:
    account, followers = candidates.accounts[index], int(candidates.stats.followers[index])
    post = accounts.originals.text_of(accounts.originals.name_sources[account])
    features = {name: round(float(column[index]), 4) for name, column in candidates.features.items()}
    metrics = {name: round(float(column[index]), 4) for name, column in candidates.metrics.items()}
    applause = accounts.applause
    reasons = []
    if applause.stated_reposts[account]:
        reasons.append(counted(int(max(applause.stated_reposts[account], metrics["RT3"])), "repost"))
    elif metrics["RT3"]:
        reasons.append(
            f"{counted(int(metrics['RT3']), 'reposter')} over {counted(int(metrics['RT2']), 'post')}"
        )
    if applause.stated_likes[account] > applause.likers[account]:
        reasons.append(counted(int(applause.stated_likes[account]), "like"))
    elif applause.likers[account]:
        reasons.append(f"liked by {applause.likers[account]:,.0f}")
    if metrics["M4"]:
        reasons.append(f"mentioned by {metrics['M4']:,.0f}")
    if candidates.stats.window_posts[index] >= LIMITS.min_posts_for_share:
        reasons.append(f"{max(features['topical_signal'], 0.01):.0%} on topic")
    votes = accounts.votes
    doubtful = votes.audience[account] > 0 and votes.kept_share[account] < LIMITS.caution_share
    doubtful |= votes.ring_share[account] >= LIMITS.caution_ring_share
    return Authority(
        id=post.author_id,
        handle=post.handle,
        score=round(float(score), 4),
        features=features,
        metrics=metrics,
        reason=", ".join(reasons),
        caution=votes.main_penalty(account).value if doubtful else "",
        followers=followers if followers >= 0 else None,
        link=profile_link(post.network, post.author_id, post.handle),
    )


def _left_out(accounts: TopicAccounts, rejected: Indices) -> str:
    """Say how many were left out, with the main penalty of the one with the largest audience."""
    penalty = accounts.votes.main_penalty(rejected[accounts.votes.audience[rejected].argmax()])
    return f"{counted(len(rejected), 'account')} left out ({penalty.value})"
