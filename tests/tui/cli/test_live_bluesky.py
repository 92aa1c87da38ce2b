"""The whole command, against a loopback Jetstream."""

import gzip
import os
import signal
import sys

import pytest

from tests.core.live.harness import items, recorder_of
from tests.tui.cli.live_commands import ended, live, replayed, snapshot_where, story_in, with_story
from trendtop.core.formats.networks.recording import parts_of
from trendtop.fixtures.loopback.bluesky import JetstreamServer
from trendtop.fixtures.loopback.server import Fault


def test_bluesky_shows_a_story_within_a_minute_and_replays_alike(tmp_path):
    stream, path = with_story(60), tmp_path / "night.jsonl.gz"
    posts = sum(item.kind in ("post", "repost") for item in stream)
    faults = [Fault("cut", 1000), Fault("half", 1000), Fault("error", 1000)]
    with JetstreamServer(stream[:-2000], faults) as server:
        arguments = ("--lookup-url", server.url, "--record", path, "--rotate", "200kB", "--top", 0)
        with live("bluesky", server, *arguments) as process:
            snapshot_where(process, lambda _: sum("getPosts" in call.path for call in server.calls) >= 2)
            server.publish(stream[-2000:])
            snapshot_where(
                process,
                lambda now: (
                    now["input"]["posts"] == posts
                    and any(each["handle"] for topic in now["topics"] for each in topic["authorities"])
                ),
            )
            process.send_signal(signal.SIGINT)
            last, _ = ended(process)
    assert story_in(last)["authors"] >= 40
    assert "#old0" in [name for topic in last["topics"] for name in [topic["topic"], *topic["aliases"]]]
    assert 0 < last["window"]["unresolved"] < 0.8
    assert last["window"]["coverage"]["location"] > 0
    assert last["input"]["duplicates"] == 0
    assert len(parts_of(path)) > 1
    again = replayed(path, "--top", 0)
    assert [again[key] for key in ("topics", "window", "input")] == [
        last[key] for key in ("topics", "window", "input")
    ]


@pytest.mark.skipif(os.name != "posix", reason="process groups")
def test_after_kill_9_the_recording_opens_and_is_recent(tmp_path):
    path, stream = tmp_path / "night.jsonl.gz", items(500)
    with (
        JetstreamServer(stream) as server,
        live("bluesky", server, "--record", path, start_new_session=True) as process,
    ):
        # Nothing more comes, so only the timer can have written these.
        snapshot_where(
            process, lambda now: now["input"]["posts"] == sum("post" in item.kind for item in stream)
        )
        os.killpg(process.pid, signal.SIGKILL)
    assert gzip.decompress(path.read_bytes()).count(b"\n") == 1 + len(stream)


@pytest.mark.skipif(sys.platform == "win32", reason="a limit on file size stands in for the disk")
def test_a_full_disk_is_one_clear_line_and_leaves_the_recording_whole(tmp_path):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    path, stream = tmp_path / "night.jsonl.gz", items(5000)
    with (
        JetstreamServer(stream[:200]) as server,
        live("bluesky", server, "--record", path, preexec_fn=limit) as process,
    ):
        snapshot_where(process, bool)
        server.publish(stream[200:])
        last, errors = ended(process, 1)
    assert "what was written is intact" in errors
    assert (
        gzip.decompress(path.read_bytes()).count(b'"create"') > 0 and replayed(path)["input"] == last["input"]
    )


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize(("how", "then_stopped"), [("kill", False), ("kill", True), ("terminate", False)])
def test_a_recording_whose_receiver_was_killed_exits_1(tmp_path, how, then_stopped):
    path = tmp_path / "night.jsonl.gz"
    with JetstreamServer(items(200)) as server, live("bluesky", server, "--record", path) as process:
        snapshot_where(process, bool)
        getattr(recorder_of(process.pid, path), how)()
        if then_stopped:
            process.send_signal(signal.SIGINT)
        _, errors = ended(process, 1)
    assert "was killed" in errors
    assert replayed(path)["input"]["posts"] > 0


@pytest.mark.skipif(os.name != "posix", reason="process groups")
def test_a_signal_to_the_whole_run_is_an_ordinary_stop(tmp_path):
    path = tmp_path / "night.jsonl.gz"
    with (
        JetstreamServer(items(200)) as server,
        live("bluesky", server, "--record", path, start_new_session=True) as process,
    ):
        snapshot_where(process, bool)
        os.killpg(process.pid, signal.SIGTERM)
        last, _ = ended(process)
    assert replayed(path)["input"] == last["input"]


@pytest.mark.skipif(os.name != "posix", reason="a pseudo-terminal")
@pytest.mark.parametrize(("is_killed", "code"), [(True, 1), (False, 0)])
def test_the_console_exits_1_if_the_receiver_was_killed_just_before_quitting(tmp_path, is_killed, code):
    from benchmarks.terminal import Terminal, trendtop

    path = tmp_path / "night.jsonl.gz"
    with (
        JetstreamServer(items(2000)) as server,
        Terminal(trendtop("live", "bluesky", "--url", server.url, "--record", path)) as terminal,
    ):
        terminal.wait_for("unresolved|night.jsonl")
        receiver = recorder_of(terminal.process.pid, path)
        analysis = receiver.parent()
        analysis.suspend()  # so that no frame can tell of it in time
        if is_killed:
            receiver.kill()
        terminal.press("q")
        terminal.wait_for(lambda: b"\x1b[?1049l" in terminal.output)  # the console has left the screen
        analysis.resume()
        assert terminal.wait_for_exit() == code
