"""Times whole processes, and watches the memory of all that they start."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from benchmarks.terminal import Terminal, trendtop

_SAMPLE_SECONDS = 0.2
_LONGEST_SECONDS = 3600


@dataclass
class Run:
    """The time, memory and standard output of one command."""

    seconds: float = 0.0
    processor: float = 0.0
    """Seconds of processor time, in the command and the children that it waited for."""
    megabytes: list[float] = field(default_factory=list)
    """The resident memory of all its processes together, five times a second."""
    output: bytes = b""

    @property
    def peak(self) -> float:
        """The most memory that was sampled, in megabytes."""
        return max(self.megabytes, default=0.0)

    def sample(self, pid: int) -> None:
        """Record the memory of a process and all its descendants."""
        with suppress(psutil.NoSuchProcess):
            family = [parent := psutil.Process(pid), *parent.children(recursive=True)]
            self.megabytes.append(sum(process.memory_info().rss for process in family) / 1e6)


def run(command: Sequence[object]) -> Run:
    """Run a command to its end and measure it. Exit if it fails."""
    result = Run()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        began, used = time.perf_counter(), _children_seconds()
        with psutil.Popen(
            [*map(str, command)], stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        ) as process:
            while (code := _wait(process)) is None:
                result.sample(process.pid)
        result.seconds, result.processor = time.perf_counter() - began, _children_seconds() - used
        output.seek(0)
        errors.seek(0)
        if code:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode()}")
        result.output = output.read()
    return result


def _children_seconds() -> float:
    return os.times().children_user + os.times().children_system


def _wait(process: psutil.Popen) -> int | None:
    due = time.monotonic() + _SAMPLE_SECONDS
    while (code := process.poll()) is None and time.monotonic() < due:
        time.sleep(0.004)
    return code


def baseline(name: str, path: Path) -> Run:
    """Measure one of the functions of `baselines.py` on `path`."""
    return run([sys.executable, "-P", Path(__file__).with_name("baselines.py"), name, path])


def report(path: Path, *options: object) -> Run:
    """Measure `trendtop report` on `path`."""
    return run(trendtop("report", path, *options))


def last_snapshot(result: Run) -> Any:
    """Parse the last snapshot that a command printed."""
    return json.loads(result.output.splitlines()[-1])


def counts_of(result: Run) -> dict[str, int]:
    """Return what a command with `--json` counted in its input."""
    return last_snapshot(result)["input"]


def check_whole(result: Run, posts: int) -> None:
    """Exit unless the command read this many posts. A fast run that read nothing would prove nothing."""
    counts = counts_of(result)
    if counts["posts"] + counts["duplicates"] != posts:
        sys.exit(f"of {posts:,} posts, the run read {counts}")


def replay_in_console(path: Path, *options: object) -> Run:
    """Measure a replay at full speed, from launch until the status line says that it has ended."""
    result, began = Run(), time.perf_counter()
    with Terminal(trendtop("replay", path, "--speed", "max", *options)) as terminal:
        # Emulating the screen would take time from what is measured, so only the raw bytes are searched.
        while "■ ended".encode() not in terminal.output:
            if terminal.process.poll() is not None or time.perf_counter() - began > _LONGEST_SECONDS:
                sys.exit(f"the console did not reach the end:\n{terminal.text}")
            terminal.read(_SAMPLE_SECONDS)
            if time.perf_counter() - began > _SAMPLE_SECONDS * len(result.megabytes):
                result.sample(terminal.process.pid)
        result.seconds = time.perf_counter() - began
        terminal.press("q")
        terminal.wait_for_exit()
    return result


def warmed(path: Path) -> Path:
    """Read a file or folder once, so that the first to be timed does not pay for the disk."""
    for each in path.iterdir() if path.is_dir() else [path]:
        with each.open("rb", buffering=0) as file:
            while file.read(1 << 20):
                pass
    return path


def show(label: str, figures: str, target: str = "", met: bool | None = None) -> None:
    """Print one result and, if it has a target, whether that was met."""
    verdict = "" if met is None else f"  [{target}: {'met' if met else 'MISSED'}]"
    print(f"  {label:<44}{figures}{verdict}", flush=True)


def show_run(
    label: str, result: Run, posts: int, more: str = "", target: str = "", met: bool | None = None
) -> None:
    """Print a run's time, rate and memory."""
    memory = f"{result.peak:6,.0f} MB" if result.megabytes else " " * 9
    show(
        label,
        f"{result.seconds:7.2f} s {posts / result.seconds:8,.0f} posts/s {memory}  {more}".rstrip(),
        target,
        met,
    )
