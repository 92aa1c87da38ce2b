import gzip
import math
from contextlib import closing

import msgspec
import pytest

from tests.tui.console.fakes import NAMES, NOON, frame, when
from trendtop.core.common.errors import TrendtopError
from trendtop.core.history.snapshot_files import holds_snapshots
from trendtop.core.model.messages import Pause, Seek, SetSpeed
from trendtop.core.model.settings import Settings
from trendtop.core.service import saved
from trendtop.core.service.saved import SavedSession


def lines(minutes):
    frames = [frame(["#storm"] * (minute >= 3) + [*NAMES], clock=NOON + minute * 60) for minute in minutes]
    return b"".join(msgspec.json.encode(one.snapshot) + b"\n" for one in frames)


def write(folder, name, content):
    (folder / name).write_bytes(content)
    return folder / name


def minute_after(session, command):
    session.send(command)
    return (session.receive(5).status.clock - NOON) / 60


@pytest.mark.parametrize(
    "resave", [bytes, gzip.compress, lambda data: b"\xef\xbb\xbf\r\n" + data.replace(b"\n", b"\r\n\r\n")]
)
def test_snapshots_are_recognised_and_come_back_whole(tmp_path, resave):
    path = write(tmp_path, "day", resave(lines(range(5))))
    assert holds_snapshots(path)
    with closing(SavedSession([path], Settings())) as session:
        first = session.receive(5)
    assert first.snapshot == frame().snapshot
    assert (first.status.mode, first.notes) == ("saved", [])


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n", b'{"time": 1, "author": "a", "text": "", "topics": []}\n', b"{\xff"]
)
def test_posts_are_not_snapshots(tmp_path, content):
    assert not holds_snapshots(write(tmp_path, "posts", content))


def test_stepping_seeking_and_playing_over_several_files(tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "READING_SECONDS", 0)
    paths = [write(tmp_path, "a", lines(range(5))), write(tmp_path, "b", lines([9, 8]))]
    with closing(SavedSession(paths, Settings())) as session:
        while newer := session.receive(0):
            status = newer.status
        assert (status.first, status.last) == (NOON, NOON + 540)
        assert [(moment.time, moment.topic) for moment in status.breakouts] == [(NOON + 180, "#storm")]
        targets = [0.01, 4.01, 7.99, 100, -100]
        assert [minute_after(session, Seek(NOON + minute * 60)) for minute in targets] == [1, 8, 4, 9, 0]
        session.send(SetSpeed(math.inf))
        session.send(Pause(False))
        while not (newer := session.receive(5)) or newer.status.state != "ended":
            pass
        assert newer.status.clock == NOON + 540


def test_a_cut_file_opens_and_says_so(tmp_path):
    path = write(tmp_path, "day.gz", gzip.compress(lines(range(3)) + b"oops\n" + lines([3, 4]), 0)[:-500])
    with closing(SavedSession([path], Settings(start=when(NOON + 60)))) as session:
        frames = list(iter(lambda: session.receive(0), None))
    assert (frames[-1].status.first, frames[-1].status.last) == (NOON + 60, NOON + 180)
    notes = " ".join(note for one in frames for note in one.notes)
    assert "cut short" in notes and "2 lines" in notes


def test_a_later_version_or_an_empty_span_is_refused(tmp_path):
    newer = write(tmp_path, "new", lines([0]).replace(b'"version":1', b'"version":2'))
    with pytest.raises(TrendtopError, match="upgrade"):
        SavedSession([newer], Settings())
    with pytest.raises(TrendtopError, match="no snapshot"):
        SavedSession([write(tmp_path, "old", lines([0]))], Settings(end=when(0)))


def test_a_span_keeps_the_intervals_whose_posts_it_would(tmp_path):
    snapshots = [frame(clock=NOON + minute * 60 - 1).snapshot for minute in range(5)]
    for minute, snapshot in enumerate(snapshots):
        snapshot.time = when(NOON + minute * 60)
    path = write(tmp_path, "day", msgspec.json.Encoder().encode_lines(snapshots))
    with closing(SavedSession([path], Settings(start=when(NOON + 60), end=when(NOON + 180)))) as session:
        status = session.receive(5).status
    assert (status.first, status.last) == (NOON + 120, NOON + 180)
