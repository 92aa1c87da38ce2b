"""Reads what `--track` is given: a phrase, a query, or either of them as `NAME=QUERY`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from trendtop.core.common.text import fold
from trendtop.core.model.query import (
    AnyOf,
    Query,
    QueryError,
    Words,
    has_operators,
    parse_query,
    parse_with_phrases,
    with_words_apart,
)
from trendtop.core.model.topics import topic_key, topic_name

# What stands before the = in a web address or a quoted phrase is no name.
_NAME_CHARACTER = r'[^\s=/?"“”„]'
_NAMED = re.compile(rf"((?:\s*+{_NAME_CHARACTER})++)\s*=(.*)", re.DOTALL)


class Track(NamedTuple):
    """Holds a topic that the user has defined: its name, and the query that its posts match."""

    name: str
    query: Query


@lru_cache(256)
def parse_track(text: str) -> Track:
    """Read one value of `Settings.track`. Without a name, its topic is called by the text itself.

    Raises `QueryError`.

    >>> parse_track("spills=oil spill OR gas leak").query.parts[1]
    Words(text='gas leak', prefix=False)
    """
    named = _NAMED.fullmatch(text)
    name, wanted = named.groups() if named else (text, text)
    if not wanted.strip():
        raise QueryError(f"{text.strip()!r} has no query; write NAME=QUERY")
    if named or has_operators(wanted):
        return Track(topic_name(name), parse_with_phrases(wanted))
    return Track(topic_name(name), Words(" ".join(fold(topic_name(wanted)).split())))


def tracks_of(texts: Iterable[str]) -> dict[int, Track]:
    """Return the tracked topics by their keys. Queries that share a name make one topic."""
    tracks: dict[int, Track] = {}
    for track in (parse_track(text) for text in texts if text.strip()):
        earlier = tracks.setdefault(key := topic_key(track.name), track)
        if earlier.query != track.query:
            tracks[key] = Track(earlier.name, AnyOf((earlier.query, track.query)))
    return tracks


def track_for(search: str) -> str:
    """Return a value for `Settings.track` whose topic is the posts that a search finds."""
    text = with_words_apart(search.strip())
    if not _NAMED.fullmatch(text) and parse_track(text).query == parse_query(search):
        return text
    return f"{' '.join(re.findall(_NAME_CHARACTER + '+', search)) or 'search'}={text}"
