"""One row of a table, to a post."""

from collections.abc import Sequence
from dataclasses import dataclass

from trendtop.core.formats.errors import quoted
from trendtop.core.formats.fields import client_name, geotag_of, original_of, status_link
from trendtop.core.formats.limits import MAX_NAMES
from trendtop.core.formats.tables.cells import (
    MISSING,
    cell_count,
    cell_handles,
    cell_id,
    cell_list,
    cell_number,
    cell_point,
    cell_text,
    ends_in_padding,
)
from trendtop.core.formats.times import AmbiguousDate, DateOrder, cell_time
from trendtop.core.model.events import Account, Geotag, GivenValue, Network, Post

_VERBATIM = frozenset({"text", "full_text", "author"})
"""Roles in which "NA" and "None" are words."""
_GEOTAG_ROLES = frozenset({"latitude", "point", "geojson", "country", "place"})


@dataclass(frozen=True)
class AttributeColumn:
    name: str
    at: int
    decimal_mark: str = ""
    """Empty unless the column holds numbers."""

    def value(self, cell: str) -> GivenValue:
        number = cell_number(cell, self.decimal_mark) if self.decimal_mark else None
        return cell if number is None else number


@dataclass(frozen=True)
class RowReader:
    header: Sequence[str]
    columns: dict[str, int]
    topics: Sequence[int] = ()
    attributes: Sequence[AttributeColumn] = ()
    network: Network = ""
    date_order: DateOrder | None = None
    padded_ids: bool = False
    """A spreadsheet rounded the long ids, and shows them with zeros."""
    escaped_newlines: bool = False

    def choices(self) -> dict[str, str]:
        """Each role, and the name of the column that fills it."""
        topics = {f"topic {number}": at for number, at in enumerate(self.topics, 1)}
        attributes = {f"attribute {column.name}": column.at for column in self.attributes}
        return {role: self.header[at] for role, at in (self.columns | topics | attributes).items()}

    def post(self, row: Sequence[str]) -> Post:
        """`row` is as long as the header. Raises ValueError."""
        cells = {
            role: cell
            for role, at in self.columns.items()
            if (cell := row[at].strip()) not in MISSING or (cell and role in _VERBATIM)
        }
        linked_handle, linked_id = status_link(cells.get("url"))
        post_id = self._id(cells.get("id")) or self._id(linked_id)
        if "time" not in cells:
            raise ValueError("a row with no time")
        try:
            time = cell_time(cells["time"], cells.get("clock", ""), post_id, self.date_order)
        except AmbiguousDate as error:
            raise ValueError(f"{error}; add --date-order dmy or --date-order mdy") from None
        post = Post(
            post_id,
            time,
            self._author(cells, linked_handle),
            self._text(cells.get("full_text") or cells.get("text", "")),
            self.network,
            cells.get("language", ""),
            client_name(cells.get("client")),
        )
        self._add_references(post, cells)
        if not _GEOTAG_ROLES.isdisjoint(cells):
            post.geotag = _geotag(cells)
        if self.topics:
            named = (row[at].strip() for at in self.topics)
            post.topics = [name for cell in named if cell not in MISSING for name in cell_list(cell)]
            if len(post.topics) > MAX_NAMES:
                raise ValueError(f"{len(post.topics):,} topics in one post; the limit is {MAX_NAMES:,}")
        if self.attributes:
            given = ((column, row[column.at].strip()) for column in self.attributes)
            post.attributes = {
                column.name: column.value(cell) for column, cell in given if cell not in MISSING
            }
        return post

    def _id(self, cell: str | None) -> str:
        value = cell_id(cell) if cell else ""
        return "" if self.padded_ids and ends_in_padding(value) else value

    def _text(self, cell: str) -> str:
        return cell_text(cell.replace("\\n", "\n") if self.escaped_newlines else cell)

    def _author(self, cells: dict[str, str], linked_handle: str) -> Account:
        author = Account(
            self._id(cells.get("author_id")),
            _handle(cells.get("author")) or linked_handle,
            cell_text(cells.get("name", "")),
            cell_text(cells.get("location", "")),
            self._text(cells.get("bio", "")),
            cell_count(cells.get("followers", "")),
            cell_count(cells.get("posts", "")),
        )
        if author.id or author.handle:
            return author
        if "author_id" in cells:
            raise ValueError(f"a spreadsheet rounded the author's id, {quoted(cells['author_id'])}")
        raise ValueError("a row with no author")

    def _add_references(self, post: Post, cells: dict[str, str]) -> None:
        if reposted := self._reference(cells, "repost_id", "repost_author_id", "repost_author"):
            text = self._text(cells.get("repost_text", "")) or post.text
            post.repost_of = original_of(reposted.id, reposted.author, text, self.network)
            post.repost_of.language = post.language
        quote = self._reference(cells, "quote_id", "quote_author_id", "quote_author")
        if quote is not None:
            quote.text = self._text(cells.get("quote_text", ""))
        elif (link := status_link(cells.get("quote_url")))[1]:
            quote = Post(link[1], 0.0, Account(handle=link[0]), "", self.network)
        (post.repost_of or post).quote_of = quote
        post.reply_to = self._reference(cells, "reply_id", "reply_author_id", "reply_author")

    def _reference(
        self, cells: dict[str, str], post_role: str, id_role: str, handle_role: str
    ) -> Post | None:
        # Some exports write 0 or -1 for none.
        if (
            cells.get(post_role, "0") in ("0", "-1")
            and cells.get(id_role, "0") in ("0", "-1")
            and handle_role not in cells
        ):
            return None
        author = Account(self._id(cells.get(id_role)), _handle(cells.get(handle_role)))
        return Post(self._id(cells.get(post_role)), 0.0, author, "", self.network)


def _handle(cell: str | None) -> str:
    return next(iter(cell_handles(cell)), "") if cell else ""


def _geotag(cells: dict[str, str]) -> Geotag | None:
    point = (
        cell_point(f"{cells.get('latitude', '')} {cells.get('longitude', '')}")
        or cell_point(cells.get("point", ""))
        or cell_point(cells.get("geojson", ""))[::-1]
    )
    return geotag_of(point, cells.get("country"), cells.get("place"))
