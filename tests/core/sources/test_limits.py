"""Both sides of each limit on order, absurd times and archives. The numbers are literal on purpose."""

import gzip
import io
import tarfile
from datetime import timedelta

import numpy as np
import pytest

from tests.core.sources.captures import START, Read, saved, tweet, tweets, zip_of
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import zstd
from trendtop.core.model.clock import Clock, FileClock, chart_start, first_time, plausible_range
from trendtop.core.model.settings import Settings
from trendtop.core.sources.order import DisorderDetector, Order, order_of

DAY = 86_400


def times(*seconds):
    return START + np.array(seconds, float)


@pytest.mark.parametrize(
    ("window", "trail", "is_sorted"), [(None, 120, False), (None, 121, True), (30, 30, False), (30, 31, True)]
)
def test_posts_may_trail_by_two_minutes_or_a_shorter_window(tmp_path, window, trail, is_sorted):
    seconds = [*range(200), 199 - trail, 199 - trail, *range(200, 220)]
    read = Read(saved(tmp_path, tweets(seconds)), window=window and timedelta(seconds=window))
    assert read.seconds == (sorted(seconds) if is_sorted else seconds)


@pytest.mark.parametrize(("sound", "strays"), [(1, 3), (1000, 13)])
def test_three_posts_and_one_in_a_hundred_may_be_far_behind(sound, strays):
    for count in (strays, strays + 1):
        stated = times(*[0] * sound, *[-DAY, 0] * count)
        assert DisorderDetector(Settings()).finds_disorder(stated, stated) == (count > strays)


@pytest.mark.parametrize(
    ("steps", "order"),
    [
        ([-1] * 21 + [1] * 10, Order.IN_TIME),
        ([-1] * 22 + [1] * 10, Order.NEWEST_FIRST),
        ([-2, 2] * 20, Order.IN_TIME),
        ([-3, 3] * 10 + [1] * 20, Order.IN_TIME),
        ([-3, 3] * 11 + [1] * 18, Order.SHUFFLED),
        # One post far behind is misplaced if it is within a thousand usual gaps, and else absurd.
        ([1] * 9 + [-999, 1000], Order.IN_RUNS),
        ([1] * 9 + [-1000, 1001], Order.IN_TIME),
        # Five posts are too few to tell.
        ([1, 1, 1, -5000], Order.IN_RUNS),
        ([1, 1, 1, 1, -5000], Order.IN_TIME),
    ],
)
def test_the_order_of_a_sample(steps, order):
    assert order_of(times(*np.cumsum([0, *steps])), Settings()) is order


@pytest.mark.parametrize(("leap", "kept"), [(DAY, True), (DAY + 1, False)])
def test_a_leap_of_over_a_day_in_a_file_needs_the_next_post_to_agree(leap, kept):
    corrected = FileClock(None).observe(times(0, 0, leap, 0)).times
    assert corrected[2] == START + (leap if kept else 0)


@pytest.mark.parametrize(
    ("clock", "days", "longest"),
    [(Clock, 1, 182), (Clock, 300, 300), (FileClock, 1, 182), (FileClock, 50, 1000)],
)
def test_a_last_leap_is_believed_unless_it_dwarfs_the_rest(clock, days, longest):
    for excess in (0, 1):
        stated = times(*np.arange(days * 8 + 1) * DAY / 8, (days + longest) * DAY + excess)
        (judge := clock(DAY)).observe(stated)
        assert judge.latest == stated[-1 - excess]


@pytest.mark.parametrize(("early", "is_missing"), [(182 * DAY, True), (182 * DAY + 1, False)])
def test_a_first_post_dated_early_in_1970_has_no_date(early, is_missing):
    assert first_time(np.array([early, START], float), None) == (START if is_missing else early)


def test_one_time_at_each_end_may_be_absurd():
    far = 183 * DAY
    assert plausible_range(times(-far, 0, 5, 9, far)) == (START, START + 9)
    assert plausible_range(times(-182 * DAY, 0, 9, far, far)) == (START - 182 * DAY, START + far)


@pytest.mark.parametrize(("early", "start"), [(10, 0), (11, -DAY)])
def test_one_post_in_a_hundred_may_fall_before_a_chart(early, start):
    assert chart_start(times(*[-DAY] * early, *range(1000 - early)), START + 1000) == START + start


def test_archives_may_be_nested_three_deep(tmp_path):
    three = zip_of({"a": zip_of({"b": zip_of({"c": tweet(1, 1)})})})
    assert Read(saved(tmp_path, three)).events == [1]
    with pytest.raises(TrendtopError, match="the limit"):
        Read(saved(tmp_path, zip_of({"d": three})))


@pytest.mark.parametrize(
    ("noise_kilobytes", "megabytes", "refused"),
    [(0, 250, False), (0, 265, True), (500, 345, False), (500, 365, True)],
)
def test_an_archive_may_unpack_to_200_times_its_size_plus_256_megabytes(
    tmp_path, noise_kilobytes, megabytes, refused
):
    with zstd.open(path := tmp_path / "archive", "wb") as packed:
        with tarfile.open(fileobj=packed, mode="w|") as archive:
            for name, data in {
                "a": tweet(1, 1),
                ".b": np.random.default_rng(0).bytes(noise_kilobytes << 10),
            }.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
        for _ in range(megabytes):
            packed.write(bytes(1 << 20))
    if refused:
        with pytest.raises(TrendtopError, match="past the limit"):
            Read(path)
    else:
        assert Read(path).events == [1]


@pytest.mark.parametrize(("pack", "restarts"), [(bytes, 0), (gzip.compress, 1)])
def test_an_uncompressed_file_is_sampled_at_every_sixteenth(tmp_path, pack, restarts):
    # Only the sample that ends 5/16 of the way through sees these posts.
    seconds = [100 if 4900 <= n < 4990 else n for n in range(16_000)]
    data = b"".join(tweet(10**5 + n, second) for n, second in enumerate(seconds))
    read = Read(saved(tmp_path, pack(data)))
    assert (read.seconds, read.restarts) == (sorted(seconds), restarts)
