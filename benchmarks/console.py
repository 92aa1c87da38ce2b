"""Measures the console on a 120x40 pseudo-terminal: key to screen, CPU while paused, and bytes while live.

Usage: python -m benchmarks.console [--window 500000] [--keys 120] [--seconds 20] [--only keys|bytes]

The posts are synthetic, and the live source is a loopback Jetstream server.
"""

import argparse
import random
import re
import tempfile
import time
from collections import defaultdict
from itertools import accumulate, cycle, islice
from pathlib import Path

from benchmarks.live import Stream, serving
from benchmarks.terminal import Terminal, trendtop

TOPICS = 5000
PLACES = [(country, region) for country in ("US", "CA", "BR", "JP", "DE") for region in ("North", "South")]
POSTS_A_KEY = 25_000
"""Enough that the replay outlasts the keys."""


def write_posts(path: Path, count: int) -> None:
    """Write synthetic posts: topics by Zipf's law, most with a home region, and a third of them reposts."""
    rng = random.Random(0)
    weights = list(accumulate(1 / rank for rank in range(1, TOPICS + 1)))
    with path.open("w", encoding="ascii") as file:
        for number, topic in enumerate(rng.choices(range(TOPICS), cum_weights=weights, k=count)):
            country, region = PLACES[topic % len(PLACES)] if rng.random() < 0.6 else rng.choice(PLACES)
            source = rng.randrange(30)
            repost = f'"repost_of":{{"id":"s{topic}-{source}","author":"w{topic}-{source}"}},' * (
                number % 3 == 0
            )
            file.write(
                f'{{"id":"{number}","time":{1.8e9 + number / 4167:.3f},"author":"u{rng.randrange(10**6)}",'
                f'"text":"note {number} on #topic{topic}",{repost}'
                f'"attributes":{{"location":["{country}","{region}"]}}}}\n'
            )


def selection(text: str) -> list[str]:
    """Return the selected row's first name, if the screen's text shows one."""
    return re.findall(r"Community (\S+)", text)


def time_keys(terminal: Terminal, count: int) -> dict[str, list[float]]:
    """Return the seconds that each key took. Most are arrows, but one in four opens or closes a screen."""
    seconds = defaultdict(list)
    screens = cycle(
        [("?", "Reading the"), ("?", "Authorities"), ("enter", "Drivers"), ("\x1b[27u", "Topics")]
    )
    for key in islice(cycle(["down"] * 6 + ["up"] * 6 + ["screen"] * 4), count):
        if "ended" in terminal.text:
            break
        if key == "screen":
            key, sign = next(screens)
            seconds["screens"].append(terminal.time_key(key, lambda text, sign=sign: sign in text))
        else:
            before = selection(terminal.text)
            seconds["arrows"].append(terminal.time_key(key, lambda text, old=before: selection(text) != old))
        terminal.watch(random.uniform(0, 0.05))
    return seconds


def cpu_share(terminal: Terminal, seconds: float) -> float:
    """Return the share of one core that all of the command's processes use together."""
    family = terminal.family()
    before, began = sum(sum(process.cpu_times()[:2]) for process in family), time.monotonic()
    terminal.watch(seconds)
    return (sum(sum(process.cpu_times()[:2]) for process in family) - before) / (time.monotonic() - began)


def replay(folder: Path, window: int, keys: int, seconds: float) -> None:
    """Print the keys' times during a replay at full speed, and then the CPU while paused."""
    path = folder / "posts.jsonl"
    posts = window + keys * POSTS_A_KEY
    write_posts(path, posts)
    command = trendtop("replay", path, "--speed", "max", "--window", window)
    with Terminal(command, environment={"TRENDTOP_HOME": str(folder)}) as terminal:
        terminal.wait_for(
            lambda: any(
                int(share) > 100 * window / posts for share in re.findall(r"max .* (\d+)%", terminal.text)
            ),
            timeout=600,
        )
        timings = time_keys(terminal, keys)
        print(f"key to screen, replaying at full speed with {window:,} posts in the window:")
        for name, values in [("all", [*timings["arrows"], *timings["screens"]]), *timings.items()]:
            milliseconds = sorted(value * 1000 for value in values)
            median, high = (milliseconds[len(values) * rank // 100] for rank in (50, 95))
            print(f"  {name:8} {len(values):3} keys: median {median:.0f} ms, 95% {high:.0f} ms")
        terminal.press("space")
        terminal.wait_for("paused|ended")
        terminal.watch(8)  # The readers fill their queues, and the last notice goes.
        state = "paused" if "paused" in terminal.text else "ended"
        print(f"{state}: {cpu_share(terminal, seconds):.1%} of a core, all processes")


def bytes_written(
    name: str, command: list[str], folder: Path, seconds: float, size: tuple[int, int] = (120, 40)
) -> None:
    """Print the rate at which a command writes to its terminal."""
    with Terminal(
        command, size=size, environment={"TRENDTOP_HOME": str(folder), "COLORTERM": "truecolor"}
    ) as terminal:
        terminal.wait_for(r"Community \S+ ─")
        terminal.watch(5)
        before = len(terminal.output)
        terminal.watch(seconds)
        rows = len(re.findall(r"(?m)^│ +\d+ ", terminal.text))
        print(
            f"{name}: {(len(terminal.output) - before) / seconds / 1000:.1f} kB/s, with {rows} rows on show"
        )


def live(folder: Path, seconds: float) -> None:
    """Print the output rates on a loopback live stream and on the demo."""
    with serving(Stream(seconds + 120, 1000)) as (pipe, _):
        url = pipe.recv()
        bytes_written("live", trendtop("live", "bluesky", "--url", url, "--lookup-url", url), folder, seconds)
    bytes_written("demo, whose rows all change", trendtop("demo"), folder, seconds)
    bytes_written("demo at 200x60", trendtop("demo"), folder, seconds, (200, 60))


def main() -> None:
    """Run the measurements that the options name."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--window", type=int, default=500_000)
    parser.add_argument("--keys", type=int, default=120)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--only", choices=["keys", "bytes"])
    options = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "bytes":
            replay(Path(folder), options.window, options.keys, options.seconds)
        if options.only != "keys":
            live(Path(folder), options.seconds)


if __name__ == "__main__":
    main()
