"""An author's age band and gender, from the lexica's scores summed over their posts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trendtop.core.model.attributes import AGE_BAND_STARTS, AGE_BANDS, MAX_AGE
from trendtop.core.model.events import ValuePath

WORDS, AGE, GENDER = range(3)
"""The columns of a post's scores. The last two are sums over its words, intercept included."""

MIN_WORDS = 500

GENDER_MARGIN = 0.25


def values_from_word_scores(sums: NDArray[Any]) -> dict[str, tuple[NDArray[np.int64], list[ValuePath]]]:
    """For age and gender, an index for each author into a list of paths, whose first is unknown."""
    enough = sums[:, WORDS] >= MIN_WORDS
    age, gender = (sums[:, column] / np.maximum(sums[:, WORDS], 1) for column in (AGE, GENDER))
    ages = np.searchsorted(AGE_BAND_STARTS, age, side="right") * (enough & (age <= MAX_AGE))
    genders = np.select([gender > GENDER_MARGIN, gender < -GENDER_MARGIN], [1, 2]) * enough
    return {
        "age": (ages, [(), *[(band,) for band in AGE_BANDS[1:]]]),
        "gender": (genders, [(), ("female",), ("male",)]),
    }
