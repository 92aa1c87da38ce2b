"""A recording's gap shows in every output."""

import csv
import json

import pytest
from click.testing import CliRunner

from tests.tui.cli.test_cli import START, lines
from trendtop.core.formats.networks.recording import encode
from trendtop.tui.cli.main import trendtop

GAP = {"start": "2023-11-14T22:18:00Z", "end": "2023-11-14T22:21:00Z", "cause": "disconnected"}
IN_WORDS = "Posts are missing for 3m, 2023-11-14 22:18 to 22:21 UTC (the connection was lost)."


@pytest.fixture
def recording(tmp_path):
    """Ten minutes of a Jetstream recording, of which the fourth to the sixth were lost."""

    def post(n, line):
        record = {"$type": "app.bsky.feed.post", "text": json.loads(line)["text"]}
        commit = {"operation": "create", "collection": record["$type"], "rkey": f"r{n}", "record": record}
        event = {
            "did": f"did:example:{n}",
            "time_us": (START + n) * 10**6,
            "kind": "commit",
            "commit": commit,
        }
        return json.dumps(event).encode()

    posts = [post(n, line) for n, line in enumerate(lines())]
    gap = encode("gap", {"from": START + 180, "to": START + 360})
    path = tmp_path / "night.jsonl"
    path.write_bytes(b"\n".join([encode("start", {}), *posts[:180], gap, *posts[360:], b""]))
    return path


def output(*arguments):
    result = CliRunner().invoke(trendtop, [*map(str, arguments), "--workers=0"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("flags", [[], ["--every", "5m", "--window", "10m"]])
def test_a_report_and_its_exports_tell_of_a_gap_once(recording, tmp_path, flags):
    exports = [f"--export={tmp_path / 'a'}.{suffix}" for suffix in ("json", "csv", "md", "html")]
    assert IN_WORDS in output("report", recording, *flags, *exports)
    assert all(IN_WORDS in (tmp_path / name).read_text("utf-8") for name in ("a.md", "a.html"))
    document = json.loads((tmp_path / "a.json").read_bytes())
    assert document["provenance"]["gaps"] == document["snapshots"][-1]["window"]["gaps"] == [GAP]
    *_, row = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (row["window_gaps"], row["gaps"]) == (f"{GAP['start']}/{GAP['end']}", IN_WORDS)


@pytest.mark.parametrize("call", [["inspect"], ["topic", "local"]])
@pytest.mark.parametrize("held", [100, 500_000])
def test_a_whole_input_tells_of_it_however_long(recording, monkeypatch, call, held):
    monkeypatch.setattr("trendtop.core.runs.input_gaps.MAX_HELD_TIMES", held)
    assert IN_WORDS in output(*call, recording)
    assert json.loads(output(*call, recording, "--json"))["gaps"] == [GAP]


@pytest.mark.parametrize("call", [["inspect"], ["topic", "local"], ["report"], ["report", "--every=1m"]])
def test_a_silence_is_told_alike_by_every_command(tmp_path, call):
    posts = list(lines())
    (tmp_path / "posts.jsonl").write_text("".join(posts[:181] + posts[360:]))
    silence = IN_WORDS.replace("the connection was lost", "the stream fell silent")
    assert silence in output(*call, tmp_path / "posts.jsonl")


def test_a_figure_tells_of_a_gap(recording, tmp_path):
    output("topic", "local", recording, "--figure", tmp_path / "f.svg")
    assert all(IN_WORDS in (tmp_path / name).read_text("utf-8") for name in ("f.svg", "f.csv"))
