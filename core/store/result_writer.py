"""Writes a store's results. Only the process that owns the store does."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from trendtop.core.common.text import key_of
from trendtop.core.model.messages import Chapter, Removed
from trendtop.core.model.snapshot import Authority, HeadlinePost, Snapshot
from trendtop.core.store.folder import STORE_VERSION
from trendtop.core.store.parts import packed_frame
from trendtop.core.store.results import (
    DATABASE,
    SCHEMA,
    Results,
    SnapshotRest,
    StoredSpan,
    explaining_damage,
    version_of,
)
from trendtop.core.wording.rings import only_amplifying

MAX_AUTHORITIES = 5
"""Of each row. They are most of a snapshot's bytes."""
BUSY_SECONDS = 0.5
_LEVEL = 9
_RESULT_TABLES = ("snapshots", "posts", "accounts", "breakouts")


class ResultWriter(Results):
    """Adds to a store's results, and removes from them. A new database is made under `name` if need be."""

    def __init__(self, store: Path, name: str = DATABASE) -> None:
        (store / name).touch(mode=0o600)
        with explaining_damage(store):
            database = sqlite3.connect(store / name, timeout=BUSY_SECONDS)
            try:
                is_new = not version_of(database, store)
                if (problem := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(problem.splitlines()[-1])
                for pragma in (
                    "auto_vacuum=FULL",
                    "journal_mode=WAL",
                    "synchronous=NORMAL",
                    "secure_delete=ON",
                ):
                    database.execute(f"PRAGMA {pragma}")
                if is_new:
                    database.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version={STORE_VERSION}; COMMIT")
            except BaseException:
                database.close()
                raise
        super().__init__(store, database)
        self._unremoved: tuple[list[tuple[int]], list[tuple[int]]] = [], []

    def add(self, time: float, snapshot: Snapshot, breakout: Chapter | None, *, looks_up: bool) -> None:
        """Keep a snapshot. With `looks_up`, readers get a headline only once its author has a handle."""
        posts, accounts = [], []

        def by_key(post: HeadlinePost) -> HeadlinePost:
            key, author = _key(post.id), _key(post.author_id)
            posts.append((key, author, time, looks_up, msgspec.msgpack.encode(post)))
            accounts.append((author, time, post.author_id, post.handle, ""))
            return HeadlinePost(text="", handle="", link="", time=post.time, id=str(key))

        def by_keys(authorities: list[Authority]) -> list[Authority]:
            kept = {_key(each.id): each for each in authorities[:MAX_AUTHORITIES]}
            accounts.extend((key, time, each.id, each.handle, each.link) for key, each in kept.items())
            return [replace(each, id=str(key), handle="", link="", metrics={}) for key, each in kept.items()]

        storylines = [
            replace(each, headline=each.headline and by_key(each.headline), authorities=[])
            for each in snapshot.storylines
        ]
        rest = SnapshotRest(
            [replace(topic, authorities=by_keys(topic.authorities)) for topic in snapshot.topics],
            [by_keys(each.authorities) for each in snapshot.storylines],
        )
        rings = [only_amplifying(ring, []) for ring in snapshot.rings]
        outline = replace(snapshot, topics=[], storylines=storylines, rings=rings)
        packed = [packed_frame(msgspec.msgpack.encode(each), _LEVEL) for each in (outline, rest)]
        with self._writing() as database:
            database.execute("REPLACE INTO snapshots VALUES (?, ?, ?)", (time, *packed))
            database.executemany("REPLACE INTO posts VALUES (?, ?, ?, ?, ?)", posts)
            database.executemany(
                "INSERT INTO accounts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (key) DO UPDATE SET time = ?2,"
                " handle = coalesce(nullif(?4, ''), handle), link = coalesce(nullif(?5, ''), link)",
                accounts,
            )
            if breakout:
                moment = (time, breakout.title, breakout.caption, breakout.topic)
                database.execute("REPLACE INTO breakouts VALUES (?, ?, ?, ?)", moment)

    def remove(self, removed: Removed) -> None:
        """Take posts and accounts out of every snapshot. If that fails, the next call tries them again."""
        posts, accounts = self._unremoved
        posts += [(_signed(key),) for key in removed.posts]
        accounts += [(_signed(key),) for key in removed.accounts]
        with self._writing() as database:
            database.executemany("DELETE FROM posts WHERE key = ?", posts)
            database.executemany("DELETE FROM posts WHERE author = ?", accounts)
            database.executemany("DELETE FROM accounts WHERE key = ?", accounts)
        self._unremoved = [], []

    def name_accounts(self, handles: Iterable[tuple[int, str]]) -> None:
        """Give the accounts with these keys the handles that look-ups have found, if they have none."""
        with self._writing() as database:
            database.executemany(
                "UPDATE accounts SET handle = ? WHERE key = ? AND handle = ''",
                [(handle, _signed(key)) for key, handle in handles],
            )

    def trim(self, results_before: float, spans_before: float, max_bytes: int) -> None:
        """Remove what is older than these times, and then the oldest while the database is too large.

        It also empties the write-ahead log, where deleted posts would linger.
        """
        with self._writing() as database:
            for table in _RESULT_TABLES:
                database.execute(f"DELETE FROM {table} WHERE time < ?", [results_before])
            database.execute("DELETE FROM spans WHERE time < ?", [spans_before])
        [(size,)] = self._rows("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if size > max_bytes and len(times := self.times()) > 1:
            kept_from = times[max(int(len(times) * (1 - max_bytes / size)), 1)]
            self.trim(kept_from, kept_from, max_bytes)
        self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def add_spans(self, spans: Iterable[StoredSpan]) -> None:
        """Keep the counts of some spans. A fuller count of the same span stays."""
        with self._writing() as database:
            database.executemany(
                "INSERT INTO spans VALUES (?1, ?2, ?3, ?4) ON CONFLICT (time)"
                " DO UPDATE SET posts = ?2, keys = ?3, people = ?4 WHERE ?2 >= posts",
                spans,
            )

    def alerts(self) -> dict[str, float]:
        """Return when each subject of an alert was last told."""
        return dict(self._rows("SELECT * FROM alerts ORDER BY time"))

    def note_alerts(self, subjects: Iterable[str], time: float, forget_before: float) -> None:
        """Note that these subjects have been told, so that a restart does not tell them again."""
        with self._writing() as database:
            database.executemany("REPLACE INTO alerts VALUES (?, ?)", [(each, time) for each in subjects])
            database.execute("DELETE FROM alerts WHERE time < ?", [forget_before])

    def salvage(self, old: Path, before: float) -> None:
        """Copy what can still be read of another database. Of its snapshots, those `before` a time."""
        with closing(sqlite3.connect(old)) as source, self._writing() as database:
            for table in (*_RESULT_TABLES, "spans", "alerts"):
                end = before if table in ("snapshots", "breakouts", "spans") else float("inf")
                # From each end, as far as the damage.
                for order in ("ASC", "DESC"):
                    with suppress(sqlite3.DatabaseError):
                        for row in source.execute(
                            f"SELECT * FROM {table} NOT INDEXED WHERE time < ? ORDER BY rowid {order}", [end]
                        ):
                            database.execute(
                                f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row
                            )
                        break

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with explaining_damage(self.store), self._database:
            yield self._database


def _signed(key: int) -> int:
    return key - (1 << 63)


def _key(name: str) -> int:
    return _signed(key_of(name))
