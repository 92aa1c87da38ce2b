"""A `Layout` cuts one file into chunks, and decodes each chunk to a `Decoded`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, Generic, NamedTuple, Self, TypeAlias, TypeVar

from trendtop.core.common.streams import BLOCK_BYTES
from trendtop.core.common.text import clean
from trendtop.core.model.events import Event

T = TypeVar("T")

OpenStream: TypeAlias = Callable[[], IO[bytes]]
"""Gives a file's decompressed bytes, from their start, each time it is called."""

MAX_PROBLEMS = 5


@dataclass
class Decoded:
    """Holds the result of decoding a chunk. Each record gives events, or counts as `other` or `bad`."""

    events: list[Event] = field(default_factory=list)
    other: int = 0
    """Valid records that say nothing about posts: likes, limit notices, error objects."""
    bad: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)
    """The first few bad records: line within the chunk (from 1), and the reason."""
    remarks: set[str] = field(default_factory=set)
    """What the user should know of the file, though no record was lost."""
    lines: int = 0
    """Lines that the chunk spans, so that the caller can number the next chunk's."""

    def reject(self, line: int, reason: str) -> None:
        """Count the record at this line of the chunk as bad, and keep the reason if it is among the first."""
        self.bad += 1
        if len(self.problems) < MAX_PROBLEMS:
            self.problems.append((line, clean(reason)[:200]))


@dataclass(frozen=True, kw_only=True)
class Layout(ABC):
    """Describes how one file is read. A layout and its chunks can be pickled, so workers can decode them."""

    name: str = ""
    """For people: "Twitter v1.1, JSON Lines"."""
    notes: Sequence[str] = ()
    """Choices that the user should see. If the file is read by columns, the first note lists them."""
    by_line: bool = False
    """Whether any run of whole lines, as bytes, is a chunk, so that workers can cut the file."""
    by_range: bool = False
    """Whether, if not `by_line`, workers can still cut the file, with `likely_start` and `whole_records`."""
    keeps_order: bool = False
    """Whether the file is a stream's recording, which is never sorted."""
    needs_resolver: bool = False
    """Whether its events refer to earlier ones, and so must pass in order through one `Resolver`."""
    id_prefix: str = ""
    """What a reader puts before the ids that only number this file's rows, where other files use them too."""

    @abstractmethod
    def chunks(self, stream: IO[bytes]) -> Iterator[Any]:
        """Cut the whole decompressed file, in bounded memory, leaving the costly work to `decode`."""

    @abstractmethod
    def decode(self, chunk: Any) -> Decoded:
        """Decode one chunk. Bad records are counted, never raised."""

    def likely_start(self, block: bytes, head: bytes) -> int:
        """Guess where a record starts in a later block of the file that begins with `head`; 0 if nowhere."""
        return 0

    def whole_records(self, data: bytes) -> Any:
        """Return a chunk of the bytes from a record's start, or None unless they are all sound and whole."""
        return None

    def past_start(self) -> Self:
        """Return the layout for reading from a later record's start."""
        return self


class RecordChunk(NamedTuple, Generic[T]):
    """Holds consecutive records that need not be one line each, and the number of lines that they span."""

    records: list[tuple[int, T]]
    """Each with the line on which it starts; the chunk's first line is 1."""
    lines: int


def record_chunks(
    records: Iterable[tuple[int, T]], size_of: Callable[[T], int], size: int = BLOCK_BYTES
) -> Iterator[RecordChunk[T]]:
    """Group records, each given with its line in the file, into chunks of about `size` by `size_of`."""
    held: list[tuple[int, T]] = []
    before = total = 0
    for line, record in records:
        if total >= size:
            yield RecordChunk(held, line - 1 - before)
            held, before, total = [], line - 1, 0
        held.append((line - before, record))
        total += size_of(record)
    if held:
        yield RecordChunk(held, held[-1][0])
