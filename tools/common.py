"""What the table builders share."""

import csv
import gzip
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from trendtop.core.attributes.built import TABLES


def corpus() -> Path:
    """The folder of source data, which the project does not ship."""
    return Path(os.environ.get("TRENDTOP_CORPUS") or sys.exit("Set TRENDTOP_CORPUS to the data folder."))


def records(path: Path) -> list[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(name: str, rows: Iterable[Sequence[object]]) -> None:
    """Write a tab-separated table, sorted so that each build gives the same bytes."""
    lines = sorted({"\t".join(map(str, row)) + "\n" for row in rows})
    (TABLES / name).write_text("".join(lines), "utf-8", newline="\n")
    print(f"{name}: {len(lines):,} rows, {(TABLES / name).stat().st_size:,} bytes")
