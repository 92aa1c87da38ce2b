"""Rewrites a recording without what its authors have since withdrawn."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from trendtop.core.common.callbacks import OnProgress, Stage
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.files import atomic_write
from trendtop.core.common.streams import BLOCK_BYTES, Content
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.networks.recording import parts_of
from trendtop.core.formats.withdrawals import Withdrawals, events_of
from trendtop.core.live.recorder import compressed, lock
from trendtop.core.model.events import Event

_LINES_A_BLOCK = 10_000


@dataclass
class Compacted:
    """How many lines `compact` kept and removed."""

    kept: int = 0
    removed: int = 0
    unreadable: int = 0
    """These are kept too, since nothing can be told of them."""


def compact(path: Path, output: Path | None, on_progress: OnProgress) -> Compacted:
    """Remove deleted posts and closed accounts from every part of a recording.

    The result goes to the new file `output` or, without one, replaces each part once it is whole on disk.
    """
    # A delete may come in any later part.
    parts, withdrawn, counts = parts_of(path), Withdrawals(), Compacted()
    first_pass, second_pass = count(1), count(1)
    with ExitStack() as stack:
        if output is None and not lock(stack.enter_context(parts[-1].open("rb"))):
            raise TrendtopError(f"{parts[-1]} is still being recorded; stop that first, or pass --output")
        for number, part in enumerate(parts):
            for _, events in _records(part, Stage.FINDING_DELETES, (number, len(parts)), on_progress):
                withdrawn.note(events or (), next(first_pass))
                counts.unreadable += events is None

        def kept_lines(chosen: Sequence[Path]) -> Iterator[bytes]:
            for part in chosen:
                for line, events in _records(
                    part, Stage.REWRITING, (parts.index(part), len(parts)), on_progress
                ):
                    left = withdrawn.kept(line, events or (), next(second_pass))
                    counts.removed += left != line
                    counts.kept += bool(left)
                    if left:
                        yield left

        def changed_lines(part: Path) -> Iterator[bytes]:
            removed = counts.removed
            yield from kept_lines([part])
            if counts.removed == removed:
                raise _Unchanged

        if output:
            _write(output, kept_lines(parts), overwrite=False)
            return counts
    for part in parts:
        with suppress(_Unchanged):
            _write(part, changed_lines(part), overwrite=True)
    return counts


class _Unchanged(Exception):
    """Raised to leave a part as it is, when nothing was removed from it."""


def _records(
    path: Path, stage: Stage, part_of: tuple[int, int], on_progress: OnProgress
) -> Iterator[tuple[bytes, list[Event] | None]]:
    """Each line with its events; None if it cannot be read."""
    size, decoder = max(path.stat().st_size, 1), RecordDecoder()
    content = Content(path.open("rb", buffering=0))
    with io.BufferedReader(content) as stream:
        while lines := stream.readlines(BLOCK_BYTES):
            on_progress(stage, (part_of[0] + min(content.consumed / size, 1)) / part_of[1])
            for line in lines:
                yield line.removesuffix(b"\n") + b"\n", events_of(line, decoder)
    if content.corrupt:
        raise TrendtopError(f"{path} {content.damage}, so it was left as it is")
    if not decoder.formats:
        raise TrendtopError(
            f"{path} is not a recording: compact reads the JSON Lines that `live --record` writes"
        )


def _write(path: Path, lines: Iterator[bytes], *, overwrite: bool) -> None:
    try:
        with atomic_write(path, overwrite=overwrite, mode=0o600) as file:
            while block := b"".join(islice(lines, _LINES_A_BLOCK)):
                file.write(compressed(block, path))
    except OSError as error:
        raise TrendtopError(f"cannot write {path}: {error.strerror}; no post was lost") from None
