"""Runs what the product is compared with, each as a whole process: baselines.py NAME PATH."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def parse(path: Path) -> None:
    """Call `json.loads` on each line, and do nothing else."""
    with path.open("rb") as file:
        for line in file:
            json.loads(line)


def duckdb_tweets(path: Path) -> None:
    """Have DuckDB count the distinct authors of each hashtag in tweets."""
    columns = {"user": "STRUCT(id BIGINT)", "entities": "STRUCT(hashtags STRUCT(text VARCHAR)[])"}
    _count_in_duckdb(path, columns, '"user".id', "[each.text FOR each IN entities.hashtags]")


def duckdb_bluesky(path: Path) -> None:
    """Have DuckDB count the distinct authors of each hashtag in the texts of Jetstream's posts."""
    columns = {"did": "VARCHAR", "commit": "STRUCT(record STRUCT(text VARCHAR))"}
    tags = r"""regexp_extract_all("commit".record.text, '#[\pL\pN_]+')"""
    _count_in_duckdb(path, columns, "did", tags)


def _count_in_duckdb(path: Path, columns: dict[str, str], author: str, tags: str) -> None:
    import duckdb

    query = f"""
        SELECT lower(tag), count(DISTINCT author) AS authors
        FROM (SELECT {author} AS author, unnest({tags}) AS tag FROM read_ndjson(?, columns = {columns}))
        WHERE tag IS NOT NULL GROUP BY ALL ORDER BY authors DESC LIMIT 20
    """
    print(duckdb.execute(query, [str(path)]).fetchall() or sys.exit("DuckDB found no hashtags"))


def decompress(path: Path) -> None:
    """Decompress a folder's files two at a time, or one file by itself."""
    from xopen import xopen

    def discard(packed: Path) -> None:
        with xopen(packed, "rb", threads=0) as file:
            while file.read(1 << 20):
                pass

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(discard, sorted(path.iterdir()) if path.is_dir() else [path]))


if __name__ == "__main__":
    JOBS = parse, duckdb_tweets, duckdb_bluesky, decompress
    {job.__name__: job for job in JOBS}[sys.argv[1]](Path(sys.argv[2]))
