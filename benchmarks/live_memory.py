"""Measures the memory of `trendtop live bluesky`, in all its processes, over hours of a looped capture.

Usage: python -m benchmarks.live_memory CAPTURE [--hours 2] [--speed 8]

A CAPTURE holds Jetstream version 1 lines. A loopback server plays it at `speed` times its pace, and look-ups
are sped up alike; their answers are invented. The console is the real one, on a pseudo-terminal. Memory is
the sum of the processes' resident sizes, read ten times a second, so shared libraries count in each.
Each round has the same accounts, so a window that is longer than the capture has fewer than a real one would.
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.live import Stream, serving
from benchmarks.terminal import Terminal

TARGET_MB = 900
_SAMPLE_SECONDS, _SCREEN_SECONDS = 0.1, 2.0
# What the command does, which has no option for the look-ups' speed.
_CONSOLE = """
import sys
from trendtop.core import Settings
from trendtop.core.live.services import Bluesky, LiveSource
from trendtop.tui.cli.launch import show
url, speed = sys.argv[1:]
show(LiveSource(Bluesky(url=url, lookup_url=url, lookup_speed=float(speed))), Settings(), as_json=False)
"""


def megabytes(terminal: Terminal) -> list[float]:
    """Return the resident size of the console, of the analysis, and of the rest: mostly the receiver."""
    console, *others = terminal.family()
    analysis = [each for each in others if each.ppid() == console.pid and each.children()]
    groups = [console], analysis, [each for each in others if each not in analysis]
    return [sum(each.memory_info().rss for each in group) / 1e6 for group in groups]


def main() -> None:
    """Run the console on the stream, and print its memory by quarter of the time with a full window."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path)
    parser.add_argument("--hours", type=float, default=2, help="of the stream")
    parser.add_argument("--speed", type=float, default=8)
    options = parser.parse_args()
    stream = Stream(options.hours * 3600 / options.speed, capture=options.capture, loop_speed=options.speed)
    samples, filling, screen, read_at = [], 0, "", 0.0
    with tempfile.TemporaryDirectory() as home, serving(stream) as (pipe, _):
        command = [sys.executable, "-c", _CONSOLE, pipe.recv(), str(options.speed)]
        with Terminal(command, size=(160, 50), environment={"TRENDTOP_HOME": home}) as terminal:
            terminal.wait_for("● live")
            family, began = terminal.family(), time.monotonic()
            while not pipe.poll():
                terminal.watch(_SAMPLE_SECONDS)
                samples.append(megabytes(terminal))
                if time.monotonic() > read_at + _SCREEN_SECONDS:
                    screen, read_at = terminal.text, time.monotonic()
                if not re.search(r"window (49\dk|500k)", screen):
                    filling = len(samples)
            seconds, events = time.monotonic() - began, pipe.recv()
            busy = sum(sum(each.cpu_times()[:2]) for each in family) / seconds
    print(f"{events:,} events in {seconds:.0f} s, with {busy:.0%} of a core. The screen's last status:")
    print(*(" ".join(line.split()) for line in screen.splitlines()[:2]), sep="\n")
    sizes = np.array(samples)
    print("MB                      all: median  peak    peaks: console  analysis  the rest")
    parts = {f"full, quarter {n}": part for n, part in enumerate(np.array_split(sizes[filling:], 4), 1)}
    for name, part in {"filling": sizes[:filling], **parts}.items():
        if len(part):
            totals, (console, analysis, rest) = part.sum(axis=1), part.max(axis=0)
            print(
                f"{name:28}{np.median(totals):7.0f}{totals.max():6.0f}{console:18.0f}{analysis:10.0f}{rest:10.0f}"
            )
    print(f"at most {sizes.sum(axis=1).max():.0f} MB; the target is {TARGET_MB} MB")


if __name__ == "__main__":
    main()
