"""Measures the peak memory of `trendtop topic` as the file, the authors and the topic grow, one at a time.

Run with `python -m benchmarks.story_memory`, on Linux or macOS. The posts are synthetic.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import msgspec

# Posts, distinct authors, and posts on the topic.
CASES = (
    (100_000, 10_000, 2_000),
    (400_000, 10_000, 2_000),
    (1_600_000, 10_000, 2_000),
    (400_000, 200_000, 2_000),
    (400_000, 10_000, 100_000),
)


def write_posts(path: Path, posts: int, authors: int, on_topic: int) -> None:
    """Write synthetic posts by random authors. `on_topic` of them, evenly spaced, have the tag #wanted."""
    random = Random(0)
    with path.open("wb") as file:
        for number in range(posts):
            author = random.randrange(authors)
            tag = "#wanted" if number % (posts // on_topic) == 0 else f"#other{random.randrange(posts)}"
            post = {
                "id": str(number),
                "time": 1_700_000_000 + number,
                "author": f"user{author}",
                "text": f"some words about thing {number}, and a few more of them {tag}",
                "attributes": {"location": [f"C{author % 40}", f"region {author % 400}"]},
            }
            file.write(msgspec.json.encode(post) + b"\n")


def peak_megabytes(path: Path) -> float:
    """Run `trendtop topic` on a file and return its peak memory. It has no workers, so that is all of it."""
    command = [sys.executable, "-m", "trendtop.tui", "topic", "wanted", str(path), "--json", "--workers=0"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("trendtop topic failed")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    """Print a row for each case."""
    print(f"{'posts':>10} {'authors':>8} {'on topic':>9} {'file MB':>8} {'peak MB':>8} {'seconds':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts.jsonl")
        for posts, authors, on_topic in CASES:
            write_posts(path, posts, authors, on_topic)
            started = time.monotonic()
            peak = peak_megabytes(path)
            size, seconds = path.stat().st_size / 2**20, time.monotonic() - started
            print(
                f"{posts:10,} {authors:8,} {on_topic:9,} {size:8.0f} {peak:8.0f} {seconds:8.1f}", flush=True
            )


if __name__ == "__main__":
    main()
