"""Reads the results that a store keeps in SQLite. Any number of readers may, running or not.

A stored snapshot names its headlines and authorities only by key. Their texts and handles are in the tables
`posts` and `accounts`, so that deleting one row takes a post or an account out of every snapshot.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import zstd
from trendtop.core.model.messages import Chapter
from trendtop.core.model.snapshot import Authority, HeadlinePost, Snapshot, Topic
from trendtop.core.store.folder import check_version, read_manifest

DATABASE = "results.sqlite"
SCHEMA = """
CREATE TABLE snapshots (time REAL NOT NULL UNIQUE, outline BLOB NOT NULL, rest BLOB NOT NULL);
CREATE TABLE posts (
    key INTEGER PRIMARY KEY, author INTEGER NOT NULL, time REAL NOT NULL, needs_handle INTEGER, post BLOB
);
CREATE INDEX posts_by_author ON posts (author);
CREATE TABLE accounts (key INTEGER PRIMARY KEY, time REAL NOT NULL, id TEXT, handle TEXT, link TEXT);
CREATE TABLE breakouts (time REAL PRIMARY KEY, title TEXT, caption TEXT, topic TEXT);
CREATE TABLE spans (time INTEGER PRIMARY KEY, posts INTEGER NOT NULL, keys BLOB, people BLOB);
CREATE TABLE alerts (subject TEXT PRIMARY KEY, time REAL NOT NULL);
"""
MAX_BREAKOUTS = 1000

StoredSpan = tuple[int, int, bytes, bytes]
"""A span's start, its number of posts, and the bytes of its topics' keys and of their people."""


class SnapshotRest(Struct):
    """Holds the bulk of a snapshot, which a brief does not need."""

    topics: list[Topic]
    authorities: list[list[Authority]]
    """Each storyline's."""


class DamagedResults(TrendtopError):
    """Raised when a store's database cannot be read."""


_read_outline = msgspec.msgpack.Decoder(Snapshot).decode
_read_rest = msgspec.msgpack.Decoder(SnapshotRest).decode
_read_post = msgspec.msgpack.Decoder(HeadlinePost).decode


@contextmanager
def explaining_damage(store: Path) -> Iterator[None]:
    """Turn the errors of a store's database into messages that say what to do."""
    try:
        yield
    except (sqlite3.DatabaseError, zstd.ZstdError, msgspec.DecodeError) as error:
        if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise TrendtopError(f"cannot use {store / DATABASE}: {error}") from None
        raise DamagedResults(
            f"{store / DATABASE} is damaged ({error}); `trendtop rebuild {store}` makes it again from the"
            " recording, which is not affected"
        ) from None


class Results:
    """A store's past snapshots, without the posts and accounts that have since been deleted.

    Times are Unix seconds. Raises `TrendtopError` for a folder that is no store, a store of a later version
    or a damaged database. One thread may use it at a time.
    """

    def __init__(self, store: Path, database: sqlite3.Connection | None = None) -> None:
        self.store = store
        if database is None:
            read_manifest(store)
        with explaining_damage(store):
            self._database = database or _opened_to_read(store)

    def close(self) -> None:
        """Close the database."""
        self._database.close()

    def span(self) -> tuple[float, float] | None:
        """Return the times of the first and the last snapshot, or None if there is none."""
        [(first, last)] = self._rows("SELECT (SELECT min(time) FROM snapshots), max(time) FROM snapshots")
        return None if first is None else (first, last)

    def times(self, start: float = -inf, end: float = inf) -> list[float]:
        """Return the times of the snapshots from `start` to `end`, both included, in order."""
        query = "SELECT time FROM snapshots WHERE time BETWEEN ? AND ? ORDER BY time"
        return [time for (time,) in self._rows(query, start, end)]

    def snapshots(
        self, start: float = -inf, end: float = inf, *, every: float = 0, whole: bool = False
    ) -> Iterator[Snapshot]:
        """Yield the snapshots of those `times`, but at most one in `every` seconds, and always the last.

        Unless `whole`, they have no `topics` and no authorities, and are several times quicker to read.
        """
        times, due = self.times(start, end), -inf
        post, account = lru_cache(1024)(self._post), lru_cache(4096)(self._account)
        for time in times:
            if time < due and time != times[-1]:
                continue
            due = time + every
            query = f"SELECT outline, {'rest' if whole else 'NULL'} FROM snapshots WHERE time = ?"
            for outline, rest in self._rows(query, time):
                with explaining_damage(self.store):
                    snapshot = _read_outline(zstd.decompress(outline))
                    if rest:
                        _put_back(snapshot, _read_rest(zstd.decompress(rest)), account)
                    for storyline in snapshot.storylines:
                        storyline.headline = storyline.headline and post(storyline.headline.id)
                yield snapshot

    def breakouts(self) -> list[Chapter]:
        """Return the latest moments at which storylines broke out, in order."""
        rows = self._rows("SELECT * FROM breakouts ORDER BY time DESC LIMIT ?", MAX_BREAKOUTS)
        return [Chapter(time=time, title=a, caption=b, topic=key) for time, a, b, key in reversed(rows)]

    def spans(self, start: float, end: float) -> list[StoredSpan]:
        """Return the counts behind what is usual, of the spans that begin from `start` to `end`."""
        return self._rows("SELECT * FROM spans WHERE time BETWEEN ? AND ?", start, end)

    def _post(self, key: str) -> HeadlinePost | None:
        """An author who has not been looked up yet may turn out to have asked not to be shown."""
        query = (
            "SELECT post, handle FROM posts JOIN accounts ON accounts.key = author"
            " WHERE posts.key = ? AND (handle != '' OR NOT needs_handle)"
        )
        found = self._rows(query, int(key))
        return replace(_read_post(found[0][0]), handle=found[0][1]) if found else None

    def _account(self, key: str) -> dict[str, str]:
        found = self._rows("SELECT id, handle, link FROM accounts WHERE key = ?", int(key))
        return dict(zip(("id", "handle", "link"), found[0], strict=True)) if found else {}

    def _rows(self, query: str, *values: object) -> list[Any]:
        """Fetch at once, since a reader that lingered would keep deleted posts in the write-ahead log."""
        with explaining_damage(self.store):
            return self._database.execute(query, values).fetchall()


def _put_back(snapshot: Snapshot, rest: SnapshotRest, account: Callable[[str], dict[str, str]]) -> None:
    def named(authorities: list[Authority]) -> list[Authority]:
        return [replace(each, **names) for each in authorities if (names := account(each.id))]

    snapshot.topics = [replace(topic, authorities=named(topic.authorities)) for topic in rest.topics]
    for storyline, authorities in zip(snapshot.storylines, rest.authorities, strict=True):
        storyline.authorities = named(authorities)


def version_of(database: sqlite3.Connection, store: Path) -> int:
    """Return a database's version, which is 0 until it has its tables. A later one is refused."""
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    check_version(store, version)
    return version


def _opened_to_read(store: Path) -> sqlite3.Connection:
    if (path := store.absolute() / DATABASE).exists():
        database = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, check_same_thread=False)
        if version_of(database, store):
            return database
        database.close()
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.executescript(SCHEMA)
    return database
