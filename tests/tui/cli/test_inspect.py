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


def test_unused_fields_are_listed_for_every_kind_of_json(tmp_path):
    plain = {"time": 1_710_406_800, "author": "ana", "text": "up", "lang": "en", "plan": "pro", "empty": None}
    user = {"id": 7, "id_str": "7", "screen_name": "ana", "verified": True}
    tweet = {
        "id_str": "1",
        "created_at": "2024-03-14",
        "text": "up",
        "user": user,
        "scopes": {"a": 1, "b": 2},
    }
    frame = {"columns": ["date", "user", "tweet", "mood"], "data": [["2024-03-14", "ana", "up", "calm"]]}
    for name, record in enumerate((plain, tweet, frame)):
        (tmp_path / str(name)).write_bytes(as_lines(record))
    found = json.loads(inspect(tmp_path, "--json").stdout)["formats"]
    assert [each["unused_columns"] for each in found] == [["plan"], ["scopes", "user.verified"], ["mood"]]
    assert "in user: verified" in inspect(tmp_path).stdout


def test_a_column_that_is_empty_at_first_is_shown_apart(tmp_path):
    (tmp_path / "table").write_text("date,user,text,in_reply_to_id,mood\n2024-03-14,ana,up,,\n")
    (found,) = json.loads(inspect(tmp_path, "--json").stdout)["formats"]
    assert (found["spare_columns"], found["unused_columns"]) == ({"in_reply_to_id": "reply_id"}, ["mood"])
