"""Writing a file so that it is either whole or untouched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: Path, *, overwrite: bool = True, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Open a file for writing, and keep it only if the block ends without an exception.

    A file that is replaced stays as it was until the new one is on disk, and passes on its permissions; a
    link is followed. A new file gets `mode`, less the umask. Without `overwrite`, a name that is taken raises
    `FileExistsError`. Other failures raise `OSError`.
    """
    path = path.resolve() if overwrite else path
    draft = path.with_name(f".trendtop-{os.getpid()}.part") if overwrite else path
    file = os.fdopen(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode), "wb"
    )
    try:
        with file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink()
        raise
