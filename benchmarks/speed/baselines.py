"""Runs what the product is compared with, each as a whole process: baselines.py NAME PATH."""

import json
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def parse(path: Path) -> None:
    """Call `json.loads` on each line, and do nothing else."""
    with path.open("rb") as file:
        for line in file:
            json.loads(line)


def count_hashtags(path: Path) -> None:
    """Parse each line, and print the commonest hashtags."""
    counts: Counter[str] = Counter()
    with path.open("rb") as file:
        for line in file:
            for hashtag in json.loads(line).get("entities", {}).get("hashtags", ()):
                counts[hashtag["text"].lower()] += 1
    print(counts.most_common(20))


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
    {job.__name__: job for job in (parse, count_hashtags, decompress)}[sys.argv[1]](Path(sys.argv[2]))
