"""Finds the files and pipes behind the paths that a user names, looking in folders, zips and tars."""

import io
import lzma
import os
import re
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePath
from typing import Self

from trendtop.core.common.callbacks import OnNote, OnProgress, Stage
from trendtop.core.common.errors import TrendtopError, no_room, unreadable
from trendtop.core.common.streams import BLOCK_BYTES, Content, Slice
from trendtop.core.common.text import clean
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json.companions import companion_names
from trendtop.core.formats.tables import parquet
from trendtop.core.formats.tables.workbook import OLD_OFFICE_MAGIC, is_office_file, unpack_sheets
from trendtop.core.sources import bzip2

STANDARD_INPUT = "-"
USUAL_EXPANSION = 8
"""How many times larger compressed posts usually become."""
MAX_ARCHIVE_DEPTH = 3
MAX_EXPANSION = 200
"""How many times its own size an archive may take when unpacked, beyond `_FREE_EXPANSION_BYTES`."""
_FREE_EXPANSION_BYTES = 256 << 20

_OWN_DESCRIPTORS = ("/dev/stdin", "/dev/fd/", "/proc/self/")
"""These would mean another file in a worker."""
_COMPRESSED_POSTS = re.compile(r"\.(jsonl?|ndjson|[ct]sv|txt)\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".parquet")
_ARCHIVE_ERRORS = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)


@dataclass(frozen=True)
class File:
    """A file on disk or a member of an archive, which any process can open any number of times."""

    name: str
    """What messages call it."""
    path: Path
    size: int
    """Its bytes before decompression, when it was listed. A file that grows meanwhile is read to there."""
    offset: int = 0
    """Where a tar's member starts."""
    zip_entry: int | None = None
    named: bool = False
    """Whether the user named it, in which case it is an error if it holds no posts."""
    companions: "tuple[File, ...]" = ()
    """The files beside it that describe the authors of its posts."""

    @classmethod
    def at(cls, path: Path, *, named: bool = False) -> Self:
        """Describe the plain file at `path`, as it is now."""
        return cls(clean(str(path)), path.absolute(), path.stat().st_size, named=named)

    @property
    def estimated_bytes(self) -> int:
        """A guess, from its name, at its size after decompression."""
        return self.size * (USUAL_EXPANSION if self.name.lower().endswith(_COMPRESSED_ENDINGS) else 1)

    def open(self) -> Content:
        """Open its bytes, decompressed. Raises `Unreadable` if it is missing or closed to us."""
        try:
            if self.zip_entry is None:
                content = Content(self.slice(0, self.size))
                if content.compression != "bzip2" or self.size < bzip2.MIN_BYTES:
                    return content
                content.close()
                return bzip2.Bzip2Content(partial(self.slice, stop=self.size), self.size)
            archive = _open_zip(self.path, self.path.stat().st_mtime_ns)
            return Content(archive.open(archive.infolist()[self.zip_entry]))
        except (OSError, RuntimeError, zipfile.BadZipFile) as error:
            raise unreadable(self.name, error) from None

    def slice(self, start: int, stop: int) -> Slice:
        """Open the bytes between two offsets, as they are stored. This is not for a zip's member."""
        return Slice(self.path, self.offset + start, min(stop, self.size) - start)


@dataclass(frozen=True)
class Pipe:
    """A source whose bytes can be read only once, as they come."""

    name: str
    path: Path | None
    """None for standard input."""


