import threading
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trendtop.core.common.queues import BoundedQueue


def test_items_come_in_order_and_an_error_after_the_last():
    def items():
        yield from range(100)
        raise OSError("cut")

    found = []
    with pytest.raises(OSError, match="cut"):
        found.extend(BoundedQueue(3).fill_from(items()).until(threading.Event()))
    assert found == list(range(100))


def test_a_producer_runs_only_so_far_ahead_and_ends_on_close():
    made = count()
    queue = BoundedQueue(3).fill_from(made)
    assert [queue.get(5), queue.get(5, only_if=lambda item: item > 1), queue.get(5)] == [0, None, 1]
    queue.close(timeout=None)
    assert next(made) <= 2 + 3 + 1


@given(st.lists(st.integers(1, 12)))
def test_eviction_keeps_the_newest_that_fit_and_loses_none(weights):
    queue, evicted = BoundedQueue(10, lambda weight: weight), []
    for weight in weights:
        evicted += queue.put_evicting(weight)
    queue.finish()
    kept = list(queue.until(threading.Event()))
    assert evicted + kept == weights
    assert sum(kept) <= 10 or len(kept) == 1
    assert not evicted or sum(kept) + evicted[-1] > 10
