"""Runs QUT's coordination-network-toolkit and `trendtop rings` on the same CSV file.

The toolkit gives a network, and no rings. Its accounts are taken to be those in connected parts of five or
more, at whichever least weight of an edge scores best against the truth. trendtop has no such help.
"""

import csv
import json
import re
import resource
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import networkx

from trendtop.core.model.batch import Batch, Flag, unpack_strings

COLUMNS = ("message_id", "user_id", "username", "repost_id", "reply_id", "message", "timestamp", "urls")
MIN_WEIGHTS = (2, 3, 5, 10, 20)
MAX_SECONDS = 150
"""Of processor time, for each process."""
_LINK = re.compile(r"https?://[^\s?]+")


class Result(NamedTuple):
    """Holds one way's accounts, and the processor time that it took. It has none if it ran out of time."""

    way: str
    accounts: set[str] | None
    seconds: float


def write_csv(stream: Batch, path: Path) -> None:
    """Save a stream in the toolkit's columns, without the posts with no text, which it takes for one."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for number, packed in enumerate(stream.strings):
            time, flags = stream.posts[["time", "flags"]][number].tolist()
            post = unpack_strings(packed)
            original, text = post.origin_id * bool(flags & Flag.REPOST), post.text.replace("\0", "")
            if original or text.strip():
                # The toolkit reads an empty cell as one link that all such posts share.
                links = " ".join(_LINK.findall(text)) or f"none/{number}"
                writer.writerow((post.id, post.author_id, post.author_id, original, "", text, time, links))


def trendtop_on(path: Path) -> Result:
    """Run `trendtop rings` in one process."""
    roles = ("id=message_id", "text=message")
    command = [sys.executable, "-m", "trendtop.tui", "rings", str(path), "--json", "--workers", "0"]
    output, seconds = _timed([*command, *(f"--column={role}" for role in roles)])
    rings = map(json.loads, (output or "").splitlines())
    return Result(
        "trendtop rings", {account["id"] for ring in rings for account in ring["accounts"]}, seconds
    )


def toolkit_on(program: str, path: Path, span: float, truth: set[str]) -> Iterator[Result]:
    """Load the file, then compute each network. The last result is the union of those that were finished."""
    database = str(path.with_suffix(".db"))
    _, total = _timed([program, database, "preprocess", str(path)])
    yield Result("toolkit: loading", set(), total)
    everyone: set[str] = set()
    # Texts and links are compared over the whole span, as in trendtop. For like texts that is out of reach.
    for network, seconds in {
        "co_retweet": 60,
        "co_tweet": span,
        "co_link": span,
        "co_similar_tweet": 60,
    }.items():
        options = [
            f"--time_window={seconds:.0f}",
            f"--min_edge_weight={MIN_WEIGHTS[0]}",
            "--similarity_threshold=0.6",
        ]
        output, taken = _timed([program, database, "compute", network, "--n_cpus=1", *options])
        accounts = None if output is None else _best_accounts(database, network, truth)
        yield Result(f"toolkit: {network} within {seconds:.0f} s", accounts, taken)
        if accounts is not None:
            everyone, total = everyone | accounts, total + taken
    yield Result("toolkit: loading and the finished networks", everyone, total)


def _best_accounts(database: str, network: str, truth: set[str]) -> set[str]:
    with closing(sqlite3.connect(database)) as connection:
        edges = connection.execute(f"select user_1, user_2, weight from {network}_network").fetchall()
    choices = []
    for least in MIN_WEIGHTS:
        graph = networkx.Graph(
            [(one, other) for one, other, weight in edges if weight >= least and one != other]
        )
        choices.append(
            {name for part in networkx.connected_components(graph) if len(part) >= 5 for name in part}
        )
    return max(choices, key=lambda named: len(named & truth) / (len(named) + len(truth)))


def _timed(command: list[str]) -> tuple[str | None, float]:
    """Return a command's output, or None if it ran out of time, and its processor seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
    done = subprocess.run(command, capture_output=True, text=True, check=False, preexec_fn=limit)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if "BrokenProcessPool" in done.stderr:  # The limit ended a worker, whose time is then not counted.
        return None, MAX_SECONDS
    done.check_returncode()
    return done.stdout, seconds
