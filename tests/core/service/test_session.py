"""Pacing on an injected clock, and the runner's answers to commands."""

import json
import math
from contextlib import closing
from datetime import timedelta

import pytest

from tests.core.live.harness import items
from tests.tui.console.fakes import frame, when
from trendtop.core.common.callbacks import Stage
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.live.services import Bluesky, LiveSource
from trendtop.core.model.events import Account, Gap, Post
from trendtop.core.model.messages import Pause, Retune, Search, Seek, Select, SetSpeed
from trendtop.core.model.settings import Settings
from trendtop.core.service import inputs
from trendtop.core.service.player import MAX_WAIT_SECONDS, Player
from trendtop.core.service.process import ProcessSession
from trendtop.core.service.runner import Runner
from trendtop.core.service.silence import Silence
from trendtop.core.service.sources import Replay
from trendtop.fixtures.loopback.bluesky import JetstreamServer
from trendtop.tui.cli.headless import FramePrinter

START = 1_700_000_000


def played(times, seconds, **pace):
    """Posts let through by the end of each wall second."""
    batch = Pipeline(Settings(), remember=False).from_events(
        [Post(str(n), START + time, Account("ana")) for n, time in enumerate(times)]
    )
    wall, totals, total = [0.0], [], 0
    player = Player(lambda: [batch], wall=lambda: wall[0], **pace)
    for step in range(seconds * 4 + 1):
        wall[0] = step / 4
        total += len(player.poll(5) or ())
        totals.append(total)
    return totals[4::4]


def test_speed_is_stream_seconds_a_second():
    assert played(range(100), 3, speed=10) == [11, 21, 31]


def test_idle_gaps_are_skipped():
    assert played([0, 1, 10**6, 10**6 + 1], math.ceil(MAX_WAIT_SECONDS) + 1, speed=10)[-1] == 4


def test_without_a_speed_posts_come_at_a_steady_rate_after_an_opening():
    times = [n**2 for n in range(200)]
    assert played(times, 3, speed=None, post_rate=20, opening_posts=50) == [70, 90, 110]


@pytest.fixture
def runner(tmp_path):
    path = tmp_path / "posts.jsonl"
    records = [
        {"id": n, "time": START + n, "author": f"a{n}", "text": f"{n} #tag{n // 500}"} for n in range(1000)
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    runner = Runner(Replay([str(path)], speed=1), Settings(), [], interactive=True)
    yield runner
    runner.close()


def after(runner, *commands, state):
    for command in commands:
        runner.handle(command)
    while True:
        frame, _ = runner.step()
        if frame and frame.status.state == state:
            return frame


def test_seeking_either_way_gives_the_window_of_that_moment(runner):
    late = after(runner, Pause(True), Seek(START + 800), state="paused")
    assert (late.snapshot.window.posts, late.status.clock, late.complete) == (801, START + 800, True)
    assert runner.idle
    assert after(runner, Seek(START + 300), state="paused").snapshot.window.posts == 301
    again = after(runner, Seek(START + 800), state="paused")
    for storyline in (*again.snapshot.storylines, *late.snapshot.storylines):
        storyline.headline = None  # Of equally good headlines, the one that was shown earlier stays.
    assert again.snapshot == late.snapshot


def test_the_end_stays_open_to_commands(runner):
    assert after(runner, SetSpeed(math.inf), state="ended").status.progress == 1
    assert after(runner, Select("#tag1"), state="ended").detail.topic.topic == "#tag1"
    assert [topic.topic for topic in after(runner, Search("G0"), state="ended").snapshot.topics] == ["#tag0"]
    assert after(runner, Retune(Settings(mute=("tag0",))), state="ended").snapshot.topics == []


@pytest.mark.parametrize(("gap", "totals"), [(15, [1, 2]), (18, [2, 2])])
def test_a_gap_is_skipped_if_it_would_take_over_a_second_and_a_half(gap, totals):
    assert played([0, gap], 2, speed=10) == totals


@pytest.mark.parametrize(
    ("posts", "days", "window"), [(4400, 2.1, 2000), (4400, 1.9, None), (2800, 2.1, None)]
)
def test_the_console_gives_a_long_sparse_input_half_as_its_window(tmp_path, posts, days, window):
    times = [START + n * days * 86_400 // posts for n in range(posts)]
    (path := tmp_path / "posts").write_text(
        "".join(f'{{"time":{t},"author":"a","text":""}}\n' for t in times)
    )
    with closing(Runner(Replay([str(path)]), Settings(), [], interactive=True)) as runner:
        assert runner.engine.settings.window == window


def test_progress_is_of_what_has_played(runner):
    for second in (250, 800, 100):
        progress = after(runner, Pause(True), Seek(START + second), state="paused").status.progress
        assert progress == pytest.approx(second / 1000, abs=0.02)


def write_posts(path, seconds, mode="w"):
    with path.open(mode) as file:
        file.writelines(
            json.dumps({"time": START + n, "author": f"a{n}", "text": "#tag"}) + "\n" for n in seconds
        )


def test_sorting_is_reported_while_the_source_opens(tmp_path):
    write_posts(path := tmp_path / "posts", range(500, 0, -1))
    stages = []
    with closing(ProcessSession(Replay([str(path)]), Settings(workers=0))) as session:
        session.wait_until_open(lambda stage, _: stages.append(stage))
    assert Stage.SORTING in stages


def test_a_followed_file_is_said_to_have_stopped_until_it_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_SECONDS_WITHOUT_GROWTH", 1.5)
    write_posts(path := tmp_path / "posts", range(20))
    with closing(Runner(Replay([str(path)], follow=True), Settings(), [], interactive=False)) as runner:
        while not after(runner, state="playing").status.stopped_growing:
            pass
        write_posts(path, range(20, 30), "a")
        while (frame := after(runner, Search(""), state="playing")).snapshot.window.posts < 30:
            pass
        assert frame.status.stopped_growing is None


def test_time_passes_in_silence_but_not_before_a_backfill_or_a_catch_up():
    wall = [100.0]
    silence = Silence(lambda: wall[0])

    def at(second, connected=True):
        wall[0] = second
        return silence.stream_time(connected=connected)

    assert at(200) is None
    silence.heard(START)
    assert [at(201), at(205)] == [None, START + 5]
    assert [at(800, connected=False), at(805), at(815)] == [None, None, START + 615]


def test_a_live_time_window_empties_while_the_stream_is_silent():
    with JetstreamServer(items(300)) as server:
        source, settings = (
            LiveSource(Bluesky(url=server.url)),
            Settings(window=timedelta(seconds=4)),
        )
        with closing(Runner(source, settings, [], interactive=False)) as runner:
            snapshots = (after(runner, state="playing").snapshot for _ in range(25))
            assert any(each.input.posts and not each.window.posts for each in snapshots)


def test_json_runs_tell_of_each_gap_once(capsys):
    printer, given = FramePrinter(as_json=True), frame()
    for start in (0, 0, 30):
        given.snapshot.window.gaps = [Gap(when(START + start), when(START + 600), "disconnected")]
        printer.write(given)
    assert capsys.readouterr().err.count("Posts are missing for") == 1
