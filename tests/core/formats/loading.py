"""Reads bytes as the product reads a file, in one process."""

import io
import json
import pickle
from pathlib import Path

from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.recognition import recognise
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings

SAMPLES = Path(__file__).parents[3] / "fixtures" / "samples"
SAMPLE_NAMES = sorted(path.name for path in SAMPLES.iterdir() if path.is_file() and path.suffix != ".md")


def sample(name):
    return (SAMPLES / name).read_bytes()


def records_of(name):
    return [json.loads(line) for line in sample(name).splitlines()]


def as_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def layout_of(data, once=False, **settings):
    data = data.encode() if isinstance(data, str) else data
    return recognise(lambda: io.BytesIO(data), "the file", Settings(**settings), once=once)


def load(data, **settings):
    """All chunks as one, with problems numbered by their line in the file."""
    data = data.encode() if isinstance(data, str) else data
    layout = pickle.loads(pickle.dumps(layout_of(data, **settings)))
    whole = Decoded()
    for chunk in layout.chunks(io.BytesIO(data)):
        decoded = layout.decode(pickle.loads(pickle.dumps(chunk)))
        whole.events += decoded.events
        whole.other += decoded.other
        whole.bad += decoded.bad
        whole.problems += [(whole.lines + line, reason) for line, reason in decoded.problems]
        whole.lines += decoded.lines
    return whole


def posts_in(decoded):
    return [event for event in decoded.events if isinstance(event, Post)]


def posts_of(data, **settings):
    decoded = load(data, **settings)
    assert decoded.problems == []
    return posts_in(decoded)