class InputFiles:
    """Lists the files and pipes behind some paths, in a fixed order, and owns what had to be unpacked."""

    def __init__(self, on_note: OnNote, on_progress: OnProgress) -> None:
        self.files: list[File] = []
        self.pipes: list[Pipe] = []
        self.cut_archives = 0
        self._on_note, self._on_progress = on_note, on_progress
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._seen: set[str] = set()

    def add(self, paths: Sequence[str]) -> None:
        """Add what these paths hold to `files` and `pipes`. "-" is standard input."""
        for given in dict.fromkeys(paths):
            if given == STANDARD_INPUT:
                self.pipes.append(Pipe("standard input", None))
                continue
            path = Path(given)
            try:
                mode = path.stat().st_mode
                if stat.S_ISDIR(mode):
                    self._add_folder(path)
                elif stat.S_ISREG(mode) and not given.startswith(_OWN_DESCRIPTORS):
                    if self._is_new(os.path.realpath(path)):
                        self.files += self._expand(File.at(path, named=True), 0)
                else:
                    self.pipes.append(Pipe(clean(given), path))
            except OSError as error:
                raise unreadable(str(error.filename or given), error) from None
        self.files[:] = _with_companions(self.files)

    def close(self) -> None:
        """Close the zips, and delete what was unpacked."""
        _open_zip.cache_clear()
        if self._folder:
            self._folder.cleanup()

    def _add_folder(self, folder: Path) -> None:
        if self._is_new(real := os.path.realpath(folder)):
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: _natural(entry.name))
            for entry in entries:
                if _is_clutter(entry.name):
                    continue
                # An entry knows its kind without asking the system again, unless it is a link.
                path = folder / entry.name
                known = path if entry.is_symlink() else entry
                if known.is_dir():
                    self._add_folder(path)
                elif not known.is_file():
                    self._on_note(f"skipped {clean(str(path))}: it is a broken link, a pipe or a device")
                elif self._is_new(os.path.realpath(path) if known is path else f"{real}{os.sep}{entry.name}"):
                    self.files += self._expand(File.at(path), 0)

    def _is_new(self, real_path: str) -> bool:
        """A file reached twice is read once, and a link to a parent folder is no loop."""
        known = len(self._seen)
        self._seen.add(real_path)
        return len(self._seen) > known

    def _expand(self, file: File, depth: int) -> list[File]:
        # Looking inside each of an archive's thousands of compressed minutes would take minutes.
        if not file.named and _COMPRESSED_POSTS.search(file.name):
            return [file]
        with io.BufferedReader(content := file.open(), tarfile.BLOCKSIZE) as stream:
            head = stream.read(tarfile.BLOCKSIZE)
        if not (kind := archive_kind(head)) and not head.startswith((parquet.MAGIC, OLD_OFFICE_MAGIC)):
            return [file]
        if kind and depth == MAX_ARCHIVE_DEPTH:
            raise TrendtopError(
                f"{file.name} is an archive inside {depth} others, the limit; unpack it first"
            )
        if content.compression or depth:
            file = self._unpacked(file)
        if head.startswith(parquet.MAGIC):
            return [file]
        try:
            if is_office_file(file.path):
                return self._sheets(file)
            members = list(self._zip_members(file) if kind == "zip" else self._tar_members(file))
        except _ARCHIVE_ERRORS as error:
            raise TrendtopError(f"{file.name} is a damaged or cut {kind} ({error}); fetch it again") from None
        members.sort(key=lambda member: _natural(member.name))
        return [inner for member in members for inner in self._expand(member, depth + 1)]

    def _sheets(self, file: File) -> list[File]:
        """Unpack a workbook. If it has several sheets, they are like the files of a folder."""
        self._on_progress(Stage.UNPACKING, None)
        try:
            sheets = unpack_sheets(file.path, file.name, tempfile.mkdtemp(dir=self._temporary_folder()))
        except NoPosts as error:
            if file.named:
                raise
            self._on_note(f"skipped: {error}")
            return []
        except OSError as error:
            raise no_room(f"unpack {file.name}", error) from None
        files = [File(f"{file.name}/{sheet}", path, path.stat().st_size) for sheet, path in sheets]
        return files if files[1:] else [replace(files[0], name=file.name, named=file.named)]

    def _temporary_folder(self) -> str:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="trendtop-")
        return self._folder.name

    def _zip_members(self, file: File) -> Iterator[File]:
        entries = _open_zip(file.path, file.path.stat().st_mtime_ns).infolist()
        for number, entry in enumerate(entries):
            if not entry.is_dir() and not _is_clutter(entry.filename):
                name = f"{file.name}/{clean(entry.filename)}"
                if entry.flag_bits & 1:
                    raise TrendtopError(f"{name} needs a password; unpack the archive first")
                yield File(name, file.path, entry.file_size, zip_entry=number)

    def _tar_members(self, file: File) -> Iterator[File]:
        with tarfile.open(file.path, "r:") as archive:
            try:
                for entry in archive:
                    if entry.isfile() and not _is_clutter(entry.name):
                        name = f"{file.name}/{clean(entry.name.removeprefix('./'))}"
                        yield File(
                            name, file.path, min(entry.size, file.size - entry.offset_data), entry.offset_data
                        )
            except tarfile.ReadError:
                pass
            # A whole tar ends in zeros; the library stops without a word at a cut or damaged header.
            with file.slice(archive.offset, archive.offset + tarfile.BLOCKSIZE) as end:
                if end.take(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                    self.cut_archives += 1
                    self._on_note(f"{file.name} is cut short or damaged; the files before that are read")

    def _unpacked(self, file: File) -> File:
        """Make a plain copy, in which members can be read in any order and by several processes."""
        try:
            with (
                file.open() as content,
                tempfile.NamedTemporaryFile(dir=self._temporary_folder(), delete=False) as copy,
            ):
                while block := content.take(BLOCK_BYTES):
                    copy.write(block)
                    self._on_progress(Stage.UNPACKING, content.consumed / file.size)
                    if copy.tell() > _FREE_EXPANSION_BYTES + MAX_EXPANSION * content.consumed:
                        raise TrendtopError(
                            f"{file.name} unpacks past the limit of {MAX_EXPANSION}-fold; unpack it first"
                        )
                size = copy.tell()
        except OSError as error:
            raise no_room(f"unpack {file.name}", error) from None
        return replace(file, path=Path(copy.name), size=size, offset=0, zip_entry=None)


def archive_kind(head: bytes) -> str:
    """Return "zip", "tar" or "", by a file's first 512 bytes."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    return "tar" if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257] else ""


def _with_companions(files: list[File]) -> list[File]:
    """Give each file of posts the files beside it that describe its authors, and take those off the list."""
    if not any(companion_names(os.path.basename(file.name)) for file in files):  # noqa: PTH119
        return files
    by_path = {PurePath(file.name.lower()): file for file in files}
    paired = []
    for file in files:
        paths = [PurePath(file.name).with_name(name) for name in companion_names(PurePath(file.name).name)]
        # To name the file of posts is to name its companions too.
        unlisted = {path: File.at(Path(path)) for path in paths if file.named and Path(path).is_file()}
        found = tuple(
            filter(None, (by_path.get(PurePath(str(path).lower())) or unlisted.get(path) for path in paths))
        )
        paired.append(replace(file, companions=found) if found else file)
    taken = {companion for file in paired for companion in file.companions}
    return [file for file in paired if file not in taken]


@lru_cache(maxsize=8)
def _open_zip(path: Path, version: int) -> zipfile.ZipFile:
    """Opening reads the whole index, which must not be done again for each of thousands of members."""
    return zipfile.ZipFile(path)


def _is_clutter(name: str) -> bool:
    """Return whether this is one of the hidden files that file managers and version control leave about."""
    return any(part == "__MACOSX" or (part.startswith(".") and part.strip(".")) for part in name.split("/"))


def _natural(name: str) -> list[str]:
    """Return a sort key that puts 9.json before 10.json."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
