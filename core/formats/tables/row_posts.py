"""This module turns one row of a table into a post."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from trendtop.core.common.text import clean
from trendtop.core.formats.errors import quoted
from trendtop.core.formats.fields import client_name, geotag_of, status_link, with_text
from trendtop.core.formats.limits import MAX_NAMES
from trendtop.core.formats.tables.cells import (
    MISSING,
    cell_count,
    cell_handle,
    cell_id,
    cell_list,
    cell_number,
    cell_point,
    cell_text,
    ends_in_padding,
)
from trendtop.core.formats.times import DateOrder, cell_time, time_or_zero
from trendtop.core.model.events import Account, Geotag, Network, Post

_VERBATIM = frozenset({"text", "full_text", "author"})
"""Roles in which "NA" and "None" are words."""
_NO_ID = ("0", "-1")
_GEOTAG_ROLES = frozenset({"latitude", "point", "geojson", "country", "place"})


@dataclass
class RowReader:
    """Makes posts from the rows of one table. `fit_reader` builds it."""

    header: Sequence[str]
    columns: dict[str, int]
    """The index of each role's column."""
    topics: Sequence[int] = ()
    attributes: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The index of each attribute's column, and its decimal mark, which is empty unless it holds numbers."""
    network: Network = ""
    date_order: DateOrder | None = None
    padded_ids: bool = False
    """A spreadsheet rounded the long ids, and shows them with zeros."""
    lost_ids: bool = False
    """A spreadsheet rounded some ids, and shows them with an exponent."""
    escaped_newlines: bool = False
    """twarc-csv writes a line break as a backslash and an n."""

    def choices(self) -> dict[str, str]:
        """Return the name of the column that fills each role, topic and attribute."""
        topics = {f"topic {number}": at for number, at in enumerate(self.topics, 1)}
        attributes = {f"attribute {name}": at for name, (at, _) in self.attributes.items()}
        return {role: self.header[at] for role, at in (self.columns | topics | attributes).items()}

    def notes(self) -> list[str]:
        """Return what the user should know of how the table is read. The first note lists the columns."""
        columns = ", ".join(f"{role}={name[:60]}" for role, name in self.choices().items())
        notes = [f"columns: {clean(columns)}"]
        if self.date_order:
            notes.append(f"dates are read {'day' if self.date_order == 'dmy' else 'month'} first")
        if self.padded_ids or self.lost_ids:
            notes.append("a spreadsheet rounded the ids, so they are not used")
        return notes

    def post(self, row: list[str]) -> Post:
        """Return the post in a row's cells, or raise ValueError."""
        if len(row) != (width := len(self.header)):
            # Empty cells may be added to a row's end or left off it; anything else would shift the columns.
            last_needed = max(self.columns.get(role, 0) for role in ("time", "author", "text"))
            if len(row) <= last_needed or any(map(str.strip, row[width:])):
                raise ValueError(f"a row of {len(row):,} cells under a header of {width:,}")
            row = row + [""] * (width - len(row))
        cells = {
            role: cell
            for role, at in self.columns.items()
            if (cell := row[at].strip()) not in MISSING or (cell and role in _VERBATIM)
        }
        linked_handle, linked_id = status_link(cells.get("url"))
        post_id = self._id(cells.get("id")) or self._id(linked_id)
        if "time" not in cells:
            raise ValueError("a row with no time")
        time = cell_time(cells["time"], cells.get("clock", ""), post_id, self.date_order)
        text = self._text(cells.get("full_text") or cells.get("text", ""))
        post = Post(post_id, time, self._author(cells, linked_handle), text, self.network)
        post.language, post.client = cells.get("language", ""), client_name(cells.get("client"))
        self._add_references(post, cells)
        if not _GEOTAG_ROLES.isdisjoint(cells):
            post.geotag = _geotag(cells)
        if self.topics:
            named = (row[at].strip() for at in self.topics)
            post.topics = [name for cell in named if cell not in MISSING for name in cell_list(cell)]
            if len(post.topics) > MAX_NAMES:
                raise ValueError(f"{len(post.topics):,} topics in one post; the limit is {MAX_NAMES:,}")
        if self.attributes:
            given = ((name, row[at].strip(), mark) for name, (at, mark) in self.attributes.items())
            post.attributes = {name: _value(cell, mark) for name, cell, mark in given if cell not in MISSING}
        return post

    def _id(self, cell: str | None) -> str:
        value = cell_id(cell) if cell else ""
        return "" if self.padded_ids and ends_in_padding(value) else value

    def _text(self, cell: str) -> str:
        return cell_text(cell.replace("\\n", "\n") if self.escaped_newlines else cell)

    def _author(self, cells: dict[str, str], linked_handle: str) -> Account:
        author = Account(
            self._id(cells.get("author_id")),
            cell_handle(cells.get("author", "")) or linked_handle,
            cell_text(cells.get("name", "")),
            cell_text(cells.get("location", "")),
            self._text(cells.get("bio", "")),
            cell_count(cells.get("followers", "")),
            cell_count(cells.get("posts", "")),
            created=time_or_zero(cells.get("account_created"), self.date_order),
        )
        if author.id or author.handle:
            return author
        if "author_id" in cells:
            raise ValueError(f"a spreadsheet rounded the author's id, {quoted(cells['author_id'])}")
        raise ValueError("a row with no author")

    def _add_references(self, post: Post, cells: dict[str, str]) -> None:
        if reposted := self._reference(cells, "repost_id", "repost_author_id", "repost_author"):
            text = self._text(cells.get("repost_text", "")) or post.text
            post.repost_of = with_text(reposted, text)
            post.repost_of.language = post.language
        quote = self._reference(cells, "quote_id", "quote_author_id", "quote_author")
        if quote is not None:
            quote.text = self._text(cells.get("quote_text", ""))
        elif (link := status_link(cells.get("quote_url")))[1]:
            quote = Post(link[1], 0.0, Account(handle=link[0]), "", self.network)
        (post.repost_of or post).quote_of = quote
        post.reply_to = self._reference(cells, "reply_id", "reply_author_id", "reply_author")

    def _reference(self, cells: dict[str, str], post: str, author_id: str, handle: str) -> Post | None:
        """Return the post that these three roles refer to. Some exports write 0 or -1 for none."""
        if handle not in cells and cells.get(post, "0") in _NO_ID and cells.get(author_id, "0") in _NO_ID:
            return None
        author = Account(self._id(cells.get(author_id)), cell_handle(cells.get(handle, "")))
        return Post(self._id(cells.get(post)), 0.0, author, "", self.network)


def _value(cell: str, decimal_mark: str) -> str | float:
    return cell if not decimal_mark or (number := cell_number(cell, decimal_mark)) is None else number


def _geotag(cells: dict[str, str]) -> Geotag | None:
    point = (
        cell_point(f"{cells.get('latitude', '')} {cells.get('longitude', '')}")
        or cell_point(cells.get("point", ""))
        or cell_point(cells.get("geojson", ""))[::-1]
    )
    return geotag_of(point, cells.get("country"), cells.get("place"))
