"""Derives the ten features from the 17 metrics.

The first seven formulas are those of Pal and Counts, with log(x + 1) for log x so that 0 is allowed. The
slides list OT2, OT3 and OT4 without a formula, and the last three features are made of those.
"""

import numpy as np

from trendtop.core.analysis.authorities.metrics import Columns
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.common.arrays import Floats, Indices


def compute_features(metrics: Columns, all_posts: Indices) -> Columns:
    """Apply the formulas to some accounts' metrics.

    Parameters
    ----------
    metrics : 17 arrays of shape (n,), by name
    all_posts : shape (n,)
        Each account's posts in the window, on any topic.

    Returns
    -------
    features : 10 arrays of shape (n,), by name, in the order of `FEATURES`
    """
    originals, replies, topical = metrics["OT1"], metrics["CT1"], topical_posts(metrics)
    return {
        "topical_signal": _ratio(topical, np.maximum(all_posts, topical)),
        "signal_strength": _ratio(originals, originals + metrics["RT1"]),
        "non_chat_signal": _ratio(originals, originals + replies)
        + LIMITS.reply_credit * (replies - metrics["CT2"]) / (replies + 1),
        "repost_impact": metrics["RT2"] * np.log1p(metrics["RT3"]),
        "mention_impact": metrics["M3"] * np.log1p(metrics["M4"]) - metrics["M1"] * np.log1p(metrics["M2"]),
        "information_diffusion": np.log1p(metrics["G3"]) - np.log1p(metrics["G4"]),
        "network_score": np.log1p(metrics["G1"]) - np.log1p(metrics["G2"]),
        "link_rate": _ratio(metrics["OT2"], originals),
        "hashtag_rate": _ratio(metrics["OT4"], originals),
        "self_similarity": metrics["OT3"],
    }


def topical_posts(metrics: Columns) -> Floats:
    """Return each account's posts of every kind on the topic, shape (n,)."""
    return metrics["OT1"] + metrics["CT1"] + metrics["RT1"]


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.maximum(whole, 1)
