"""Writing a result without harming what is already there."""

import os
from collections.abc import Sequence
from pathlib import Path

from trendtop.core.common.errors import TrendtopError


class AlreadyExists(TrendtopError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists; choose another name, or replace it with --force")


def check_writable(path: Path, overwrite: bool, inputs: Sequence[str] = ()) -> None:
    try:
        if path.is_dir():
            raise TrendtopError(f"{path} is a folder; name a file")
        if path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs):
            raise TrendtopError(f"{path} is one of the inputs; choose another name")
        if os.path.lexists(path) and not overwrite:
            raise AlreadyExists(path)
        if not path.parent.is_dir():
            raise TrendtopError(f"cannot write {path}: there is no folder {path.parent}; make it first")
        if not os.access(path.parent, os.W_OK):
            raise TrendtopError(f"cannot write in {path.parent}: permission denied; choose another folder")
    except OSError as error:
        raise _failure(path, error) from None


def write_file(path: Path, content: bytes, overwrite: bool) -> None:
    """Leaves no half-written file, and keeps a file that it replaces until the new one is whole."""
    draft = path.with_name(f".trendtop-{os.getpid()}.part") if overwrite else path
    try:
        file = draft.open("xb")
    except FileExistsError:
        raise AlreadyExists(draft) from None
    except OSError as error:
        raise _failure(path, error) from None
    try:
        with file:
            file.write(content)
        draft.replace(path)
    except OSError as error:
        draft.unlink()
        raise _failure(path, error) from None


def _failure(path: Path, error: OSError) -> TrendtopError:
    return TrendtopError(f"cannot write {path}: {error.strerror or error}; choose another place")
