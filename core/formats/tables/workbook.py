"""Unpacks a workbook (xlsx, xlsb, xls or ods) into one file of rows for each sheet."""

import subprocess
import sys
import zipfile
from pathlib import Path

import msgspec

from trendtop.core.common.text import clean
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_MEMORY
from trendtop.core.formats.tables import workbook_script

OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"
"""The start of an xls file, and of any workbook with a password."""
_OFFICE_MEMBERS = ("[Content_Types].xml", "META-INF/manifest.xml")


def is_office_file(path: Path) -> bool:
    """Return whether a file is an office document, as a workbook is."""
    with path.open("rb") as file:
        start = file.read(len(OLD_OFFICE_MAGIC))
    if start.startswith(b"PK") and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return any(name in _OFFICE_MEMBERS for name in archive.namelist())
    return start == OLD_OFFICE_MAGIC


def unpack_sheets(path: Path, name: str, folder: str) -> list[tuple[str, Path]]:
    """Write a workbook's sheets that are not empty into an empty folder, and return their names and files.

    Raises `NoPosts` if the workbook, which messages call `name`, is too large or cannot be read.
    """
    advice = "save its sheet of posts as CSV"
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_WORKBOOK_BYTES:
            limit = f"the limit of {MAX_WORKBOOK_BYTES >> 20:,} MB"
            raise NoPosts(f"{name} unpacks to {size >> 20:,} MB, past {limit}; {advice}")
    command = [sys.executable, "-P", workbook_script.__file__, str(path), folder, str(MAX_WORKBOOK_MEMORY)]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    reason = clean(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])[:100]
    if b"memory" in done.stderr.lower():
        raise NoPosts(
            f"{name} needs more than the limit of {MAX_WORKBOOK_MEMORY >> 30} GB of memory; {advice}"
        )
    if done.returncode:
        raise NoPosts(f"{name} is not a workbook that can be read ({reason or 'interrupted'}); {advice}")
    if not (sheets := msgspec.json.decode(done.stdout)):
        raise NoPosts(f"{name} is an empty workbook")
    return [(clean(sheet), Path(rows)) for sheet, rows in sheets]
