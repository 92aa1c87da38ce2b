"""Tunes how a process frees its memory. What concerns glibc's allocator does nothing without that."""

import ctypes
import gc
import platform

# Parameters of mallopt(3).
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
_LARGE_BYTES = 8 << 20
"""A column of the default window is smaller. Mapping each afresh would slow a refresh by a quarter."""
_KEPT_BYTES = 96 << 20
"""Enough for a refresh's temporary arrays."""
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def collect_seldom() -> None:
    """Have the garbage collector look for cycles less often. We make next to none, and a look takes 30 ms."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def release_memory() -> None:
    """Return the free parts of the heap. glibc otherwise keeps what a large job once needed, for good."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def keep_heap_small() -> None:
    """Have this process return each very large array as it is freed, and share one heap among its threads.

    It suits a process that runs for hours: such arrays take longer to make, but leave no holes.
    """
    if platform.libc_ver()[0] == "glibc":
        for setting in (_MMAP_THRESHOLD, _LARGE_BYTES), (_TRIM_THRESHOLD, _KEPT_BYTES), (_ARENA_MAX, 1):
            ctypes.CDLL(None).mallopt(*setting)
