"""Holds the sections that compare `report` with its baselines: medians of runs that take turns."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from xopen import xopen

from benchmarks.speed.inputs import made, record_chunks
from benchmarks.speed.measure import Run, baseline, check_whole, counts_of, report, show, show_run, warmed
from tools.common import corpus

RUNS = 5
BLUESKY = "bluesky-2025-03/firehose.jsonl.zst"
SMALL_FILES, POSTS_PER_SMALL_FILE = 10_000, 5


def bluesky(folder: Path, posts: int) -> None:
    """Time `report` on the real Bluesky capture, uncompressed, beside the baselines."""
    path = warmed(unpacked(BLUESKY, folder / "bluesky"))
    _beside_baselines(path, "duckdb_bluesky", 1)


def tweets(folder: Path, posts: int) -> None:
    """Time `report` on uncompressed tweets, beside the baselines."""
    _beside_baselines(warmed(made(folder, "twitter", posts)), "duckdb_tweets", 3)


def others(folder: Path, posts: int) -> None:
    """Time `report` on Mastodon, a JSON array, CSV and plain posts."""
    for name in "mastodon", "twitter-array", "csv", "plain":
        (result,) = _medians(partial(report, warmed(made(folder, name, posts)), "--json"))
        check_whole(result, posts)
        show_run(name, result, posts, "", "50,000", posts / result.seconds >= 50_000)


def small_files(folder: Path, posts: int) -> None:
    """Measure the processor time of `report` on 10,000 files of five tweets, and on the same in one file."""
    posts = SMALL_FILES * POSTS_PER_SMALL_FILE
    if not (path := folder / "small-files").exists():
        (draft := folder / "unfinished-small-files").mkdir(parents=True, exist_ok=True)
        lines = (line for chunk in record_chunks("twitter", posts) for line in chunk.splitlines(True))
        for number in range(SMALL_FILES):
            with (draft / f"{number:05}.json").open("wb") as file:
                for _ in range(POSTS_PER_SMALL_FILE):
                    for line in lines:
                        file.write(line)
                        if not line.startswith(b'{"delete"'):
                            break
        draft.rename(path)
    # Without workers, since those that are killed at the end are not counted.
    inputs = warmed(path), warmed(made(folder, "twitter", posts))
    divided, whole = _medians(*(partial(report, each, "--json", "--workers", 0) for each in inputs))
    check_whole(divided, posts)
    show(f"{SMALL_FILES:,} files", f"{divided.processor:7.2f} s of processor", "8 s", divided.processor <= 8)
    show("one file", f"{whole.processor:7.2f} s of processor")


def unpacked(stream: str, path: Path) -> Path:
    """Decompress one of the corpus's streams to `path`, unless it is there, and return that path."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name("unfinished")
        with xopen(corpus() / "streams" / stream, "rb") as packed, draft.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        draft.rename(path)
    return path


def _beside_baselines(path: Path, duckdb: str, target: float) -> None:
    parsed, counted, reported = _medians(
        partial(baseline, "parse", path), partial(baseline, duckdb, path), partial(report, path, "--json")
    )
    counts, ratio = counts_of(reported), parsed.seconds / reported.seconds
    posts = counts["posts"] + counts["duplicates"]
    show("input", f"{path.stat().st_size / 1e6:,.0f} MB, {posts:,} posts")
    show_run("json.loads loop", parsed, posts)
    show_run("DuckDB, hashtags by distinct author", counted, posts)
    show_run("report", reported, posts, f"{ratio:.2f} x the loop", f"{target} x", ratio >= target)


def _medians(*commands: Callable[[], Run]) -> list[Run]:
    """Run the commands in turn, `RUNS` times over, and return each one's run of the median length."""
    rounds = [[command() for command in commands] for _ in range(RUNS)]
    return [sorted(runs, key=lambda each: each.seconds)[RUNS // 2] for runs in zip(*rounds, strict=True)]
