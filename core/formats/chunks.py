"""Chunks of records that do not coincide with lines."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

CHUNK_BYTES = 1 << 20


class Numbered(NamedTuple, Generic[T]):
    records: list[tuple[int, T]]
    """Each with the line on which it starts, counted from the chunk's first."""
    lines: int


def numbered_chunks(
    records: Iterable[tuple[int, T]], size_of: Callable[[T], int], size: int
) -> Iterator[Numbered[T]]:
    """Group records that are numbered by their line in the file."""
    held: list[tuple[int, T]] = []
    before = total = 0
    for line, record in records:
        if total >= size:
            yield Numbered(held, line - 1 - before)
            held, before, total = [], line - 1, 0
        held.append((line - before, record))
        total += size_of(record)
    if held:
        yield Numbered(held, held[-1][0])
