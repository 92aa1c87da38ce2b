import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from trendtop.core.analysis.rings.graph import components


@pytest.mark.parametrize("edges", [0, 1, 100, 250, 600])
def test_components_are_scipys(edges):
    ones, others = np.random.default_rng(edges).integers(0, 400, (2, edges))
    expected = connected_components(coo_array((np.ones(edges), (ones, others)), (400, 400)), directed=False)[
        1
    ]
    least = np.unique(expected, return_index=True)[1]
    assert components(400, ones, others).tolist() == least[expected].tolist()


def test_a_long_chain_is_one_part():
    nodes = np.random.default_rng(0).permutation(5000)
    assert not components(5000, nodes[:-1], nodes[1:]).any()
