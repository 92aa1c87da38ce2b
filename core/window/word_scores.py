"""Infers an author's age band and gender from the lexica's scores summed over their posts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trendtop.core.model.attributes import AGE_BAND_STARTS, AGE_BANDS, MAX_AGE
from trendtop.core.model.events import ValuePath
from trendtop.core.window.evidence import THRESHOLDS

WORDS, AGE, GENDER = range(3)
"""The columns of a post's scores. The last two are sums over its words, intercept included."""


def values_from_word_scores(sums: NDArray[Any]) -> dict[str, tuple[NDArray[np.int64], list[ValuePath]]]:
    """Infer ages and genders from each author's summed scores, shape (authors, 3).

    Returns, under "age" and "gender", an index for each author and the list of paths that it points into.
    Index 0 is unknown.
    """
    enough = sums[:, WORDS] >= THRESHOLDS.min_words
    age, gender = (sums[:, column] / np.maximum(sums[:, WORDS], 1) for column in (AGE, GENDER))
    ages = np.searchsorted(AGE_BAND_STARTS, age, side="right") * (enough & (age <= MAX_AGE))
    genders = np.where(gender > 0, 1, 2) * (enough & (abs(gender) > THRESHOLDS.min_gender_score))
    return {
        "age": (ages, [(), *[(band,) for band in AGE_BANDS[1:]]]),
        "gender": (genders, [(), ("female",), ("male",)]),
    }
