"""Holds the sections that time whole commands. Each takes the folder of inputs and a number of posts."""

import json
import re
import statistics
import sys
import time
from pathlib import Path

from benchmarks.speed.formats import FORMATS
from benchmarks.speed.headlines import BLUESKY, unpacked
from benchmarks.speed.inputs import made
from benchmarks.speed.measure import (
    Run,
    baseline,
    check_whole,
    last_snapshot,
    replay_in_console,
    report,
    run,
    show,
    show_run,
    warmed,
)
from benchmarks.terminal import Terminal, trendtop
from tools.common import corpus

_API = """
import json, sys
from trendtop.core import Settings, analyse
analyse(sys.argv[1], Settings().changed(**json.loads(sys.argv[2]))).snapshot()
"""
_FEATURES: dict[str, tuple[list[str], dict[str, object]]] = {
    "time window": (["--window", "1m"], {"window": "PT1M"}),
    "tracked phrases": (["--track", "good morning", "--track", "cup"], {"track": ["good morning", "cup"]}),
    "counting posts": (["--count", "posts"], {"count": "posts"}),
    "rising": (["--rank", "rising"], {"rank": "rising"}),
    "greedy policy": (["--policy", "greedy"], {"policy": "greedy"}),
    "top 200": (["--top", "200"], {"top": 200}),
}


def start(folder: Path, posts: int) -> None:
    """Time start-up, and a real capture."""
    helped = statistics.median(run(trendtop("--help")).seconds for _ in range(7))
    show("--help, median of 7", f"{helped:7.2f} s", "0.2 s", helped <= 0.2)
    full = statistics.median(_until_demo_is_full() for _ in range(5))
    show("the demo's full panes, median of 5", f"{full:7.2f} s", "1.2 s", full <= 1.2)
    show_run("report on 1,000 posts", report(made(folder, "twitter", 1000)), 1000)
    cashtags = unpacked("cashtags/stocknet.jsonl.gz", folder / "cashtags")
    result = report(warmed(cashtags), "--json")
    read = last_snapshot(result)["input"]["posts"]
    show_run(
        "report on cashtags (real), uncompressed", result, read, "", "15,000", read / result.seconds >= 15_000
    )


def _until_demo_is_full() -> float:
    began = time.perf_counter()
    with Terminal(trendtop("demo")) as terminal:
        # An authority's reason is the last thing to be known.
        terminal.wait_for(lambda: re.search(rb"\d reposters", terminal.output))
        seconds = time.perf_counter() - began
        terminal.press("q")
        terminal.wait_for_exit()
    return seconds


def console(folder: Path, posts: int) -> None:
    """Time a replay of uncompressed tweets at full speed in the console, beside `report`."""
    path = warmed(made(folder, "twitter", posts))
    show_run("report", reported := report(path), posts)
    share = reported.seconds / (in_console := replay_in_console(path)).seconds
    show_run(
        "replay --speed max, in the console", in_console, posts, f"{share:.0%} of report", "70%", share >= 0.7
    )
    peak = max(reported.peak, in_console.peak)
    show("most memory, all processes", f"{peak:,.0f} MB", "600 MB", peak < 600)


def commands(folder: Path, posts: int) -> None:
    """Time each command that reads saved input, and the Python API, on a small and a large real capture."""
    for path in corpus() / "streams/sample-2015-08", warmed(unpacked(BLUESKY, folder / "bluesky")):
        snapshot = last_snapshot(reported := report(path, "--json"))
        read, topic = snapshot["input"]["posts"], snapshot["largest"][0]["topic"]
        show_run(f"{path.name}: report", reported, read)
        each = {
            "report --every 1m": trendtop("report", path, "--every", "1m"),
            "brief": trendtop("brief", path),
            "posts": trendtop("posts", path, "--match", "news"),
            "rings": trendtop("rings", path),
            "topic": trendtop("topic", topic, path),
            "inspect": trendtop("inspect", path),
            "Python API": [sys.executable, "-c", _API, path, "{}"],
        }
        for name, command in each.items():
            result = run(command)
            show_run(
                f"{path.name}: {name}", result, read, f"{result.seconds / reported.seconds:.1f} x report"
            )


