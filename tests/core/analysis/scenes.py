"""Builds small synthetic streams, and their snapshots."""

from trendtop.core import Engine
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings

START = 1_700_000_100


def post(number, author, *topics, time=None, text=None, client="", repost_of=None, **attributes):
    return Post(
        str(number),
        START + (number if time is None else time),
        Account(author, author),
        f"note {number}" if text is None else text,
        client=client,
        topics=topics or None,
        repost_of=repost_of,
        attributes=attributes,
    )


def crowd(count, start=0, **attributes):
    """Authors spread evenly over twenty cities, on no topic."""
    return [post(start + n, f"crowd{n}", city=f"c{n % 20}", **attributes) for n in range(count)]


def snapshot_of(events, **changes):
    engine = Engine(Settings(**changes))
    engine.feed(events)
    engine.finish()
    return engine.snapshot()


def names(snapshot):
    return [topic.topic for topic in snapshot.topics]
