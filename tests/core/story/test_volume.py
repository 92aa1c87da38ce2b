import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trendtop.core.story.volume import volume_of

HOUR, DAY, T0 = 3600, 86_400, 1_400_000_000
BURSTS = st.tuples(st.integers(0, 4_000_000_000), st.integers(0, 100 * DAY), st.integers(1, 400))


def undriven(times):
    return volume_of(times, np.full(len(times), -1), 0)


@given(st.lists(BURSTS, min_size=1, max_size=7))
def test_every_post_is_in_its_bin_and_the_chart_fits(bursts):
    random = np.random.default_rng(0)
    times = np.concatenate([start + random.exponential(length, size) for start, length, size in bursts])
    drivers = random.integers(-1, 3, len(times))

    volume = volume_of(times, drivers, 3)

    for span in volume.bins:
        inside = (span.start.timestamp() <= times) & (times < span.start.timestamp() + volume.seconds)
        assert span.by_driver == [np.count_nonzero(inside & (drivers == driver)) for driver in (0, 1, 2, -1)]
    charted = sum(span.posts for stretch in volume.stretches for span in volume.within(stretch))
    assert charted + volume.elsewhere == len(times) == sum(span.posts for span in volume.bins)
    assert charted >= 0.95 * len(times)
    assert 1 <= len(volume.stretches) <= 4
    assert sum((s.end - s.start).total_seconds() for s in volume.stretches) <= 72 * volume.seconds


def test_bursts_of_hours_are_resolved_in_an_archive_of_months():
    random = np.random.default_rng(0)
    bursts = [T0 + day * DAY + random.exponential(HOUR / 2, 1000) for day in (10, 95)]
    volume = undriven(np.concatenate([*bursts, T0 + random.uniform(0, 200 * DAY, 40), [0.0, 4e9]]))
    assert volume.seconds <= 600
    assert len(volume.stretches) == 2


@pytest.mark.parametrize(("posts", "bins"), [(1000, 72), (120, 40), (10, 16)])
def test_the_chart_has_a_bin_for_three_posts_but_from_16_to_72(posts, bins):
    def bin_length(seconds):
        # With half of the posts in the last second, no tail can be cut.
        return undriven(T0 + np.linspace(0, 2 * seconds, posts).clip(max=seconds - 1).round()).seconds

    assert (bin_length(bins), bin_length(bins + 1)) == (1, 2)


@pytest.mark.parametrize(("bursts", "periods"), [(4, 4), (5, 1)])
def test_up_to_four_bursts_are_charted_apart(bursts, periods):
    assert len(undriven(T0 + np.repeat(np.arange(bursts) * 1.0 * DAY, 100)).stretches) == periods


@pytest.mark.parametrize(("stray", "elsewhere"), [(50, 50), (51, 0)])
def test_up_to_5_percent_of_the_posts_are_left_off_the_chart(stray, elsewhere):
    assert undriven(T0 + np.repeat([0.0, DAY], [1000 - stray, stray])).elsewhere == elsewhere


@pytest.mark.parametrize(("gap", "periods"), [(24, 2), (25, 3)])
def test_a_gap_of_over_a_third_of_the_chart_ends_a_busy_period(gap, periods):
    assert len(undriven(T0 + np.repeat([0.0, gap, DAY], 100)).stretches) == periods


def test_a_bins_length_reads_as_words():
    lengths = [undriven(T0 + np.linspace(0, span, 500)).bin_in_words for span in (0, 10 * HOUR, 60 * HOUR)]
    assert lengths == ["second", "10 minutes", "hour"]
