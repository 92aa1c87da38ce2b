"""The built tables, which the scripts in tools/ write."""

from pathlib import Path

TABLES = Path(__file__).parent


def rows_of(name: str) -> list[list[str]]:
    """A tab-separated table. It has no header and no quoting."""
    return [line.split("\t") for line in (TABLES / name).read_text("utf-8").splitlines()]
