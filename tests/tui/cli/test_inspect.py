import json

from click.testing import CliRunner

from tests.core.formats.loading import SAMPLES, as_lines, sample
from trendtop.tui.cli.commands.inspect import command


def inspect(*arguments):
    result = CliRunner().invoke(command, [*map(str, arguments), "--workers", "0"], catch_exceptions=False)
    assert result.exit_code == 0
    return result


def test_a_table_shows_its_columns_span_and_counts():
    result = inspect(SAMPLES / "spreadsheet.csv", "--topic-column", "stall")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"Format table separated by semicolons", "author Author", "topic 1 Stall", "Not used Spent"} <= {
        *lines
    }
    assert {"Note dates are read day first", "Authors 4", "Read 6 posts."} <= {*lines}
    assert "2024-03-14 09:00 to 09:35 UTC" in result.stdout
    assert result.stderr == ""


def test_a_folder_is_grouped_by_format_and_counted_as_one_stream(tmp_path):
    for name in ("twitter-stream.jsonl", "x-pages.jsonl", "x-stream.jsonl"):
        (tmp_path / name).write_bytes(sample(name) + b'{"cut')
    (tmp_path / "notes.txt").write_bytes(b"Mine")
    found = json.loads(inspect(tmp_path, "--json").stdout)
    files = {described["format"]: len(described["files"]) for described in found["formats"]}
    assert files == {"Twitter v1.1, JSON Lines": 1, "X API v2, JSON Lines": 2}
    assert [found["input"][count] for count in ("posts", "duplicates", "deletes", "bad")] == [6, 12, 1, 3]
    assert (found["start"], found["end"]) == ("2024-03-14T09:00:00Z", "2024-03-14T09:35:00Z")
    assert found["shares"] == {"reposts": 0.1667, "replies": 0.1667, "quotes": 0.1667, "with_topics": 1}
    assert (found["attributes"]["device"]["share"], found["attributes"]["hockey"]["share"]) == (1, 0)
    assert len(found["notes"]) == 4


def test_private_values_are_not_shown_and_names_stay_text(tmp_path):
    attributes = {"gender": "female", "plan[red]\x1b[2J": "pro"}
    posts = [{"time": 60 + n, "author": n, "text": "", "attributes": attributes} for n in range(40)]
    (tmp_path / "posts.jsonl").write_bytes(as_lines(*posts))
    shown = " ".join(inspect(tmp_path / "posts.jsonl").stdout.split())
    assert "plan[red] [2J 100% pro 100%" in shown
    assert "gender 100% age none" in shown
