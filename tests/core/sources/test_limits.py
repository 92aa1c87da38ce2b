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
from trendtop.core.model.clock import Clock, file_clock, first_time, plausible_range
from trendtop.core.model.settings import Settings
from trendtop.core.sources.order import DisorderDetector, Order, order_of

HOUR, DAY = 3600, 86_400


def times(*seconds):
    return START + np.array(seconds, float)


@pytest.mark.parametrize(
    ("window", "trail", "is_sorted"), [(None, 120, False), (None, 121, True), (30, 30, False), (30, 31, True)]
)
def test_posts_may_trail_by_two_minutes_or_a_shorter_window(tmp_path, window, trail, is_sorted):
    seconds = [*range(200), 199 - trail, 199 - trail, *range(200, 220)]
    read = Read(saved(tmp_path, tweets(seconds)), window=window and timedelta(seconds=window))
    assert read.seconds == (sorted(seconds) if is_sorted else seconds)


@pytest.mark.parametrize(("sound", "strays"), [(10, 3), (1000, 13)])
def test_three_posts_and_one_in_a_hundred_may_be_far_behind(sound, strays):
    for count in (strays, strays + 1):
        stated, detector = times(*[0] * sound, *[-DAY, 0] * count), DisorderDetector(Settings())
        assert (detector.finds_disorder(stated, stated) or detector.ends_in_disorder()) == (count > strays)


@pytest.mark.parametrize(
    ("steps", "order"),
    [
        ([-1] * 21 + [1] * 10, Order.IN_TIME),
        ([-1] * 22 + [1] * 10, Order.NEWEST_FIRST),
        ([-2, 2] * 20, Order.IN_TIME),
        ([-3, 3] * 10 + [1] * 20, Order.IN_TIME),
        ([-3, 3] * 11 + [1] * 18, Order.SHUFFLED),
        # One post far behind is misplaced if it is within an hour, and else absurd.
        ([1] * 100 + [-3599, 3600], Order.IN_RUNS),
        ([1] * 100 + [-3600, 3601], Order.IN_TIME),
        # In a small file, it must be a day away.
        ([1] * 9 + [1 - DAY, DAY], Order.IN_RUNS),
        ([1] * 9 + [-DAY, DAY + 1], Order.IN_TIME),
        # In a sparse file, it must be a thousand usual gaps away.
        ([400] * 9 + [-399_999, 400_399], Order.IN_RUNS),
        ([400] * 9 + [-400_000, 400_400], Order.IN_TIME),
        # Five posts are too few to tell.
        ([1, 1, 1, -DAY], Order.IN_RUNS),
        ([1, 1, 1, 1, -DAY], Order.IN_TIME),
    ],
)
def test_the_order_of_a_sample(steps, order):
    assert order_of(times(*np.cumsum([0, *steps])), Settings()) is order


@pytest.mark.parametrize(("leap", "kept"), [(DAY, True), (DAY + 1, False)])
def test_a_leap_of_over_a_day_in_a_file_needs_the_next_post_to_agree(leap, kept):
    corrected = file_clock(None).observe(times(*range(-40 * HOUR, 1, HOUR), leap, 0)).times
    assert corrected[-2] == START + (leap if kept else 0)


@pytest.mark.parametrize(("days", "longest"), [(1, 182), (50, 1000)])
def test_a_sparse_streams_last_leap_is_believed_unless_it_dwarfs_the_rest(days, longest):
    for excess in (0, 1):
        stated = times(*np.arange(days * 8 + 1) * DAY / 8, (days + longest) * DAY + excess)
        (clock := Clock(DAY)).observe(stated)
        assert clock.latest == stated[-1 - excess]


@pytest.mark.parametrize(("leap", "run", "believed"), [(3600, 1, True), (3601, 10, False), (3601, 11, True)])
def test_one_in_a_hundred_of_a_busy_streams_last_posts_may_be_an_hour_ahead(leap, run, believed):
    stated = times(*range(989), *[988 + leap] * run)
    (clock := Clock()).observe(stated)
    assert clock.latest == START + 988 + leap * believed


@pytest.mark.parametrize(("run", "believed"), [(32, False), (33, True)])
def test_a_run_of_over_32_posts_moves_the_clock(run, believed):
    clocks = Clock().observe(times(*range(100), *[DAY] * run, *range(100, 200))).clocks
    assert clocks[-1] == START + (DAY if believed else 199)


def test_dates_without_a_time_of_day_are_believed():
    days = np.repeat([19_000.0, 19_001, 19_002], [500, 500, 2]) * DAY
    assert plausible_range(days) == (days[0], days[-1])


@pytest.mark.parametrize(("early", "is_missing"), [(182 * DAY, True), (182 * DAY + 1, False)])
def test_a_first_post_dated_early_in_1970_has_no_date(early, is_missing):
    assert first_time(np.array([early, START], float), None) == (START if is_missing else early)


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize(("wild", "absurd"), [(10, True), (11, False)])
def test_one_time_in_a_hundred_at_each_end_may_be_absurd(side, wild, absurd):
    stated = times(*[side * DAY] * wild, *range(1000 - wild))
    sound = stated[wild * absurd :]
    assert plausible_range(stated) == (sound.min(), sound.max())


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
