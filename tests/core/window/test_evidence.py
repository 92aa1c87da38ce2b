"""Both sides of each limit on inferring an author's values."""

import numpy as np
import pytest

from trendtop.core.window.evidence import values_from_evidence
from trendtop.core.window.word_scores import values_from_word_scores


@pytest.mark.parametrize(
    ("weights", "expected"),
    [([], []), ([1], [0]), ([0.99], []), ([2, 0.5, 0.5], [0]), ([1.99, 0.5, 0.5], [])],
)
def test_a_value_needs_a_weight_of_1_and_twice_that_of_the_others(weights, expected):
    _, values = values_from_evidence(np.zeros(len(weights), int), np.arange(len(weights)), np.array(weights))
    assert values.tolist() == expected


@pytest.mark.parametrize(
    ("words", "gender_score", "expected"),
    [
        (500, 0.26, [("23-29",), ("female",)]),
        (500, -0.26, [("23-29",), ("male",)]),
        (500, 0.25, [("23-29",), ()]),
        (500, -0.25, [("23-29",), ()]),
        (499, 0.26, [(), ()]),
    ],
)
def test_the_lexica_need_500_words_and_a_clear_gender_score(words, gender_score, expected):
    found = values_from_word_scores(words * np.array([[1, 25, gender_score]]))
    assert [paths[indices[0]] for indices, paths in found.values()] == expected
