"""What `serve` does across an hour, on a clock that the test moves, and across crashes."""

import os
import signal
import time
from contextlib import closing

import psutil
import pytest

from benchmarks.monitor import week
from benchmarks.monitor.service import frame_where, serving, stop
from tests.core.live.harness import SECRET as TOKEN
from tests.core.live.harness import items, wait_until
from tests.core.store.stores import SECRET, closure, deletion, files_holding, secret_post, ties_of
from trendtop.core.store.folder import parts_in
from trendtop.core.store.parts import index_of
from trendtop.core.store.results import Results
from trendtop.fixtures.loopback.bluesky import JetstreamServer
from trendtop.fixtures.loopback.x import XServer

SHIFTED_CLOCKS = """
import mmap, os, time
with open(os.path.join(os.path.dirname(__file__), "minutes"), "rb") as file:
    minutes = mmap.mmap(file.fileno(), 1, access=mmap.ACCESS_READ)
for name in ("time", "monotonic"):
    setattr(time, name, lambda real=getattr(time, name): real() + 60 * minutes[0])
"""


@pytest.fixture
def set_clock(tmp_path, monkeypatch):
    """Puts the clocks of every process that is started so many minutes ahead."""
    (tmp_path / "sitecustomize.py").write_text(SHIFTED_CLOCKS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with (tmp_path / "minutes").open("wb", 0) as file:
        file.write(b"\0")
        yield lambda minutes: os.pwrite(file.fileno(), bytes([minutes]), 0)


def test_what_is_withdrawn_leaves_the_disk_within_the_hour_though_the_stream_falls_silent(
    tmp_path, set_clock
):
    store, now = tmp_path / "store", time.time()
    post, closed = secret_post(7, now - 5), secret_post(8, now - 5, 888_887)
    with (
        JetstreamServer([*items(200), post, closed, *ties_of(888_887, now - 5)], versions=(1,)) as server,
        serving(server.url, store, "--workers", 1) as process,
    ):

        def pass_until(minutes, sealed):
            set_clock(minutes)
            wait_until(lambda: sum(map(bool, map(index_of, parts_in(store)))) >= sealed)
            wait_until(lambda: not any(child.nice() > os.nice(0) for child in service.children()))
            frame_where(store, lambda frame: frame.status.health.state == "live")

        service = psutil.Process(process.pid)
        before = frame_where(store, lambda frame: frame.snapshot.input.posts).snapshot.input.deletes
        pass_until(15, sealed=1)
        # The worst moment: a part has just begun, and the cache has just been gone through.
        server.publish([deletion(post, now + 15 * 60), closure(888_887, now + 15 * 60)])
        frame_where(store, lambda frame: frame.snapshot.input.deletes == before + 2)
        assert {"cache/1.bin", "recording/stream.jsonl.zst"} <= {*files_holding(store, SECRET)}
        pass_until(30, sealed=2)
        assert not [name for name in files_holding(store, SECRET) if name.startswith("recording")]
        set_clock(45)
        wait_until(lambda: not files_holding(store, SECRET))
        assert process.poll() is None


def test_a_story_that_came_and_went_in_a_backlog_is_told(tmp_path, monkeypatch):
    monkeypatch.setenv("TRENDTOP_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text('[[alerts]]\nwhen = "breaking"\n')
    store, start = tmp_path / "store", time.time() - 11 * week.HOUR
    [given] = week.stream(start, 1, seed=0, hours=(8.8, 9.8))
    with JetstreamServer(given) as server, serving(server.url, store, "--backfill", "3h") as process:
        wait_until(lambda: (store / "socket").exists() and last_snapshot(store) > given[-1].time - 400)
        stop(process)
    assert store.with_suffix(".log").read_text().count(f"alert: Breaking: {week.DAILY_TAG}") == 1


def last_snapshot(store):
    with closing(Results(store)) as results:
        return (results.span() or (0, 0))[1]


def test_a_crash_loop_on_x_ends_at_the_budget(tmp_path, monkeypatch):
    monkeypatch.setenv("TRENDTOP_X_TOKEN", TOKEN)
    store, connections = tmp_path / "store", []
    with XServer(items(100), token=TOKEN) as server:
        for _ in range(8):
            with serving(server.url, store, "--track", "synthetic", name="x") as process:
                wait_until(lambda: process.poll() is not None or streams(server) > max([0, *connections]))
                connections.append(streams(server))
                if process.poll() == 0:
                    break
                os.killpg(process.pid, signal.SIGKILL)
    assert connections[-1] == connections[-2] > 0
    assert "the store's earlier runs cost up to" in store.with_suffix(".log").read_text()


def streams(server):
    return sum(call.path.endswith("/stream") for call in server.calls)
