"""Collects the posts that match a query from a stream of any length, in a temporary database."""

import sqlite3
from collections.abc import Callable, Iterator
from typing import TypeAlias

import msgspec
import numpy as np

from trendtop.core.common.arrays import Floats, Indices, Mask
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Batch, Flag
from trendtop.core.model.posts import FoundPost, PostOrder
from trendtop.core.model.query import Query
from trendtop.core.model.settings import Settings
from trendtop.core.search.matches import matching_rows
from trendtop.core.search.pages import missing_value
from trendtop.core.search.shown import (
    found_posts,
    is_about_author,
    is_repost,
    may_be_shown,
    written_at,
)
from trendtop.core.window.authors import original_keys
from trendtop.core.window.rows import writers_of
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT

IsGone: TypeAlias = Callable[[Keys, Keys, Floats], Mask]
"""Tells which posts have been withdrawn, given their keys, their authors' keys and their times."""

STEP_POSTS = 50_000
"""Posts are judged so many at a time, and as many later, by when their look-ups have been answered."""
_FETCHED_ROWS = 10_000
_SCHEMA = """
CREATE TABLE posts (key INTEGER UNIQUE, author INTEGER, time REAL, embedded INTEGER, packed BLOB);
CREATE TABLE reposts (key INTEGER, author INTEGER, time REAL, origin INTEGER);
CREATE TABLE counts (origin INTEGER PRIMARY KEY, reposts INTEGER);
"""
_ADD_POST = """
INSERT INTO posts VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
SET time = excluded.time, embedded = 0, packed = excluded.packed WHERE embedded > excluded.embedded
"""
_COUNT = "INSERT INTO counts VALUES (?, 1) ON CONFLICT DO UPDATE SET reposts = reposts + 1"
_LIST = "SELECT key, author, time, packed, reposts FROM posts LEFT JOIN counts ON origin = key ORDER BY "
_ORDERS: dict[PostOrder, str] = {
    "oldest": "time, posts.rowid",
    "newest": "time DESC, posts.rowid DESC",
    "reposts": "reposts DESC, time DESC, posts.rowid DESC",
}
_pack, _unpack = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(FoundPost).decode


class PostCollector:
    """Takes batches in order, and then lists the matching originals that were written in the settings' span.

    Memory stays flat: the database is a file with no name, which ends with the process.
    """

    def __init__(self, query: Query, settings: Settings) -> None:
        self._query, self._settings = query, settings
        self._window, self._judged = Window(3 * STEP_POSTS, None), 0
        self._database = sqlite3.connect("")
        self._database.executescript(_SCHEMA)

    def add(self, batch: Batch) -> None:
        """Take the next batch."""
        while len(batch) > STEP_POSTS:
            head, batch = batch.split(STEP_POSTS)
            self.add(head)
        self._window.add(batch)
        if self._window.posts.next - self._judged >= 2 * STEP_POSTS:
            self._judge(self._window.posts.next - STEP_POSTS)

    def missing_value(self) -> str:
        """Name a value in the query that no post had, as `missing_value` does for a window."""
        return missing_value(self._window, self._query)

    def finish(self, order: PostOrder, is_gone: IsGone) -> Iterator[FoundPost]:
        """Yield the posts in an order, each with its reposts counted. What has gone is left out of both."""
        self._judge(self._window.posts.next)
        reposts = "SELECT key, author, time, origin FROM reposts WHERE origin IN (SELECT key FROM posts)"
        try:
            self._database.executemany(_COUNT, self._remaining(reposts, is_gone))
            for packed, count in self._remaining(_LIST + _ORDERS[order], is_gone):
                post = _unpack(packed)
                post.reposts = count or 0
                yield post
        except sqlite3.OperationalError as error:
            raise _no_room(error) from None

    def close(self) -> None:
        """Delete the database."""
        self._database.close()

    def _remaining(self, select: str, is_gone: IsGone) -> Iterator[sqlite3.Row]:
        """Yield the other columns of the rows, which start with a key, an author and a time, that remain."""
        cursor = self._database.execute(select)
        while rows := cursor.fetchmany(_FETCHED_ROWS):
            keys, authors = np.array([row[:2] for row in rows], np.int64).view(np.uint64).T
            gone = is_gone(keys, authors, np.array([row[2] for row in rows]))
            yield from (row[3:] for row, is_out in zip(rows, gone.tolist(), strict=True) if not is_out)

    def _judge(self, until: int) -> None:
        """Store the matches, and every repost, among the posts not yet judged before a sequence number."""
        window, posts = self._window, self._window.posts
        window.evict()
        rows = np.arange(self._judged, until) - posts.first
        self._judged, rows = until, rows[posts["slot"][rows] != NO_SLOT]
        reposted, times = is_repost(window, rows), written_at(window, rows)
        start, end = self._settings.time_range
        wanted = (start <= times) & (times < end) & ~(reposted & is_about_author(self._query))
        found = matching_rows(window, self._query, rows[wanted & may_be_shown(window, rows, self._settings)])
        # A repost that tells nothing of its original may be of a match that came long before.
        copies = rows[reposted]
        copies = copies[np.isin(copies, found) | self._may_be_of_a_match(copies)]
        try:
            self._store(found, copies)
        except sqlite3.OperationalError as error:
            raise _no_room(error) from None

    def _may_be_of_a_match(self, reposts: Indices) -> Mask:
        unresolved: Mask = self._window.posts["flags"][reposts] & Flag.UNRESOLVED.value != 0
        return unresolved | is_about_author(self._query)

    def _store(self, found: Indices, reposts: Indices) -> None:
        window, posts = self._window, self._window.posts
        embedded = is_repost(window, found)
        first = np.unique(original_keys(window, found) + embedded, return_index=True)[1]
        found = found[np.sort(first)]
        keys, writers = original_keys(window, found), writers_of(window, found)
        columns = keys.view(np.int64), writers.view(np.int64), written_at(window, found)
        lists = [column.tolist() for column in (*columns, is_repost(window, found))]
        packed = map(_pack, found_posts(window, found))
        self._database.executemany(_ADD_POST, zip(*lists, packed, strict=True))
        own, authors, origins = (posts[name][reposts].view(np.int64) for name in ("key", "author", "origin"))
        lists = [column.tolist() for column in (own, authors, posts["time"][reposts], origins)]
        self._database.executemany("INSERT INTO reposts VALUES (?, ?, ?, ?)", zip(*lists, strict=True))


def _no_room(error: Exception) -> TrendtopError:
    return TrendtopError(f"cannot keep the posts that match: {error}; set TMPDIR to a folder with room")
