"""What the table builders share."""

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


def captured_tweets() -> Iterator[dict[str, Any]]:
    """Every tweet of the real captures, in a fixed order."""
    for path in sorted(corpus().glob("streams/*/*")):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                lines = archive.read(archive.namelist()[0]).splitlines()
        elif path.suffix in (".gz", ".bz2"):
            with xopen(path, "rb", threads=0) as file:
                lines = file.read().splitlines()
        else:
            continue
        yield from (msgspec.json.decode(line) for line in lines if b'"screen_name"' in line)


def sentiment_examples() -> list[tuple[int, str]]:
    """The SemEval training tweets: 0 is negative, 1 neutral and 2 positive."""
    with gzip.open(corpus() / "labels/sentiment-semeval-train/train.tsv.gz", "rt", encoding="utf-8") as file:
        return [(int(line[0]), line[2:].rstrip("\n")) for line in list(file)[1:]]
