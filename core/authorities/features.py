"""The ten features that the metrics give."""

import numpy as np

from trendtop.core.arrays import Floats, Indices
from trendtop.core.authorities.audience import Audience
from trendtop.core.authorities.metrics import Columns
from trendtop.core.writings import Writings

CHAT_ALLOWANCE = 0.05
"""The paper's λ: the credit for answering, as against starting, a conversation."""


def derive(writings: Writings, audience: Audience, chosen: Indices, metrics: Columns) -> Columns:
    """Reposts and mentions received count by their credit, and log(x + 1) stands for log x."""
    originals, chats, reposts = metrics["OT1"], metrics["CT1"], metrics["RT1"]
    topical = originals + chats + reposts
    everywhere = np.maximum(writings.topic.window_posts(writings.accounts[chosen]), topical)
    reposted, reposters = _credited_reposts(writings, audience)
    mentions = audience.mentions
    credit = audience.credit_of(mentions)
    mentioned, mentioners = mentions.received(credit * mentions.acts), mentions.received(credit)
    return {
        "topical_signal": _ratio(topical, everywhere),
        "signal_strength": _ratio(originals, originals + reposts),
        "non_chat_signal": _ratio(originals, originals + chats)
        + CHAT_ALLOWANCE * (chats - metrics["CT2"]) / (chats + 1),
        "repost_impact": reposted[chosen] * np.log1p(reposters[chosen]),
        "mention_impact": mentioned[chosen] * np.log1p(mentioners[chosen])
        - metrics["M1"] * np.log1p(metrics["M2"]),
        "information_diffusion": np.log1p(metrics["G3"]) - np.log1p(metrics["G4"]),
        "network_score": np.log1p(metrics["G1"]) - np.log1p(metrics["G2"]),
        "link_rate": _ratio(metrics["OT2"], originals),
        "hashtag_rate": _ratio(metrics["OT4"], originals),
        "self_similarity": metrics["OT3"],
    }


def _credited_reposts(writings: Writings, audience: Audience) -> tuple[Floats, Floats]:
    """RT2 and RT3 by credit. A vote is shared among the voter's reposts; a writing earns one at most."""
    ties = audience.reposts
    credit = audience.credit_of(ties)
    earned = np.bincount(writings.of_post[ties.posts], (credit / ties.acts)[ties.pair], len(writings.row))
    reposted = np.bincount(writings.writer, np.minimum(earned, 1.0), audience.size)
    return reposted.astype(np.float64), ties.received(credit)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.maximum(whole, 1)
