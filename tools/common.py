"""Reads the source data and writes the tables, for the builders and the benchmarks."""

import csv
import gzip
import os
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from xopen import xopen

from trendtop.core.model.tables import TABLES


def corpus() -> Path:
    """Return the folder of source data, which the project does not ship."""
    return Path(os.environ.get("TRENDTOP_CORPUS") or sys.exit("Set TRENDTOP_CORPUS to the data folder."))


def records(path: Path) -> list[dict[str, str]]:
    """Read a CSV file, which may be compressed, as a dictionary for each row."""
    with xopen(path, "rt", threads=0, encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(name: str, rows: Iterable[Sequence[object]]) -> None:
    """Write a tab-separated table, sorted so that each build gives the same bytes."""
    lines = sorted({"\t".join(map(str, row)) + "\n" for row in rows})
    (TABLES / name).write_text("".join(lines), "utf-8", newline="\n")
    print(f"{name}: {len(lines):,} rows, {(TABLES / name).stat().st_size:,} bytes")


def captured_tweets(captures: str = "*") -> Iterator[dict[str, Any]]:
    """Yield the decoded tweets of `captured_lines`."""
    return map(msgspec.json.decode, captured_lines(captures))


def captured_lines(captures: str) -> Iterator[bytes]:
    """Yield the JSON of each tweet in the captures whose folders match this pattern, in a fixed order."""
    for path in sorted(corpus().glob(f"streams/{captures}/*")):
        if path.suffix in (".gz", ".bz2", ".zip"):
            opened = (
                next(zipfile.Path(path).iterdir()).open("rb")
                if path.suffix == ".zip"
                else xopen(path, "rb", threads=0)
            )
            with opened as file:
                yield from (line.rstrip() for line in file if b'"screen_name"' in line)


def sentiment_examples() -> list[tuple[int, str]]:
    """Return the SemEval training tweets with their labels: 0 is negative, 1 neutral and 2 positive."""
    with gzip.open(corpus() / "labels/sentiment-semeval-train/train.tsv.gz", "rt", encoding="utf-8") as file:
        return [(int(line[0]), line[2:].rstrip("\n")) for line in list(file)[1:]]
