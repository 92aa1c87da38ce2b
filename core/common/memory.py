"""Gives freed memory back to the system."""

import ctypes
import platform


def release_memory() -> None:
    """Return the free parts of the heap. glibc otherwise keeps what a large job once needed, for good."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
