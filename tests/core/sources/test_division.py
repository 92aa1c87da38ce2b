"""Files that are read in ranges, or by a quicker library, give what a reading from their start gives."""

import bz2
import csv
import gzip
import io
import json
import random

import pytest

from tests.core.sources.captures import START, Read, delete, saved, tweet, tweets
from tests.core.sources.test_order import shrink
from trendtop.core.common.streams import Content
from trendtop.core.model.batch import unpack_strings
from trendtop.core.sources import bzip2, division
from trendtop.core.sources.files import File

TEXTS = [
    "plain",
    'a "quoted" café',
    "two\nlines",
    '},{"id": 1}',
    "1,2,3,4\n" * 30,
    "\n\n",
    "\n1\t2\t3\t4" * 30 + "\nend",
]


def records(chance, *, decoys):
    for number in range(1, 600):
        text = chance.choice(TEXTS[4:] if decoys else TEXTS[:4])
        record = {"id": number + 1000, "time": START + number, "author": f"u{number}", "text": text}
        yield record | ({"time": "never"} if number % 170 == 0 else {})


def as_table(chance, decoys, separator=","):
    text = io.StringIO()
    text.write("\ufeffA title\n\n")
    writer = csv.DictWriter(text, ["id", "time", "author", "text"], delimiter=separator)
    writer.writeheader()
    writer.writerows(records(chance, decoys=decoys))
    return text.getvalue().encode()


def as_array(chance, decoys, indent=None):
    items = [each | {"like": [each] * 9 * decoys} for each in records(chance, decoys=decoys)]
    return json.dumps(items, indent=indent, ensure_ascii=False).encode()


def outcome(path):
    read = Read(path)
    posts = [unpack_strings(packed) for batch in read.batches for packed in batch.strings]
    return posts, read.seconds, read.bad, read.other, [note.replace(path.name, "") for note in read.notes]


@pytest.mark.parametrize("fault", ["none", "decoys", "quote", "cut"])
@pytest.mark.parametrize(
    ("write", "style"), [(as_table, ","), (as_table, "\t"), (as_array, None), (as_array, 2)]
)
def test_ranges_give_the_posts_and_bad_lines_of_one_reading(tmp_path, monkeypatch, write, style, fault):
    shrink(monkeypatch, 3000)
    data = write(random.Random(1), fault == "decoys", style)
    at = data.index(b"u400")
    data = {"quote": data[:at] + b'"' + data[at:], "cut": data[: at + 2]}.get(fault, data)
    ranges, read_range = [], division._read_range
    monkeypatch.setattr(
        division, "_read_range", lambda *given: ranges.append(read_range(*given)) or ranges[-1]
    )
    assert outcome(saved(tmp_path, data, "plain")) == outcome(saved(tmp_path, gzip.compress(data), "packed"))
    if fault == "none":
        assert len(ranges) > 5 and all(ranges)
    elif fault != "cut":
        assert not all(ranges)


@pytest.mark.parametrize("fault", ["none", "joined", "padded", "junk", "cut", "cut at the end", "corrupt"])
def test_a_large_bzip2_file_gives_what_python_s_own_module_does(tmp_path, fault):
    packed = bz2.compress(random.Random(2).randbytes(300_000), 1)
    data = {
        "joined": packed * 2,
        "padded": packed + bytes(100) + packed,
        "junk": packed + b"junk",
        "cut": packed[:250_000],
        "cut at the end": packed[:-3],
        "corrupt": packed[:150_000] + b"x" + packed[150_001:],
    }.get(fault, packed)
    with File.at(saved(tmp_path, data)).open() as quick, Content(io.BytesIO(data)) as usual:
        assert isinstance(quick, bzip2.Bzip2Content)
        given, expected = quick.readall(), usual.readall()
        assert (quick.damage, quick.consumed) == (usual.damage, usual.consumed)
    assert given == expected or (fault == "corrupt" and given[:90_000] == expected[:90_000])


def test_a_tiny_file_is_not_taken_to_be_like_the_one_before_it(tmp_path):
    odd = {
        101: json.dumps(json.loads(tweet(101, 101)), indent=1).encode(),
        103: json.dumps({"id": "103", "time": START + 103, "author": "a", "text": ""}).encode(),
        105: tweet(105, 105).replace(b"{", b'{"synthetic": true, ', 1),
        107: gzip.compress(tweet(107, 107)),
        109: delete(1),
    }
    for number in range(1, 400):
        saved(tmp_path, odd.get(number) or tweets([number], number), str(number))
    read = Read(tmp_path)
    assert read.events == [*range(1, 109), *range(110, 400), -1]
    assert (read.bad, read.notes) == (0, [f"{tmp_path}/105: its records are marked as synthetic"])


def test_an_array_whose_items_share_no_keys_is_still_read_whole(tmp_path, monkeypatch):
    shrink(monkeypatch, 3000)
    items = [{"note": "saved today"}, *records(random.Random(1), decoys=False)]
    read = Read(saved(tmp_path, json.dumps(items).encode()))
    assert (len(read.events), read.bad, read.other) == (596, 3, 1)
