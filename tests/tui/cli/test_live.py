"""The whole command, against loopback servers. Every call passes --url, so no real service is contacted."""

import json
import re
import time

import psutil
import pytest
from click import UsageError
from click.testing import CliRunner

from tests.core.live.harness import SECRET, items
from tests.tui.cli.live_commands import TOKENS, ended, live, replayed, snapshot_where, story_in, with_story
from trendtop.core.common.errors import SettingsError
from trendtop.fixtures.loopback.mastodon import MastodonServer, has_opted_out
from trendtop.fixtures.loopback.server import Fault
from trendtop.fixtures.loopback.traffic import STORY_WORD, Item
from trendtop.fixtures.loopback.x import XServer
from trendtop.tui.cli.commands.live import command
from trendtop.tui.cli.main import trendtop


def test_mastodon_shows_a_story_with_its_community_and_replays_alike(tmp_path):
    stream, path = with_story(60), tmp_path / "night.jsonl"
    posts = sum(item.kind == "post" for item in stream)
    echo = Fault("error", 100, body={"error": f"trouble with {SECRET}"})
    with (
        MastodonServer(stream, [echo], SECRET) as server,
        live("mastodon", server, "--record", path) as process,
    ):
        snapshot_where(process, lambda now: now["input"]["posts"] == posts)
        assert not any(
            SECRET in " ".join(each.cmdline()) for each in psutil.Process().children(recursive=True)
        )
        process.terminate()
        last, _ = ended(process)
    assert story_in(last)["communities"][0]["values"]["location"][0][0] == "PE"
    assert replayed(path)["topics"] == last["topics"]
    assert SECRET not in path.read_text("utf-8")


def test_mastodon_without_a_token_backfills_hides_and_replays_alike(tmp_path, monkeypatch):
    monkeypatch.setitem(TOKENS, "TRENDTOP_MASTODON_TOKEN", "")
    now, path = time.time(), tmp_path / "night.jsonl"
    shared = [Item("post", n, now - 200 + n, n, f"read {n} times", link=7) for n in range(1, 151)]
    with MastodonServer(shared) as server, live("mastodon", server, "--record", path) as process:
        snapshot_where(process, lambda now: now["input"]["posts"] == 150)
        process.terminate()
        last, _ = ended(process)
    assert [(topic["topic"].split()[0], topic["authors"]) for topic in last["topics"]] == [
        ("news.example/7", 150)
    ]
    story = CliRunner().invoke(trendtop, ["topic", last["topics"][0]["topic"], str(path), "--json"]).stdout
    shown = {int(number) for number in re.findall(r"synthetic(\d+)", story)}
    assert shown and not any(map(has_opted_out, shown))
    assert replayed(path)["topics"] == last["topics"]


def test_x_stops_at_its_budget_and_replays_alike(tmp_path):
    path, track = tmp_path / "night.jsonl", ("--track", STORY_WORD)
    with XServer(with_story(30), token=SECRET) as server:
        with live("x", server, *track, "--budget", 66000, "--record", path) as process:
            last, errors = ended(process)
        assert not server.rules
    assert f"budget of 66,000 ($330.00): {last['input']['posts']:,} posts" in errors
    assert story_in(last)["authors"] >= 10
    assert replayed(path, *track)["topics"] == last["topics"]
    assert SECRET not in path.read_text("utf-8")


@pytest.mark.parametrize("asked", [False, True])
def test_a_replay_of_x_infers_politics_only_if_the_live_run_did(tmp_path, asked):
    path = tmp_path / "night.jsonl"
    with (
        XServer(items(20), token=SECRET) as server,
        live(
            "x", server, "--track", "a", "--budget", 5, "--record", path, *["--politics"] * asked
        ) as process,
    ):
        ended(process)
    repost = {"time": time.time(), "author": "ana", "text": "", "repost_of": {"id": "1", "author": "gop"}}
    with path.open("a") as file:
        file.write(json.dumps(repost) + "\n")
    assert ("politics" in replayed(path)["window"]["coverage"]) == asked


def test_a_refused_token_is_one_line_that_does_not_quote_it(tmp_path):
    with XServer(token="another") as server, live("x", server, "--record", tmp_path / "a.jsonl") as process:
        _, errors = ended(process, 1)
    assert "[token] is not valid" in errors
    assert errors.count("\n") == len(server.calls) == 1
    assert not list(tmp_path.iterdir())


def test_the_receiver_does_not_outlive_a_killed_parent():
    with XServer(items(100)) as server, live("x", server, "--track", "a") as process:
        snapshot_where(process, bool)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.communicate(timeout=60)  # until the children, too, have let go of the pipes
        assert children
        assert not server.rules


@pytest.fixture
def launched(monkeypatch):
    """Parses a call, and gives what it would have shown. Nothing is opened."""
    shown = []
    monkeypatch.setattr("trendtop.tui.cli.launch.show", lambda *given, **_: shown.append(given))

    def launch(*arguments, env=TOKENS):
        CliRunner().invoke(
            command, arguments, env=env, catch_exceptions=False, standalone_mode=False, prog_name="live"
        )
        return shown.pop()

    return launch


def test_on_x_politics_is_off_and_the_budget_on_unless_asked(launched):
    source, settings = launched("x", "--track", "oil spill")
    assert (settings.without, source.service.budget, source.service.rules) == (
        ("politics", "interest"),
        5000,
        ('"oil spill"',),
    )
    source, settings = launched("x", "--politics", "--budget", "none", env={"TRENDTOP_X_BEARER_TOKEN": "a"})
    assert (settings.without, source.service.budget) == ((), None)


def test_a_token_and_a_server_may_come_from_the_config_file(launched, tmp_path):
    (tmp_path / "config.toml").write_text(
        'mastodon_token = "Bearer abc "\nmastodon_server = "social.example"'
    )
    source, _ = launched("mastodon", "--backfill", "1h", env={"TRENDTOP_HOME": str(tmp_path)})
    assert source.service.backfill.total_seconds() == 3600
    assert (source.service.url, source.service.token.headers) == (
        "https://social.example",
        {"Authorization": "Bearer abc"},
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("x", "TRENDTOP_X_TOKEN"),
        ("mastodon", "--server HOST"),
        ("bluesky --budget 5", "`live x` only"),
        ("x --backfill 5m", "`live bluesky` and `live mastodon` only"),
        ("bluesky --rotate 1h", "needs --record"),
        ("bluesky --record a --rotate 500M", "neither a size"),
        ("bluesky --record no/such/folder", "no folder"),
        ("bluesky --url ftp://127.0.0.1", "not an address"),
        ("bluesky --url 127.0.0.1:99999", "not an address"),
        ("bluesky --url=", "not an address"),
        (f"mastodon --url ws://127.0.0.1/?access_token={SECRET}", "holds a name or a token"),
    ],
)
def test_a_wrong_call_names_its_cause(launched, arguments, cause):
    with pytest.raises((SettingsError, UsageError), match=cause) as raised:
        launched(*arguments.split(), env={})
    assert SECRET not in str(raised.value)
