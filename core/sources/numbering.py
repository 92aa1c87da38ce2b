"""Keeps apart the posts of files that each number their own rows, so that none passes for a repeat."""

import re
from collections.abc import Iterable

from trendtop.core.model.events import Delete, Event, Post

_ROW_NUMBER = re.compile(r"\d{1,7}", re.ASCII)


def row_numbers(posts: Iterable[Post]) -> dict[str, float]:
    """Return the time of each post whose id is short enough to be a row's number."""
    return {post.id: post.time for post in posts if _ROW_NUMBER.fullmatch(post.id)}


def numbers_clash(files: Iterable[dict[str, float]]) -> bool:
    """Return whether two files, each given by its `row_numbers`, have one number for different posts."""
    seen: dict[str, float] = {}
    return any(seen.setdefault(number, time) != time for numbers in files for number, time in numbers.items())


def prefix_row_numbers(events: Iterable[Event], prefix: str) -> None:
    """Put a file's own prefix before the row numbers that its posts have, and those that they refer to."""
    for event in events:
        others = (event.repost_of, event.quote_of, event.reply_to) if type(event) is Post else ()
        for named in (event, *others):
            if isinstance(named, Post | Delete) and _ROW_NUMBER.fullmatch(named.id):
                named.id = prefix + named.id
