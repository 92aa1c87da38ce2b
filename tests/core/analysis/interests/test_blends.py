import numpy as np
import pytest

from trendtop.core.analysis.interests.blends import unblended
from trendtop.core.analysis.interests.clustering import NO_GROUP, graph_of


def groups_of(sizes, crossing, earlier=None):
    """Put crowds in one group, each as a subgroup with a share of its ties to the first, and unblend it."""
    rng, starts = np.random.default_rng(0), np.cumsum([0, *sizes])
    crowds = np.repeat(np.arange(len(sizes)), sizes)
    actors = np.repeat(np.arange(len(crowds)), 20)
    aimed = np.where(rng.random(len(actors)) < np.take(crossing, crowds[actors]), 0, crowds[actors])
    graph = graph_of(actors, rng.integers(starts[aimed], starts[aimed + 1]), len(crowds))
    before = np.take(earlier or [NO_GROUP] * len(sizes), crowds)
    top, _ = unblended(graph, np.zeros_like(crowds), crowds, before, np.ones(len(crowds), bool))
    assert (top == top[starts[crowds]]).all()
    return top[starts[:-1]].tolist()


def test_a_crowd_that_hardly_touches_the_rest_becomes_a_group():
    assert groups_of([400, 100, 80], [0, 0.3, 0.02]) == [0, 0, 1]


@pytest.mark.parametrize(("size", "expected"), [(49, [0, 0]), (50, [0, 1])])
def test_a_small_crowd_stays_with_a_large_one(size, expected):
    assert groups_of([400, size], [0, 0]) == expected


def test_small_crowds_do_not_blur_a_part_that_is_no_clear_majority():
    assert groups_of([100, 40, 40], [0, 0, 0]) == [0, 1, 1]


@pytest.mark.parametrize(
    ("crossing", "earlier", "expected"),
    [(0.04, None, [0, 1]), (0.04, [3, 3], [0, 0]), (0.11, None, [0, 0]), (0.11, [3, 4], [0, 1])],
)
def test_near_the_limit_crowds_stay_as_they_were(crossing, earlier, expected):
    assert groups_of([400, 200], [0, crossing], earlier) == expected
