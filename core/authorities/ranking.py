"""Scores from features."""

import math

import numpy as np

from trendtop.core.arrays import Floats
from trendtop.core.authorities.metrics import Columns

_erfc = np.frompyfunc(math.erfc, 1, 1)


def merits(features: Columns) -> Floats:
    """A row for each account, on scales where more is better and the tails are short."""
    columns = dict(features)
    for name in ("repost_impact", "mention_impact"):
        columns[name] = np.sign(features[name]) * np.log1p(np.abs(features[name]))
    for name in ("self_similarity", "hashtag_rate"):
        columns[name] = -features[name]
    return np.column_stack(list(columns.values()))


def gaussian_scores(rows: Floats, weights: Floats) -> Floats:
    standard = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 0.15)
    below = _erfc(-standard.clip(-8, 8) / math.sqrt(2)).astype(np.float64) / 2
    scores: Floats = np.exp(np.log(below) @ (weights / weights.sum()))
    return scores
