"""Times `report` on one synthetic table saved as CSV, Parquet and Excel, and a workbook's refusal.

python -m benchmarks.tables FOLDER [--rows 1000000]
"""

import argparse
import random
import resource
import subprocess
import time
import zipfile
from pathlib import Path

import pyarrow
import xlsxwriter
from pyarrow import csv, parquet

from benchmarks.speed.measure import Run, report, show, show_run, warmed
from benchmarks.terminal import trendtop
from trendtop.core.formats.limits import MAX_WORKBOOK_BYTES

_SENTENCE = "the wind is up over a pier and we flew kites all morning with soup buns rope gulls at low tide"
_WORDS = _SENTENCE.split()
_PLACES = ["Ottawa, Ontario", "Lima, Peru", "Oslo", "", ""]
_MAX_SHEET_ROWS = 100_000


def synthetic_table(rows: int) -> pyarrow.Table:
    """Return posts in time order, with the usual columns and a few that are not read."""
    chance = random.Random(0)
    authors = [chance.randrange(rows // 5 + 1) for _ in range(rows)]
    return pyarrow.table(
        {
            "tweet_id": [str(1_768_200_393_323_450_593 + 4_194_304 * row) for row in range(rows)],
            "created_at": pyarrow.array(range(1_710_406_800, 1_710_406_800 + rows), pyarrow.timestamp("s")),
            "user_id": authors,
            "screen_name": [f"sample_{author}" for author in authors],
            "text": [
                f"{' '.join(chance.choices(_WORDS, k=16))} #tag{chance.randrange(500)}" for _ in authors
            ],
            "lang": ["en"] * rows,
            "user_location": [_PLACES[author % len(_PLACES)] for author in authors],
            "like_count": [chance.randrange(50) for _ in authors],
            "view_count": [chance.randrange(5000) for _ in authors],
            "profile_image_url": [f"https://pictures.example/{author}.jpg" for author in authors],
        }
    )


def write_files(folder: Path, rows: int) -> None:
    """Write the table in each format, Parquet as one row group, and a workbook past the limit."""
    table = synthetic_table(rows)
    csv.write_csv(table, folder / "posts.csv")
    parquet.write_table(table, folder / "posts.parquet", row_group_size=rows)
    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss", "strings_to_urls": False}
    with xlsxwriter.Workbook(folder / "posts.xlsx", options) as book:
        sheet = book.add_worksheet()
        for number, name in enumerate(table.column_names):
            sheet.write_column(0, number, [name, *table[name][:_MAX_SHEET_ROWS].to_pylist()])
    with zipfile.ZipFile(folder / "huge.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", "")
        with archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=True) as member:
            for _ in range((MAX_WORKBOOK_BYTES >> 20) + 1):
                member.write(bytes(1 << 20))


def _show(label: str, path: Path, rows: int) -> Run:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = report(warmed(path), "--json", "--window", 100_000)
    show_run(
        label, result, rows, f"{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:.1f} s of CPU"
    )
    return result


def main() -> None:
    """Write the files unless they are there, and print each one's time and memory."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the inputs are made and kept")
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    folder, rows = arguments.folder / f"tables-{arguments.rows}", arguments.rows
    if not (folder / "huge.xlsx").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_files(folder, rows)
    text, columns = (_show(name, folder / f"posts.{name.lower()}", rows) for name in ("CSV", "Parquet"))
    show("The same snapshot from both", str(text.output == columns.output))
    _show(f"Excel, {min(rows, _MAX_SHEET_ROWS):,} rows", folder / "posts.xlsx", min(rows, _MAX_SHEET_ROWS))
    began = time.perf_counter()
    refusal = subprocess.run(
        trendtop("report", folder / "huge.xlsx"), capture_output=True, text=True, check=False
    )
    show("A workbook past the limit", f"{time.perf_counter() - began:7.2f} s  {refusal.stderr.strip()}")


if __name__ == "__main__":
    main()
