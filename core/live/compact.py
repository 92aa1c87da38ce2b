"""Rewrites a recording without what its authors have since withdrawn."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from trendtop.core.common.callbacks import OnProgress, Stage
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.files import atomic_write
from trendtop.core.common.hashing import key_of
from trendtop.core.common.streams import BLOCK_BYTES, Content
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.networks.recording import parts_of
from trendtop.core.formats.unresolved import LocalDelete, LocalEdit, LocalId, LookedUpPost
from trendtop.core.live.recorder import compressed, lock
from trendtop.core.model.events import AccountGone, Delete, Event, Post, Profile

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
    parts, withdrawn, counts = parts_of(path), _Withdrawn(), Compacted()
    with ExitStack() as stack:
        if output is None and not lock(stack.enter_context(parts[-1].open("rb"))):
            raise TrendtopError(f"{parts[-1]} is still being recorded; stop that first, or pass --output")
        for number, part in enumerate(parts):
            for _, events in _records(part, Stage.FINDING_DELETES, (number, len(parts)), on_progress):
                withdrawn.note(events or ())
                counts.unreadable += events is None
        withdrawn.rewind()

        def kept_lines(chosen: Sequence[Path]) -> Iterator[bytes]:
            for part in chosen:
                for line, events in _records(
                    part, Stage.REWRITING, (parts.index(part), len(parts)), on_progress
                ):
                    if withdrawn.covers(events or ()):
                        counts.removed += 1
                    else:
                        counts.kept += 1
                        yield line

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


class _Withdrawn:
    """Is shown every record twice, in order: first to `note`, then to `covers`."""

    def __init__(self) -> None:
        self._position = 0
        self._deleted: dict[int, int] = {}
        """For each post or account, the position of the last record that withdraws it."""

    def note(self, events: Sequence[Event]) -> None:
        self._position += 1
        for event in events:
            if isinstance(event, Delete | AccountGone):
                self._deleted[key_of(event.id)] = self._position
            elif isinstance(event, LocalDelete):
                self._deleted[key_of(event.local_id)] = self._position

    def rewind(self) -> None:
        self._position = 0

    def covers(self, events: Sequence[Event]) -> bool:
        self._position += 1
        posts = [event for event in events if isinstance(event, Post)]
        if len(posts) > 1:
            return False  # a page of search results, which is no stream's record
        # A look-up's answer can come after the delete; anything else that does was made anew.
        since = 0 if any(isinstance(event, LookedUpPost | Profile) for event in events) else self._position
        return any(
            self._deleted.get(key_of(name), -1) > since for event in events for name in _names(event) if name
        )


def _names(event: Event) -> list[str]:
    """The posts and accounts whose words or details a record holds."""
    match event:
        case Post(repost_of=Post(text=text) as original) if text:
            return [event.id, event.author.id, original.id, original.author.id]
        case Post():
            return [event.id, event.author.id]
        case LookedUpPost(post):
            return _names(post)
        case Profile(account):
            return [account.id]
        case LocalId(local_id) | LocalEdit(local_id):
            return [local_id]
    return []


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
                decoded = decoder.decoded = Decoded()
                if not line.isspace():
                    decoder.add(line, 0)
                yield line.removesuffix(b"\n") + b"\n", None if decoded.bad else decoded.events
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
