"""Damaged input never crashes a reader, and what comes out is fit for the engine."""

import csv
import io
import random
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.formats.loading import SAMPLE_NAMES, as_lines, load, posts_in, records_of, sample
from trendtop.core.common.errors import TrendtopError
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.formats.times import END_OF_TIME
from trendtop.core.model.settings import Settings

ROUNDS = 120
LINE_FORMATS = [name for name in SAMPLE_NAMES if name.endswith(".jsonl")]
TABLES = [name for name in SAMPLE_NAMES if name.endswith("sv")]
ODD_BYTES = [b'"', b"\\", b"\n", b"\r", b"\0", b"\xff", b"{", b"}", b"[", b"]", b",", b"\\ud800", b"9" * 5000]
ODD_TEXTS = ["", " ", "NaN", "-1", "1e999", "9" * 5000, "٣", "²", "\x1b[2J", "0001-01-01T00:00:00+14:00"]
ODD_TEXTS += [
    "9999-12-31T23:59:59-12:00",
    "31/31/31",
    "1/2/03 99:99",
    "[",
    "{:}",
    "b'\\x'",
    "<U+D800>",
    "RT @",
]
ODD_VALUES = [None, True, -1, 0, 2**31, 2**64, -(10**400), 1e308, float("inf"), "\ud800", *ODD_TEXTS]
ODD_VALUES += [[], [[]], [None], [{}], {}, {"$date": {}}, {"id": []}]

enrich = Pipeline(Settings()).from_events


def check(decoded):
    msgspec.msgpack.encode(decoded.events)
    assert len(decoded.problems) <= decoded.bad
    assert all(reason.isprintable() for _, reason in decoded.problems)
    for post in posts_in(decoded):
        assert post.author.id or post.author.handle
        for part in filter(None, (post, post.repost_of, post.quote_of)):
            assert 0 <= part.time < END_OF_TIME
            assert -1 <= part.author.followers < 2**31
            assert -1 <= part.author.lifetime_posts < 2**31
    enrich(decoded.events)


def damaged(data, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        data = data[:at] + chance.choice([b"", *ODD_BYTES]) + data[at + chance.choice([0, 1, 1, 40, 900]) :]
    return data


def fields_in(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from fields_in(value[key])


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_damaged_bytes(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        with suppress(TrendtopError):
            check(load(damaged(sample(name), chance)))


@pytest.mark.parametrize("name", LINE_FORMATS)
def test_odd_values_in_any_field(name):
    chance = random.Random(name)
    for _ in range(ROUNDS * 3):
        record = chance.choice(records_of(name))
        for holder, key in chance.sample(list(fields_in(record)), 2):
            holder[key] = chance.choice(ODD_VALUES)
        decoded = decode_lines(as_lines(record))
        assert decoded.events or decoded.other or decoded.bad
        check(decoded)


@pytest.mark.parametrize("name", TABLES)
def test_odd_values_in_any_cell(name):
    chance = random.Random(name)
    separator = {"spreadsheet.csv": ";", "twint.tsv": "\t", "meltwater.tsv": "\t"}.get(name, ",")
    for _ in range(ROUNDS):
        rows = list(csv.reader(io.StringIO(sample(name).decode()), delimiter=separator))
        for row in rows[2:]:
            row[chance.randrange(len(row))] = chance.choice(ODD_TEXTS)
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        decoded = load(text.getvalue(), date_order="dmy", topic_columns=("1",), attribute_columns=("2", "7"))
        assert len(decoded.events) + decoded.bad == 6
        check(decoded)


@pytest.mark.parametrize("name", LINE_FORMATS)
def test_a_damaged_line_leaves_its_neighbours_alone(name):
    chance = random.Random(name)
    lines = sample(name).splitlines()
    for _ in range(ROUNDS):
        mixed = [damaged(line, chance) if chance.random() < 0.3 else line for line in lines]
        events = decode_lines(b"\n".join(mixed)).events
        sound = decode_lines(b"\n".join(line for line in mixed if line in lines)).events
        remaining = iter(events)
        assert all(event in remaining for event in sound)


@given(st.binary(max_size=200) | st.text('{}[]",:;\t\n\\ 1a', max_size=200).map(str.encode))
def test_any_bytes(data):
    check(decode_lines(data))
    with suppress(TrendtopError):
        check(load(data))
