from datetime import UTC, datetime, timedelta

import pytest

from trendtop.core.model.events import Gap
from trendtop.core.wording.attributes import describe, describe_briefly
from trendtop.core.wording.gaps import gaps_in_brief, gaps_in_words
from trendtop.core.wording.numerals import times


def gap(minute, seconds, cause="disconnected"):
    start = datetime(2020, 1, 1, 9, minute, tzinfo=UTC)
    return Gap(start, start + timedelta(seconds=seconds), cause)


def test_a_gap_is_told_with_its_length_times_and_cause():
    assert gaps_in_words([]) == gaps_in_brief([]) == ""
    assert gaps_in_words([gap(0, 720)]) == (
        "Posts are missing for 12m, 2020-01-01 09:00 to 09:12 UTC (the connection was lost)."
    )
    assert "09:00:00 to 09:00:20 UTC (a part of" in gaps_in_words([gap(0, 20, "missing part")])


def test_a_gap_of_unknown_length_is_not_called_empty():
    unknown = gap(0, 0, "missing part")
    assert "for an unknown time before 2020-01-01 09:00 UTC" in gaps_in_words([unknown])
    assert gaps_in_brief([unknown]) == "a part missing"
    assert gaps_in_brief([unknown, gap(5, 120)]) == "2 gaps, over 2m missing"


def test_many_gaps_are_totalled_and_the_longest_named_in_order():
    gaps = [gap(0, 180), gap(10, 60), gap(20, 300, "silence"), gap(30, 240), gap(40, 120)]
    words = gaps_in_words(gaps)
    assert words.startswith("Posts are missing for 15m in 5 gaps: 3m,") and words.endswith("and 2 more.")
    assert words.index("09:20") < words.index("09:30") and "09:10" not in words
    assert gaps_in_brief(gaps) == "5 gaps, 15m missing"


@pytest.mark.parametrize(
    ("ratio", "shown"),
    [(2.54, "2.5×"), (40.2, "40×"), (347, "350×"), (999, "1k×"), (41_300, "41k×"), (float("inf"), "huge")],
)
def test_a_ratio_is_rounded_and_never_capped(ratio, shown):
    assert times(ratio) == shown


def test_interest_groups_of_one_theme_are_named_once_and_a_subgroup_with_its_group():
    politics = [("US politics",), ("US politics (Gaza)",), ("art 2",)]
    assert describe({"interest": politics}) == "mostly people in the US politics or art 2 group"
    assert describe_briefly({"interest": [("art", "#oc")]}) == "art: #oc"
    assert describe_briefly({"interest": [("German-language",)], "language": [("de",)]}) == "German-language"
