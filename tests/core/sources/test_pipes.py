"""Pipes, and recordings that grow and rotate."""

import gzip
import json
import os
import subprocess
import sys
import threading
import zlib
from contextlib import suppress

import pytest

from tests.core.sources.captures import START, Read, delete, events_in, tweet, tweets, upto
from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.networks import recording
from trendtop.core.sources.reading import Reading

OPENING = recording.encode("start", {}).rstrip() + b"\n"


def fifo_with(path, data):
    os.mkfifo(path)

    def write():
        with suppress(BrokenPipeError):
            path.write_bytes(data)

    threading.Thread(target=write, daemon=True).start()
    return path


def next_events(batches, count):
    events = []
    for _ in range(600):
        events += events_in([next(batches)])
        if len(events) >= count:
            break
    return events


def test_a_pipe_keeps_its_order_and_says_so(tmp_path):
    read = Read(fifo_with(tmp_path / "pipe", gzip.compress(tweets(range(3000, 0, -1)))))
    assert read.events == upto(3000)
    assert "goes back in time" in read.notes[0]
    assert not read.reading.rereadable and read.reading.progress is None


def test_pipes_and_files_merge(tmp_path):
    thirds = [b"".join(tweet(n, n) for n in range(first, 901, 3)) for first in (1, 2, 3)]
    (tmp_path / "file").write_bytes(thirds[0])
    pipes = [fifo_with(tmp_path / f"pipe{number}", thirds[number]) for number in (1, 2)]
    events = Read(tmp_path / "file", *pipes).events
    assert events == upto(900)


def test_a_table_comes_through_a_pipe(tmp_path):
    rows = "".join(f"{7 * n},{START + n},ana,hello\n" for n in upto(50))
    assert Read(fifo_with(tmp_path / "pipe", f"tweet_id,time,author,text\n{rows}".encode())).seconds == upto(
        50
    )


@pytest.mark.parametrize("compressed", [False, True])
def test_a_slow_pipe_gives_what_has_arrived(tmp_path, compressed):
    os.mkfifo(path := tmp_path / "pipe")
    packer = zlib.compressobj(wbits=31)
    with Reading(path) as reading:
        batches = reading.batches()
        assert len(next(batches)) == 0
        with path.open("wb", buffering=0) as pipe:

            def send(data):
                pipe.write(packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH) if compressed else data)

            send(delete(9) + tweet(1, 1) + tweet(2, 2)[:30])
            assert next_events(batches, 2) == [-9, 1]
            send(tweet(2, 2)[30:])
            assert next_events(batches, 1) == [2]
        assert events_in(batches) == []


@pytest.mark.parametrize(("data", "message"), [(b"", "pipe"), (b"PK\x03\x04" + bytes(90), "name its file")])
def test_a_pipe_without_posts_is_an_error(tmp_path, data, message):
    with pytest.raises(TrendtopError, match=message):
        Read(fifo_with(tmp_path / "pipe", data))


def test_closing_frees_a_thread_that_waits_on_a_silent_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    outcomes = []

    def drain(batches):
        try:
            outcomes.append(sum(map(len, batches)))
        except TrendtopError:
            outcomes.append(0)

    with Reading(tmp_path / "pipe") as reading:
        (thread := threading.Thread(target=drain, args=[reading.batches()])).start()
    thread.join(30)
    assert outcomes == [0]


def test_a_plain_script_reads_standard_input_with_workers(tmp_path):
    (tmp_path / "script.py").write_text(
        "from trendtop.core.model.settings import Settings\n"
        "from trendtop.core.sources.reading import read_batches\n"
        "print(sum(map(len, read_batches('-', Settings(workers=1)))))\n"
    )
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"], input=tweets(range(3000)), capture_output=True
    )
    assert (done.stdout, done.stderr) == (b"3000\n", b"")


