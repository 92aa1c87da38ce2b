"""Holds the data tables that ship with trendtop. The scripts in tools/ build all but `themes.tsv`."""

from pathlib import Path

TABLES = Path(__file__).parent


def rows_of(name: str) -> list[list[str]]:
    """Read the rows of the tab-separated table with this file name. It has no header and no quoting."""
    return [line.split("\t") for line in (TABLES / name).read_text("utf-8").splitlines()]
