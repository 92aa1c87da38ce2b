"""Lists a store's recording as input files, which leave out the posts that have been deleted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from trendtop.core.common.streams import Content, Reader
from trendtop.core.common.text import clean
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.withdrawals import Withdrawals
from trendtop.core.sources.files import File
from trendtop.core.store.erasure import visible_frames, withdrawals_in
from trendtop.core.store.folder import Part, parts_in, read_manifest, size_of
from trendtop.core.store.parts import index_of


@dataclass(frozen=True, kw_only=True)
class StoredFile(File):
    """A part of a store's recording, which may be growing or being sealed as it is read."""

    part: Part
    withdrawals: Withdrawals = field(compare=False)

    def open(self) -> Content:
        """Open its lines. If it has been removed to make room, there are none."""
        return Content(_Chained(visible_frames(self.part, self.withdrawals)))


class _Chained(Reader):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._piece = pieces, b""

    def take(self, size: int) -> bytes:
        piece = self._piece or next(self._pieces, b"")
        self._piece = piece[size:]
        return piece[:size]

    def close(self) -> None:
        self._pieces = iter(())
        super().close()


def files_of_store(store: Path, start: float, end: float) -> list[File]:
    """Return the parts that may have posts between two Unix times. Raises `TrendtopError` if there are none.

    The part before them comes too, for the posts that they repost and the words that are usual.
    """
    read_manifest(store)
    indexes = {part: index_of(part) for part in parts_in(store.absolute()) if size_of(part.path)}
    if not indexes:
        raise NoPosts(f"the store {clean(str(store))} has no posts yet")
    withdrawals = withdrawals_in(part for part, index in indexes.items() if not index)
    spans = [(index.first, index.last) if index else (start, end) for index in indexes.values()]
    first = next((at for at, (_, last) in enumerate(spans) if last >= start), len(spans) - 1)
    last = max((at for at, (begins, _) in enumerate(spans) if begins < end), default=0)
    # Unsealed parts are the newest, so they are not wanted if one before them is already too late.
    last = min([last, *(at for at, (begins, _) in enumerate(spans) if begins >= end and at >= first)])
    return [
        StoredFile(
            clean(str(store / part.path.relative_to(part.store))),
            part.path,
            size_of(part.path),
            part=part,
            withdrawals=withdrawals,
        )
        for part in list(indexes)[max(first - 1, 0) : max(first, last) + 1]
    ]