@pytest.mark.parametrize(("name", "pack"), [("night.jsonl", bytes), ("night.jsonl.gz", gzip.compress)])
def test_following_a_recording_as_it_grows_and_rotates(tmp_path, name, pack):
    (path := tmp_path / name).write_bytes(pack(OPENING + tweets([1, 2])))
    with Reading(path, follow=True) as reading:
        batches = reading.batches()
        assert next_events(batches, 2) == [1, 2]
        with path.open("ab") as file:
            file.write(pack(tweet(3, 3)))
        assert next_events(batches, 1) == [3]
        with path.open("ab") as file:
            file.write(pack(tweet(4, 4)))
        recording.next_part(path).write_bytes(pack(OPENING + tweet(5, 5)))
        assert next_events(batches, 2) == [4, 5]
        assert next_events(reading.batches(), 5) == upto(5)


def test_the_parts_of_a_recording_are_read_end_to_end(tmp_path):
    path = tmp_path / "night.jsonl"
    for content in [tweets([10, 20]), delete(2), tweets([15, 30], 3)]:
        path.write_bytes(OPENING + content)
        path = recording.next_part(path)
    assert Read(tmp_path).events == Read(tmp_path / "night.jsonl").events == [1, 2, -2, 3, 4]
    assert Read(tmp_path / "night_part0003.jsonl").events == [3, 4]


def test_a_repost_finds_its_subject_in_an_earlier_file(tmp_path):
    def commit(did, second, collection, record):
        change = {"operation": "create", "collection": collection, "rkey": "k", "record": record}
        return json.dumps(
            {"did": did, "time_us": (START + second) * 10**6, "kind": "commit", "commit": change}
        )

    subject = {"uri": "at://did:plc:ana/app.bsky.feed.post/k"}
    (tmp_path / "b.jsonl").write_text(commit("did:plc:ana", 0, "app.bsky.feed.post", {"text": "#expo"}))
    (tmp_path / "a.jsonl").write_text(commit("did:plc:bo", 9, "app.bsky.feed.repost", {"subject": subject}))
    with Reading(tmp_path) as reading:
        assert sum(len(batch.topics) for batch in reading.batches()) == 2


def test_following_takes_one_recording(tmp_path):
    (tmp_path / "README").write_text("What this is.\n")
    with pytest.raises(TrendtopError, match="README"):
        Reading(tmp_path, follow=True)
    (tmp_path / "night.jsonl").write_bytes(tweets([1, 2]))
    with Reading(tmp_path, follow=True) as reading:
        assert next_events(reading.batches(), 2) == [1, 2]
    (tmp_path / "day.jsonl").touch()
    with pytest.raises(TrendtopError, match="one recording, not 2"):
        Reading(tmp_path, follow=True)


def test_a_followed_file_tells_when_it_last_grew(tmp_path):
    (path := tmp_path / "night.jsonl").write_bytes(OPENING + tweets([1, 2]))
    assert Read(path).reading.last_growth is None
    with Reading(path, follow=True) as reading:
        next_events(batches := reading.batches(), 2)
        before = reading.last_growth
        assert not len(next(batches)) and reading.last_growth == before
        with path.open("ab") as file:
            file.write(tweet(3, 3))
        next_events(batches, 1)
        assert reading.last_growth > before


@pytest.mark.parametrize("at", [0, 1, 50])
@pytest.mark.parametrize("kind", ["json", "table"])
def test_a_line_over_the_limit_is_treated_alike_by_path_and_by_pipe(tmp_path, kind, at):
    texts = ["x" * (65 << 20) if n == at else "hello" for n in range(51)]
    if kind == "json":
        data = b"".join(tweet(n + 1, n, text) for n, text in enumerate(texts))
    else:
        rows = (f"{n + 1},{START + n},ana,{text}\n" for n, text in enumerate(texts))
        data = "".join(["tweet_id,time,author,text\n", *rows]).encode()
    (tmp_path / "file").write_bytes(data)
    for path in (tmp_path / "file", fifo_with(tmp_path / "pipe", data)):
        if kind == "table":
            # A table's row may span lines, so there is no telling where the next one starts.
            with pytest.raises(TrendtopError, match=f"{path.name}: line {at + 2} is longer than the limit"):
                Read(path, workers=0)
            continue
        read = Read(path, workers=0)
        assert (read.seconds, read.bad) == ([n for n in range(51) if n != at], 1)
        assert any("longer than the limit" in note for note in read.notes)