def features(folder: Path, posts: int) -> None:
    """Time each feature through each interface."""
    path = warmed(made(folder, "twitter", posts))
    for name, (options, settings) in _FEATURES.items():
        _through_each_interface(f"{name}: ", path, posts, options, settings)


def _through_each_interface(label: str, path: Path, posts: int, options: list[str], settings: object) -> None:
    show_run(f"{label}report", report(path, *options), posts)
    streamed = run(trendtop("replay", path, "--json", "--speed", "max", *options))
    show_run(f"{label}replay --json", streamed, posts)
    show_run(f"{label}console", replay_in_console(path, *options), posts)
    show_run(f"{label}Python API", run([sys.executable, "-c", _API, path, json.dumps(settings)]), posts)


def formats(folder: Path, posts: int) -> None:
    """Time `report` on the same posts in each format."""
    for name, form in FORMATS.items():
        path = warmed(made(folder, name, posts))
        result = report(path, "--json")
        check_whole(result, posts)
        more = f"{path.stat().st_size // posts:5,} bytes a post"
        if not form.head:
            more += f", {baseline('parse', path).seconds / result.seconds:.2f} x the loop"
        show_run(name, result, posts, more)


def compressed(folder: Path, posts: int) -> None:
    """Compare compressed input with decompressing on both cores plus the uncompressed run."""
    plain: dict[int, Run] = {}
    cases = [("gz", False), ("gz", True), ("zst", False), ("bz2", False), ("bz2", True)]
    for packing, divided in cases:
        # bzip2 is so slow that it gets a fifth of the posts.
        size = max(posts // 5, 1000) if packing == "bz2" else posts
        if size not in plain:
            plain[size] = report(warmed(made(folder, "twitter", size)))
            show_run(f"{size:,} posts, uncompressed", plain[size], size)
        path = warmed(made(folder, "twitter", size, packing, divided=divided))
        # One stream cannot be shared between two cores, but is allowed only the time that this would take.
        unpacking = baseline("decompress", path).seconds / (1 if divided else 2)
        ratio = (result := report(path)).seconds / (unpacking + plain[size].seconds)
        label = f"{packing}, {'many files' if divided else 'one file'} ({unpacking:.1f} s to decompress)"
        show_run(label, result, size, f"{ratio:.2f} x", "1.3 x", ratio <= 1.3)


def memory(folder: Path, posts: int) -> None:
    """Watch the memory while ten windows' worth of tweets are read from many gzip files."""
    result = report(made(folder, "twitter", 10 * posts, "gz", divided=True), "--window", posts, "--json")
    check_whole(result, 10 * posts)
    show_run(f"{10 * posts:,} posts", result, 10 * posts, "", "600 MB", result.peak < 600)
    samples = result.megabytes
    tenths = [
        max(samples[len(samples) * n // 10 : len(samples) * (n + 1) // 10], default=0) for n in range(10)
    ]
    show("most memory in each tenth of the run", " ".join(f"{tenth:,.0f}" for tenth in tenths) + " MB")
    # The last tenth has the ranking in it.
    growth = max(tenths[6:9]) / max(*tenths[2:5], 1) - 1
    show("tenths 7 to 9 over tenths 3 to 5", f"{growth:+.1%}", "flat, within 5%", growth < 0.05)


def linearity(folder: Path, posts: int) -> None:
    """Time plain posts, all in the window, and then ten times as many."""
    for name, small in [("plain", posts), ("one-topic", posts // 5), ("distinct-topics", posts // 5)]:
        results = [report(warmed(made(folder, name, size)), "--window", size) for size in (small, 10 * small)]
        show_run(f"{name}, {small:,} posts", results[0], small)
        slower, larger = results[1].seconds / results[0].seconds, results[1].peak / max(results[0].peak, 1)
        growth = f"{slower:.1f} x the time, {larger:.1f} x the memory"
        show_run(
            f"{name}, {10 * small:,} posts", results[1], 10 * small, growth, "11 x", max(slower, larger) <= 11
        )
