"""`posts`, `brief`, times that count back from the end, and `--timezone`."""

import gzip
import json
import os

import pytest
from click.testing import CliRunner

from tests.tui.cli.test_cli import run
from trendtop.core.search import collecting
from trendtop.tui.cli.main import trendtop

START = 1_699_999_200  # 2023-11-14 22:00 UTC
NEWS = "Police have closed the Kestrel bridge after a barge hit it, says witness"
MARKUP = "<script>[x](y)\x1b[2J"


def commit(n, second, operation="create", collection="app.bsky.feed.post", **record):
    change = {"operation": operation, "collection": collection, "rkey": f"r{n}"}
    change |= {"record": {"$type": collection, **record}} if record else {}
    return {
        "did": f"did:example:{n}",
        "time_us": (START + second) * 10**6,
        "kind": "commit",
        "commit": change,
    }


def uri(n):
    return f"at://did:example:{n}/app.bsky.feed.post/r{n}"


def repost(n, second, of):
    return commit(n, second, collection="app.bsky.feed.repost", subject={"uri": uri(of)})


def write(path, events):
    path.write_bytes(gzip.compress("".join(json.dumps(event) + "\n" for event in events).encode()))
    return path


@pytest.fixture(scope="module")
def events():
    """An hour of chatter, a post every four seconds. From 40 minutes on, half are on one invented story."""

    def text(n):
        return f"{NEWS} w{n} {MARKUP} #bridgeclosed" if n >= 600 and n % 2 else f"note w{n} #tag{n % 3}"

    return [commit(n, 4 * n, text=text(n), langs=["en"]) for n in range(900)]


@pytest.fixture(scope="module")
def capture(events, tmp_path_factory):
    return write(tmp_path_factory.mktemp("input") / "hour.jsonl.gz", events)


def output(*arguments):
    result = CliRunner().invoke(trendtop, [*map(str, arguments), "--workers=0"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def records(*arguments):
    return [json.loads(line) for line in output(*arguments, "--json").splitlines()]


def test_posts_lists_each_match_with_the_fixed_fields(capture):
    [post] = records("posts", capture, "--match", "w601 OR w602", "--match", "barge*")
    assert (post["id"], post["time"], post["reposts"], post["handle"]) == (
        uri(601),
        "2023-11-14T22:40:04Z",
        0,
        "",
    )
    assert post["text"].startswith(NEWS) and post["link"].endswith("/did:example:601/post/r601")
    assert "\x1b" not in output("posts", capture)
    assert output("posts", capture, "--match", '"\'); DROP TABLE posts; --"') == ""


def test_posts_counts_reposts_and_heeds_removals_however_late_they_come(events, tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "STEP_POSTS", 50)
    closing = {"did": "did:example:3", "active": False, "status": "deleted"}
    late = [
        *(repost(n, 3600, of=1) for n in (1001, 1002, 1003)),
        repost(1004, 3600, of=2),
        commit(1003, 3601, "delete", "app.bsky.feed.repost"),
        commit(2, 3601, "delete"),
        {"did": "did:example:3", "time_us": (START + 3602) * 10**6, "kind": "account", "account": closing},
    ]
    path = write(tmp_path / "a.jsonl.gz", events + late)
    listed = records("posts", path, "--order", "reposts")
    assert (len(listed), listed[0]["id"], listed[0]["reposts"], listed[1]["reposts"]) == (898, uri(1), 2, 0)
    assert [post["id"] for post in records("posts", path, "--to", START + 20)] == [uri(0), uri(1), uri(4)]


@pytest.mark.parametrize(
    ("times", "first", "last"),
    [
        (["--since", "1m"], 884, 899),
        (["--from", "10m", "--to", "-5m"], 749, 823),
        (["--from", "22:30", "--to", "22:31"], 450, 464),
        (["--from", "17:30", "--timezone", "America/Toronto"], 450, 899),
        (["--from", "2023-11-15T04:00", "--timezone", "+05:30"], 450, 899),
        (["--since", "2w"], 0, 899),
    ],
)
def test_a_time_may_count_back_from_the_end_and_is_in_the_zone_shown(capture, times, first, last):
    listed = records("posts", capture, *times)
    assert (listed[0]["id"], listed[-1]["id"]) == (uri(first), uri(last))


def test_every_command_on_saved_input_takes_a_span(capture):
    assert records("report", capture, "--since", "1m")[0]["window"]["posts"] == 16


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (["posts", "FILE", "--match", 'a "b'], 'character 3 of the query: a >>>"b'),
        (["report", "FILE", "--track", "x=gender:female"], "private to an account"),
        (["brief", "FILE", "--timezone", "Lisbom"], "did you mean Europe/Lisbon?"),
        (["brief", "FILE", "--from", "1m", "--to", "5m"], "--from is not before --to"),
        (["posts", "-", "--since", "8h"], "no end to count back from"),
    ],
)
def test_a_wrong_call_gets_one_line(capture, call, message):
    result = run(*(capture if word == "FILE" else word for word in call))
    assert result.returncode == 2 and message in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "call", [["report", "--every=30m"], ["topic", "tag1"], ["brief"], ["posts"], ["inspect"]], ids=str
)
def test_every_time_that_people_read_is_in_the_zone_and_json_stays_in_utc(capture, call):
    text = output(*call, capture, "--timezone", "Asia/Tokyo")
    assert "2023-11-15 07:" in text and not any(utc in text for utc in ("UTC", "11-14", " 22:", " 23:"))
    if call != ["inspect"]:
        assert records(*call, capture, "--timezone", "Asia/Tokyo") == records(*call, capture)
    assert not os.environ.get("TRENDTOP_TIMEZONE")


def test_a_brief_tells_the_break_and_its_exports_keep_text_as_text(capture, tmp_path):
    exports = [tmp_path / name for name in ("a.md", "a.html", "a.json")]
    entries = records("brief", capture, *(f"--export={path}" for path in exports))
    [broke] = [entry for entry in entries if entry["event"] == "broke"]
    assert broke["time"].startswith("2023-11-14T22:40") and broke["text"].startswith(NEWS)
    assert "Kestrel" in broke["storyline"] + broke["text"] and broke["authors"] > 10 and broke["link"]
    markdown, page, whole = (path.read_text("utf-8") for path in exports)
    assert all(NEWS in text and broke["link"] in text for text in (markdown, page))
    assert not any(bad in text for bad in ("<script>", "\x1b") for text in (markdown, page))
    assert "[x](y)" not in markdown and json.loads(whole)["entries"] == entries


def test_a_brief_never_quotes_a_post_that_was_deleted_later(events, capture, tmp_path):
    quoted = {entry["id"] for entry in records("brief", capture, "--to=5m")}
    deletes = [commit(int(each.rpartition("/r")[2]), 3600, "delete") for each in quoted]
    entries = records("brief", write(tmp_path / "a.jsonl.gz", events + deletes), "--to=5m")
    assert quoted.isdisjoint(entry["id"] for entry in entries) and "broke" in [
        each["event"] for each in entries
    ]


def test_the_consoles_mutes_hold_for_both(capture, tmp_path, monkeypatch):
    monkeypatch.setenv("TRENDTOP_HOME", str(tmp_path))
    (tmp_path / "mutes.json").write_text('{"mute": ["#bridgeclosed", "Kestrel"]}')
    assert "barge" not in output("posts", capture)
    assert "#bridgeclosed" not in [entry["storyline"] for entry in records("brief", capture)]
