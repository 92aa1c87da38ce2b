"""`serve` and `attach`, as processes, against loopback servers. The first two are short benchmarks."""

import json
import os
import signal
import subprocess
import time
from contextlib import closing
from itertools import islice

from benchmarks.monitor import kills, week
from benchmarks.monitor.service import frame_where, recorded_ids, serving, stop
from benchmarks.terminal import Terminal, trendtop
from tests.core.live.harness import SECRET as TOKEN
from tests.core.live.harness import items, wait_until
from tests.core.store.stores import SECRET, deletion, files_holding, record, secret_post, some_items
from trendtop.core.formats.networks import recording
from trendtop.core.model.messages import Join, Retune
from trendtop.core.service.attached import Reconnecting
from trendtop.core.store.ownership import connect
from trendtop.core.store.parts import last_lines
from trendtop.fixtures.loopback.bluesky import JetstreamServer, uri
from trendtop.fixtures.loopback.mastodon import MastodonServer
from trendtop.fixtures.loopback.traffic import STORY_WORD, traffic
from trendtop.fixtures.loopback.x import XServer


def run(*arguments):
    return subprocess.run(trendtop(*arguments), capture_output=True, text=True, timeout=60)


def count(some):
    return sum(item.kind in ("post", "repost") for item in some)


def story():
    """Ten minutes, of which the last two have a story."""
    start = time.time() - 620
    return list(islice(traffic(start, 10, story_at=start + 480, story_share=0.3), 6000))


def test_kills_lose_and_double_nothing(tmp_path):
    outcome = kills.run(tmp_path, kills=4, seed=1)
    assert (outcome.lost, outcome.doubled, outcome.undeleted) == (0, 0, 0)
    assert outcome.topics == outcome.unbroken != []


def test_a_daily_hashtag_is_news_only_on_its_first_day(tmp_path):
    outcome = week.run(tmp_path, days=2, seed=0, hours=(8.2, 9.5))
    assert outcome.breaking == {0: {week.DAILY_TAG}, 1: {"#AlderFire"}}
    assert outcome.daily_rising == {0}
    assert 0.3 < min(outcome.daily_against_yesterday) <= max(outcome.daily_against_yesterday) < 3
    day = time.strftime("%Y-%m-%d", time.gmtime(time.time() - week.DAY))
    span = ("--from", f"{day}T08:00Z", "--to", f"{day}T09:08Z", "--window", "2h", "--json")
    for command, path, is_news in (
        ("report", outcome.store / "recording", True),
        ("report", outcome.store, False),
        ("replay", outcome.store, False),
    ):
        storylines = json.loads(run(command, path, *span).stdout.splitlines()[-1])["storylines"]
        [daily] = [each for each in storylines if week.DAILY_TAG in each["topics"]]
        assert (daily["breaking"], daily["yesterday"] is None) == (is_news, is_news)


