"""Invented captures, and what a reader made of them."""

import io
import json
import random
import time
import zipfile
from datetime import UTC, datetime

from trendtop.core.common.hashing import key_of
from trendtop.core.model.batch import ControlEvent, unpack_strings
from trendtop.core.model.settings import Settings
from trendtop.core.sources.reading import Disordered, Reading

START = 1_700_000_100
CITIES = ["Toronto", "Paris, France", "Boston, MA", "Tokyo", ""]


def tweet(name, second, text="hello", author="1", location=""):
    moment = datetime.fromtimestamp(START + second, UTC)
    record = {
        "created_at": moment.strftime("%a %b %d %H:%M:%S +0000 %Y"),
        "id_str": str(name),
        "text": text,
        "user": {"id_str": author, "screen_name": f"user{author}", "location": location},
    }
    return json.dumps(record).encode() + b"\n"


def delete(name):
    return json.dumps({"delete": {"status": {"id_str": str(name), "user_id_str": "1"}}}).encode() + b"\n"


def tweets(seconds, first=1):
    """Numbered from `first`."""
    return b"".join(tweet(number, second) for number, second in enumerate(seconds, first))


def busy_lines(count, seed=0, first=1, gap=1.0):
    """Posts on a few topics, each liked by one city, with jitter, repeats and deletes."""
    chance, lines, second = random.Random(seed), [], 0.0
    for number in range(first, first + count):
        second += chance.expovariate(1 / gap)
        topic = chance.randrange(5)
        city = topic if chance.random() < 0.7 else chance.randrange(5)
        author = f"{city + 1}{chance.randrange(60):02}"
        name = chance.randint(max(first, number - 400), number) if chance.random() < 0.05 else number
        lines.append(
            tweet(
                name, int(second) - (chance.random() < 0.05), f"#topic{topic} {number}", author, CITIES[city]
            )
        )
        while chance.random() < 0.15:
            lines.append(delete(chance.randint(max(first, number - 30), number)))
    return lines


def zip_of(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def saved(folder, data, name="capture"):
    (folder / name).write_bytes(data)
    return folder / name


class Read:
    """`events` has each post's id, and the negated id of each delete."""

    def __init__(self, *paths, **settings):
        self.notes, self.restarts = [], 0
        with Reading(paths, Settings(**settings), on_note=self.notes.append) as self.reading:
            while True:
                try:
                    self.batches = list(self.reading.batches())
                    break
                except Disordered:
                    self.restarts += 1
        self.events = events_in(self.batches)
        self.seconds = [time - START for batch in self.batches for time in batch.times.tolist()]
        self.bad = sum(batch.bad for batch in self.batches)
        self.other = sum(batch.other for batch in self.batches)


_NUMBER_OF = {key_of(str(number)): number for number in range(5000)}


def events_in(batches):
    events = []
    for batch in batches:
        assert (batch.controls["kind"] == ControlEvent.DELETE).all()
        ranked = [(post, 0, -_NUMBER_OF[key]) for post, _, key, *_ in batch.controls.tolist()]
        ranked += [(index, 1, int(unpack_strings(packed).id)) for index, packed in enumerate(batch.strings)]
        events += [number for *_, number in sorted(ranked, key=lambda entry: entry[:2])]
    return events


def upto(count):
    return list(range(1, count + 1))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
