"""Writes a result without harming what is already there."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.files import atomic_write


class AlreadyExists(TrendtopError):
    """Raised when a file would be replaced, and `overwrite` was not set.

    >>> from pathlib import Path
    >>> from trendtop.core.exports import AlreadyExists, check_target
    >>> Path("notes.md").touch()
    >>> try:
    ...     check_target(Path("notes.md"))
    ... except AlreadyExists:
    ...     print("taken")
    taken
    """

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists; choose another name, or replace it with --force")


def check_writable(path: Path, suffixes: Collection[str], overwrite: bool, inputs: Sequence[str]) -> None:
    """Raise `TrendtopError` unless `path` ends in one of `suffixes`, may be written, and is no input."""
    if path.suffix.lower() not in suffixes:
        raise SettingsError(f"cannot tell which format {path.name} is; end its name in {', '.join(suffixes)}")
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
    """Write a whole file or none of it. A failure raises `TrendtopError`."""
    try:
        with atomic_write(path, overwrite=overwrite) as file:
            file.write(content)
    except FileExistsError as error:
        raise AlreadyExists(Path(error.filename)) from None
    except OSError as error:
        raise _failure(path, error) from None


def _failure(path: Path, error: OSError) -> TrendtopError:
    return TrendtopError(f"cannot write {path}: {error.strerror or error}; choose another path")