def test_deletes_alerts_tracks_and_refusals_across_a_restart(tmp_path, monkeypatch):
    monkeypatch.setenv("TRENDTOP_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text('[[alerts]]\nwhen = "breaking"\n')
    store, given = tmp_path / ("long" * 25) / "store", story()
    store.parent.mkdir()
    post, log = secret_post(7, given[-1].time), store.with_suffix(".log")
    with JetstreamServer([*given, post]) as server:
        with serving(server.url, store, "--backfill", "1h", "--workers", 1) as process:
            frame = frame_where(store, lambda frame: frame.snapshot.input.posts > count(given))
            second = run("serve", "bluesky", "--url", server.url, "--store", store)
            assert second.returncode == 1 and f"in use by process {process.pid}" in second.stderr
            with connect(store) as stranger:
                stranger.sendall(b"\0\0\0\5hello")
                assert b"another release" in stranger.recv(1000)
            with closing(Reconnecting(store, Join())) as console:
                console.send(Retune(frame.settings.changed(track=("lamps",), rank="rising")))
                frame = frame_where(store, lambda frame: frame.settings.track == ("lamps",))
            assert frame.settings.rank == "community"
            server.publish([deletion(post, post.time + 0.5)])
            frame_where(store, lambda later: later.snapshot.input.deletes > frame.snapshot.input.deletes)
            assert files_holding(store, SECRET)
            assert SECRET not in run("topic", "#harbor", store, "--json").stdout
            stop(process)
        assert files_holding(store, SECRET) == []
        assert log.read_text().count(f"alert: Breaking: {STORY_WORD}") == 1
        with serving(server.url, store, "--workers", 1) as process:
            frame = frame_where(store, lambda frame: frame.complete and frame.status.health.state == "live")
            stop(process)
    assert uri(post) not in recorded_ids(store)
    assert any(topic.tracked and topic.authors for topic in frame.snapshot.topics)
    assert frame.snapshot.storylines[0].breaking
    assert log.read_text().count(f"alert: Breaking: {STORY_WORD}") == 1
    kept = [json.loads(line) for line in run("attach", store, "--json").stdout.splitlines()]
    assert len(kept) > 10 and STORY_WORD in kept[-1]["storylines"][0]["topics"]
    (store / "results.sqlite").write_bytes(b"not a database" * 500)
    damaged = run("serve", "bluesky", "--url", server.url, "--store", store)
    assert damaged.returncode == 1 and "trendtop rebuild" in damaged.stderr


def test_a_console_looks_back_outlasts_a_restart_and_is_not_held_up_by_a_suspended_one(tmp_path):
    store, given = tmp_path / "night", story()
    with JetstreamServer(given[:5900]) as server, serving(server.url, store, "--backfill", "1h") as first:
        frame_where(store, lambda frame: frame.snapshot.input.posts == count(given[:5900]))
        with Terminal(trendtop("attach", store)) as console, Terminal(trendtop("attach", store)) as suspended:
            for each in (console, suspended):
                each.wait_for(STORY_WORD)
            os.kill(suspended.process.pid, signal.SIGSTOP)
            console.press("t", "-5m", "enter")
            console.wait_for(lambda: "saved night" in console.text and STORY_WORD not in console.text)
            console.press("n")
            console.wait_for("live bluesky")  # Until then, r acts on the saved view.
            console.press("r", "r")
            console.wait_for(r"live bluesky(.|\n)*popularity")
            first.kill()
            console.wait_for(r"saved night \(stopped\)")
            server.publish(given[5900:])
            with serving(server.url, store):
                clock = time.strftime("%H:%M:%S", time.gmtime(given[-1].time))
                console.wait_for(rf"live bluesky.*{clock[:-1]}(.|\n)*popularity")
                os.kill(suspended.process.pid, signal.SIGCONT)
                suspended.wait_for(rf"live bluesky.*{clock[:-1]}")
                assert "popularity" not in suspended.text
                console.press("q")
                assert console.wait_for_exit() == 0


def test_mastodon_fills_the_time_that_it_was_down(tmp_path):
    store, given = tmp_path / "store", [item for item in items(400, rate=2) if item.kind == "post"]
    with MastodonServer(given[:100]) as server:
        for until in (100, len(given)):
            with serving(server.url, store, name="mastodon") as process:
                frame = frame_where(store, lambda frame: frame.snapshot.window.posts >= until)  # noqa: B023
                stop(process)
            server.publish(given[until:])
    assert len(ids := recorded_ids(store)) == len({*ids}) == len(given)
    assert not frame.snapshot.window.gaps


def test_the_time_that_a_service_cannot_give_again_is_a_gap(tmp_path, monkeypatch):
    monkeypatch.setenv("TRENDTOP_X_TOKEN", TOKEN)
    old, on_x = record(tmp_path / "old", some_items(100)), tmp_path / "x"
    with JetstreamServer(items(100)) as server, serving(server.url, old):
        [gap] = frame_where(old, lambda frame: frame.snapshot.window.gaps).snapshot.window.gaps
    assert gap.cause == "disconnected" and (gap.end - gap.start).days > 2
    with XServer(items(100), token=TOKEN) as server:
        with serving(server.url, on_x, "--track", "synthetic", name="x") as process:
            frame_where(on_x, lambda frame: frame.snapshot.window.posts)
            stop(process)
        with serving(server.url, on_x, "--track", "synthetic", name="x"):
            wait_until(lambda: recording.encode("gap", {})[:26] in last_lines(on_x))
    assert files_holding(on_x, TOKEN) == []
    assert "a store of its own" in run("serve", "bluesky", "--url", server.url, "--store", on_x).stderr
