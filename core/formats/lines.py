"""Cuts bytes into runs of whole lines, for files and pipes alike."""

from collections.abc import Callable, Iterator

from trendtop.core.formats.limits import MAX_RECORD_BYTES


def whole_lines(
    read: Callable[[int], bytes], size: int, max_line_bytes: int = MAX_RECORD_BYTES
) -> Iterator[bytes | None]:
    """Call `read(size)` until it gives nothing, and yield each run of whole lines as soon as it is complete.

    A line longer than `max_line_bytes`, which must be at least `size`, is not kept in memory: None is yielded
    in its place, for the caller to count as one bad line.
    """
    unfinished: list[bytes] = []
    length = 0
    while block := read(size):
        first, last = block.find(b"\n") + 1, block.rfind(b"\n") + 1
        length += first or len(block)
        if length > max_line_bytes:
            unfinished = []
        elif not first:
            unfinished.append(block)
        if first:
            if length > max_line_bytes:
                yield None
                block, last = block[first:], last - first
            if 0 < last == len(block) and not any(unfinished):
                yield block
            elif last:
                yield b"".join([*unfinished, memoryview(block)[:last]])
            unfinished, length = [block[last:]], len(block) - last
    if length:
        yield b"".join(unfinished) if length <= max_line_bytes else None
