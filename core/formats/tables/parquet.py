"""Reads a Parquet file as a table, a few thousand rows at a time and only the columns in use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from typing import IO, Any, TypeAlias

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import BLOCK_BYTES
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.layout import Decoded, Layout
from trendtop.core.formats.nested import cell_of
from trendtop.core.formats.tables.fitting import fit_reader
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.formats.tables.rows import Row
from trendtop.core.formats.tables.thresholds import THRESHOLDS
from trendtop.core.model.settings import Settings

MAGIC = b"PAR1"
ROWS_PER_CHUNK = 4096

Columns: TypeAlias = dict[str, list[str]]
"""Some rows' cells, by column. A field of a struct is a column with a dotted name."""


@dataclass(frozen=True, kw_only=True)
class ParquetLayout(Layout):
    """Reads the Parquet file at `path`. Its index is at its end, so it cannot be read from a stream."""

    path: Path
    reader: RowReader

    def chunks(self, stream: IO[bytes]) -> Iterator[Columns]:
        """Cut the file into chunks of rows. `stream` is only moved along, since it measures the progress."""
        reader, file = self.reader, _open(self.path)
        step = self.path.stat().st_size * ROWS_PER_CHUNK // max(file.metadata.num_rows, 1) + 1
        for columns in _batches(
            file, [reader.header[at] for at in reader.used if at < reader.width], ROWS_PER_CHUNK
        ):
            for start in range(0, step, BLOCK_BYTES):
                stream.read(min(step - start, BLOCK_BYTES))
            yield columns

    def decode(self, chunk: Columns) -> Decoded:
        """Decode a chunk of rows. Bad rows are counted, never raised."""
        decoded, reader = Decoded(lines=len(next(iter(chunk.values())))), self.reader
        rows = zip(*(chunk.get(name, repeat("")) for name in reader.header[: reader.width]), strict=False)
        for line, row in enumerate(rows, 1):
            try:
                decoded.events.append(reader.post(row))
            except ValueError as error:
                decoded.reject(line, str(error))
        return decoded


def recognise_parquet(path: Path, name: str, settings: Settings) -> ParquetLayout:
    """Return the layout that reads a Parquet file of posts, or raise `NoPosts` to say what it holds."""
    try:
        first = next(_batches(_open(path), None, THRESHOLDS.sample_rows), None)
    except TrendtopError as error:
        raise NoPosts(f"{name}: {error}") from None
    if not first:
        raise NoPosts(f"{name} has no rows")

    def all_rows() -> Iterator[Row]:
        batches = _batches(_open(path), None, ROWS_PER_CHUNK)
        return enumerate((list(row) for each in batches for row in zip(*each.values(), strict=True)), 1)

    sample = list(islice(enumerate(map(list, zip(*first.values(), strict=True)), 1), THRESHOLDS.sample_rows))
    reader = fit_reader(name, list(first), sample, all_rows, settings)
    return ParquetLayout(name="Parquet table", notes=reader.notes(), path=path, reader=reader)


def _open(path: Path) -> Any:
    from pyarrow import ArrowException, parquet

    try:
        # With a buffer, a row group is read page by page, however large it is.
        return parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False)
    except (ArrowException, OSError, ValueError) as error:
        raise _damaged(error) from None


def _batches(file: Any, names: Sequence[str] | None, size: int) -> Iterator[Columns]:
    """Yield the columns with these names, or all, `size` rows at a time."""
    import pyarrow

    try:
        for batch in file.iter_batches(size, columns=names, use_threads=False):
            table = pyarrow.Table.from_batches([batch])
            while any(map(pyarrow.types.is_struct, table.schema.types)):
                table = table.flatten()
            yield dict(zip(table.column_names, map(_cells, table.columns), strict=True))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise _damaged(error) from None


def _cells(column: Any) -> list[str]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type):
        # Arrow keeps UTC, whatever the zone.
        column = column.cast(pyarrow.timestamp(column.type.unit))
    try:
        return [cell or "" for cell in column.cast(pyarrow.large_string()).to_numpy().tolist()]
    except pyarrow.ArrowException:
        return [
            cell.decode(errors="replace") if type(cell) is bytes else cell_of(cell)
            for cell in column.to_pylist()
        ]


def _damaged(error: Exception) -> TrendtopError:
    return TrendtopError(f"the Parquet file is damaged or cut ({str(error).strip()[:100]}); fetch it again")
