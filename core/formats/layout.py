"""What a recognised file looks like to the code that reads it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, Protocol

from trendtop.core.model.events import Event


@dataclass
class Decoded:
    """One chunk's records, each either an event, `other` or `bad`."""

    events: list[Event] = field(default_factory=list)
    other: int = 0
    """Sound records that say nothing about posts: likes, limit notices, error objects."""
    bad: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)
    """The first few bad records: line within the chunk (from 1), and the reason."""
    lines: int = 0
    """Lines that the chunk spans, so that a reader can number the next chunk's."""


class Layout(Protocol):
    """How one file is cut into chunks, and how a chunk is decoded. Picklable, as its chunks are."""

    @property
    def name(self) -> str:
        """For people: "Twitter v1.1, JSON Lines"."""

    @property
    def notes(self) -> Sequence[str]:
        """Choices that the user should see, such as which column was taken for what."""

    @property
    def by_line(self) -> bool:
        """Whether any run of whole lines, as bytes, is a chunk, so that workers can cut the file."""

    @property
    def keeps_order(self) -> bool:
        """A stream's recording, which is never sorted."""

    @property
    def needs_memory(self) -> bool:
        """Whether its events refer to earlier ones, and so must pass in order through one `Resolver`."""

    def chunks(self, stream: IO[bytes]) -> Iterator[Any]:
        """Cut the whole decompressed file, in bounded memory, leaving the costly work to `decode`."""

    def decode(self, chunk: Any) -> Decoded: ...
