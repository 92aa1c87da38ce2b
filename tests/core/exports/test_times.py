"""A spike from 23:00 to 23:59 is shown then, and on that day, in every export."""

import csv
import json
import re

import pytest

from tests.core.exports.test_exports import exported
from trendtop.core import Settings
from trendtop.core.exports import Provenance
from trendtop.core.model.settings import parse_duration
from trendtop.core.runs.intervals import run_intervals

EVENING = 1_709_326_800  # 2024-03-01 21:00 UTC
SETTINGS = Settings(window=parse_duration("1h"), workers=0)
PROVENANCE = Provenance(SETTINGS, ["posts.jsonl"], every=3600)


@pytest.fixture(scope="module")
def snapshots(tmp_path_factory):
    """A post a minute on #steady until 01:29, and as many on #spike in the third hour."""
    posts = [(minute, "#steady") for minute in range(270)] + [(120 + n, "#spike") for n in range(60)]
    path = tmp_path_factory.mktemp("input") / "posts.jsonl"
    records = ({"time": EVENING + 60 * at, "author": f"{tag}{at}", "text": tag} for at, tag in sorted(posts))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return run_intervals(list, [path], SETTINGS, 3600)


def test_episodes_lie_within_the_data_and_a_snapshots_time_is_its_end(tmp_path, snapshots):
    document = json.loads(exported(tmp_path, ".json", snapshots, PROVENANCE))
    times = {
        each["topic"]: [each[name][8:16] for name in ("rise", "peak", "end")] for each in document["episodes"]
    }
    assert times["#spike"] == ["01T23:00", "01T23:00", "01T23:59"]
    assert times["#steady"] == ["01T21:00", "01T21:00", "02T01:29"]
    assert document["snapshots"][2]["time"] == "2024-03-02T00:00:00Z"


def test_the_tables_have_those_times(tmp_path, snapshots):
    rows = list(csv.DictReader(exported(tmp_path, ".csv", snapshots, PROVENANCE).splitlines()))
    assert all(row["episode_rise"] for row in rows)
    assert [row["episode_end"] for row in rows if row["topic"] == "#spike"] == ["2024-03-01T23:59:00Z"]
    assert "| 2024-03-01 23:00 | 23:00 | 23:59 |" in exported(tmp_path, ".md", snapshots, PROVENANCE)


def test_the_chart_draws_the_spike_over_its_own_hour(tmp_path, snapshots):
    page = exported(tmp_path, ".html", snapshots, PROVENANCE)
    labels = re.findall(r'flex:([\d.]+)"><div>([^<]+)</div><div>([^<]+)', page)
    assert [time for *_, time in labels] == ["21:00", "22:00", "23:00", "00:00", "01:00"]
    assert labels[2][1] == "Mar 01" and float(labels[-1][0]) == pytest.approx(29 / 60, abs=0.01)
    outline = re.search(r'#spike over time"><path d="([^"]+)', page)[1]
    assert re.findall(r"V(\d+)H", outline) == ["100", "100", "0", "100", "100"]
    assert page.index("23:00 to 23:59 UTC <bdi") < page.index("<summary>2024-03-02")
