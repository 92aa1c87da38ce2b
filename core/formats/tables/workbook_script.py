"""Writes each sheet of a workbook as a file of rows: `python workbook_script.py WORKBOOK FOLDER MAX_BYTES`.

The library holds a whole sheet in memory, empty cells included, and ends its process if that fails. So it
runs in a process of its own, which imports nothing of trendtop's. It prints each sheet's name and file.
"""

import sys
from pathlib import Path
from typing import Any

import msgspec

SHEET_MAGIC = b"trendtop worksheet\n"
"""The first line of a sheet's file. Each further line is a row, as a JSON array of strings."""


def main(workbook: str, folder: str, max_bytes: str) -> None:
    """Write the sheets that hold anything into `folder`, within `max_bytes` of memory."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(
            resource.RLIMIT_DATA, (int(max_bytes) if most < 0 else min(int(max_bytes), most), most)
        )
    sheets = []
    try:
        with Path(workbook).open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        for number, described in enumerate(book.sheets_metadata):
            if described.typ == SheetTypeEnum.WorkSheet and (sheet := book.get_sheet_by_index(number)).height:
                with (path := Path(folder, str(number))).open("wb") as rows:
                    rows.write(SHEET_MAGIC)
                    rows.writelines(
                        msgspec.json.encode([*map(_cell, row)]) + b"\n" for row in sheet.iter_rows()
                    )
                sheets.append((described.name, str(path)))
    except (CalamineError, OSError) as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(msgspec.json.encode(sheets))


def _cell(value: Any) -> str:
    if type(value) is str:
        return value
    # A sheet's numbers are all floats. Those over 15 digits keep their exponent, which shows them as rounded.
    if type(value) in (float, int):
        return f"{value:.0f}" if value % 1 == 0 and abs(value) < 1e15 else f"{value:.15g}"
    return str(value)


if __name__ == "__main__":
    main(*sys.argv[1:])
