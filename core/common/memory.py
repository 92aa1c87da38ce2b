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


def tune_memory() -> None:
    """Suit the allocator and the garbage collector to this work. Call it only in a process of our own.

    Very large arrays go back to the system as they are freed, so they leave no holes, and all threads share
    one heap. Cycles are looked for less often: we make next to none, and a full search takes 30 ms.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if platform.libc_ver()[0] == "glibc":
        for setting in (_MMAP_THRESHOLD, _LARGE_BYTES), (_TRIM_THRESHOLD, _KEPT_BYTES), (_ARENA_MAX, 1):
            ctypes.CDLL(None).mallopt(*setting)


def release_memory() -> None:
    """Return the free parts of the heap. glibc otherwise keeps what a large job once needed, for good."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
