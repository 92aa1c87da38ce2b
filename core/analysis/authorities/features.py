"""The features that the metrics give."""

import numpy as np

from trendtop.core.analysis.authorities.metrics import Columns
from trendtop.core.common.arrays import Floats, Indices

CHAT_ALLOWANCE = 0.05
"""The paper's λ: the credit for answering, as against starting, a conversation."""


def derive(metrics: Columns, all_posts: Indices) -> Columns:
    """The paper's formulas, with log(x + 1) for log x. `all_posts` counts posts on any topic."""
    originals, chats, reposts = metrics["OT1"], metrics["CT1"], metrics["RT1"]
    topical = topical_posts(metrics)
    return {
        "topical_signal": _ratio(topical, np.maximum(all_posts, topical)),
        "signal_strength": _ratio(originals, originals + reposts),
        "non_chat_signal": _ratio(originals, originals + chats)
        + CHAT_ALLOWANCE * (chats - metrics["CT2"]) / (chats + 1),
        "repost_impact": metrics["RT2"] * np.log1p(metrics["RT3"]),
        "mention_impact": metrics["M3"] * np.log1p(metrics["M4"]) - metrics["M1"] * np.log1p(metrics["M2"]),
        "information_diffusion": np.log1p(metrics["G3"]) - np.log1p(metrics["G4"]),
        "network_score": np.log1p(metrics["G1"]) - np.log1p(metrics["G2"]),
        "link_rate": _ratio(metrics["OT2"], originals),
        "hashtag_rate": _ratio(metrics["OT4"], originals),
        "self_similarity": metrics["OT3"],
    }


def topical_posts(metrics: Columns) -> Floats:
    return metrics["OT1"] + metrics["CT1"] + metrics["RT1"]


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.maximum(whole, 1)
