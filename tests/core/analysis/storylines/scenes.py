"""Builds synthetic streams with invented stories in them."""

import random
from dataclasses import replace
from itertools import count

from trendtop.core import Account, Engine, Post, Settings
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS

START = 1_700_000_000
HOUR = 3600
DAY = 24 * HOUR
END = START + HOUR
BRIDGE = "barge struck pier closed traffic divers river engineers cracks detour"
JAM = "entries deadline midnight sprites palette judges theme upload prizes voting"
STORM = "gale flooding sandbags coast shelter warning roofs tide evacuated outage"

_serials = count()


def post(time, text, author=None, **fields):
    number = next(_serials)
    name = author or f"person{number}"
    return Post(f"p{number}", time, Account(name, name) if isinstance(name, str) else name, text, **fields)


def evenly(posts, start, end):
    return [start + (end - start) * (index + 1) / posts for index in range(posts)]


def chatter(posts=3000, start=START, end=END):
    """Posts on no topic, each by another person."""
    rng = random.Random(start)
    return [post(time, f"The {_filler(rng, 8)} at") for time in evenly(posts, start, end)]


def story(name, words, posts=40, start=START, end=END, **fields):
    """Posts that have one name, and five of the story's words each."""
    rng = random.Random(f"{name}{start}")
    return [
        post(time, f"The {' '.join(rng.sample(words.split(), 5))} at {name} {_filler(rng, 3)}", **fields)
        for time in evenly(posts, start, end)
    ]


def reposts(original, posts, start=START, end=END):
    return [post(time, "", repost_of=original) for time in evenly(posts, start, end)]


def engine_of(*parts, **settings):
    engine = Engine(Settings(**{"top": 0} | settings))
    engine.feed(in_order(*parts))
    engine.finish()
    return engine


def in_order(*parts):
    return sorted((each for part in parts for each in part), key=lambda each: each.time)


def rows(*parts, **settings):
    return engine_of(*parts, **settings).snapshot().storylines


def groups(*parts, **settings):
    return sorted(sorted(row.topics) for row in rows(*parts, **settings))


def breaking(*parts, **settings):
    return [row.title for row in rows(*parts, **settings) if row.breaking]


def set_thresholds(monkeypatch, **changes):
    for name, value in vars(replace(THRESHOLDS, **changes)).items():
        monkeypatch.setitem(vars(THRESHOLDS), name, value)


def _filler(rng, words):
    return " ".join(f"w{rng.randrange(3000)}x" for _ in range(words))
