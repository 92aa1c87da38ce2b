"""From a topic's posts to its list of authorities, each with its reason in words."""

import numpy as np

from trendtop.core.analysis.authorities.candidates import MOST_CANDIDATES, Candidates, Field
from trendtop.core.analysis.authorities.ranking import best, rank
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.topic_posts import TopicPosts, profile_link
from trendtop.core.common.arrays import Indices
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Authority

CAUTION = 0.6
"""An authority carries a caution when its audience is worth less than this share of its size."""
MISSED_AUDIENCE = 10
"""The note owns up to leaving out an account that so many people reposted or mentioned."""
TELLING_POSTS = 5
"""The reason gives the share of an account's posts that are on the topic once it has so many."""


def list_authorities(topic: TopicPosts, settings: Settings, limit: int) -> tuple[list[Authority], str]:
    writings = OriginalPosts(topic)
    field = Field(writings)
    if not len(field.noticed):
        return [], f"no writer was reposted or mentioned by {field.quorum} people or more"
    if not len(field.credible):
        return [], _left_out(field, field.noticed)

    candidates = field.candidates(max(MOST_CANDIDATES, limit))
    scores, members = rank(candidates, settings)
    # The unlisted are ranked with the rest, so that muting one account moves no other.
    signatures = writings.signatures[candidates.accounts]
    listed = np.flatnonzero(signatures >= 0)
    if not len(listed):
        return [], "its authorities are muted or ask not to be shown"
    authorities = [
        _authority(field, candidates, place, signatures[place], scores[place])
        for place in listed[best(scores[listed], members[listed], limit)]
    ]

    notes = []
    doubted = np.setdiff1d(field.noticed, field.credible, assume_unique=True)
    if len(missed := doubted[field.credit.people[doubted] >= MISSED_AUDIENCE]):
        notes.append(_left_out(field, missed))
    elif len(authorities) < limit and len(field.noticed) == len(authorities):
        notes.append(f"no other writer was reposted or mentioned by {field.quorum} people")
    elif len(authorities) < limit and len(doubted):
        notes.append(_left_out(field, doubted))
    if not len(topic.follows):
        notes.append("reposts and replies stand in for follows")
    return authorities, "; ".join(notes)


def _authority(field: Field, candidates: Candidates, place: int, signature: int, score: float) -> Authority:
    account, byline = candidates.accounts[place], field.writings.byline(signature)
    features = {name: round(float(column[place]), 4) for name, column in candidates.features.items()}
    metrics = {name: round(float(column[place]), 4) for name, column in candidates.metrics.items()}
    followers = int(candidates.standing.followers[place])
    reasons = []
    if metrics["RT3"]:
        reasons.append(f"{_counted(metrics['RT3'], 'reposter')} over {_counted(metrics['RT2'], 'post')}")
    if metrics["M4"]:
        reasons.append(f"mentioned by {metrics['M4']:,.0f}")
    if candidates.standing.window_posts[place] >= TELLING_POSTS:
        reasons.append(f"{max(features['topical_signal'], 0.01):.0%} on topic")
    return Authority(
        id=byline.author_id,
        handle=byline.handle,
        score=round(float(score), 4),
        features=features,
        metrics=metrics,
        reason=", ".join(reasons),
        caution=field.credit.chief_doubt(account).value if field.credit.soundness[account] < CAUTION else "",
        followers=followers if followers >= 0 else None,
        link=profile_link(byline.network, byline.author_id, byline.handle),
    )


def _left_out(field: Field, accounts: Indices) -> str:
    """With the doubt that weighs most on the one with the largest audience."""
    doubt = field.credit.chief_doubt(accounts[field.credit.people[accounts].argmax()])
    return f"{_counted(len(accounts), 'account')} left out ({doubt.value})"


def _counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"
