"""Times `attach`, and measures what more consoles cost a service."""

import os
import re
import signal
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.monitor.service import cpu_seconds
from benchmarks.terminal import Terminal, trendtop

CROWDS: dict[str, list[list[str]]] = {
    "one console": [[]],
    "five on the first row": [[]] * 5,
    "five with views of their own": [["down"], ["r"], ["r", "r", "down", "down"], ["m", "down", "down"], []],
}
"""Each console's keys. Their own views are another row, two other rankings, and a mute."""
REST_SECONDS = 4
"""Before each `attach`, so that it finds a service with no analysis in hand."""


def time_attach(store: Path) -> None:
    """Print how long a console takes to fill its panes."""
    times = []
    for _ in range(5):
        time.sleep(REST_SECONDS)
        began = time.monotonic()
        with Terminal(trendtop("attach", store)) as terminal:
            _wait_until_full(terminal)
            times.append(time.monotonic() - began)
    print(f"attach shows full panes after {median(times):.2f} s, and {max(times):.2f} s at worst", flush=True)


def compare(services: Sequence[tuple[Path, int]], seconds: int) -> None:
    """Give like services one of the `CROWDS` each, side by side, since costs drift.

    Each service is a store and a process id. The last of five consoles is suspended.
    """
    with ExitStack() as stack:
        groups: list[list[Terminal]] = []
        for (store, _), choices in zip(services, CROWDS.values(), strict=True):
            groups.append([stack.enter_context(Terminal(trendtop("attach", store))) for _ in choices])
            for terminal, keys in zip(groups[-1], choices, strict=True):
                _wait_until_full(terminal)
                terminal.press(*keys)
            if len(choices) > 1:
                os.kill(terminal.process.pid, signal.SIGSTOP)
        _watch(groups, 5)
        before = [cpu_seconds(pid) for _, pid in services]
        refreshes = _watch(groups, seconds)
        used = [(cpu_seconds(pid) - at) / seconds for (_, pid), at in zip(services, before, strict=True)]
    for name, share, count in zip(CROWDS, used, refreshes, strict=True):
        print(f"{name}: {share:.1%} of a core ({share / used[0] - 1:+.0%}), {count} refreshes in {seconds} s")


def _wait_until_full(terminal: Terminal) -> None:
    wanted = ("Community", "Authorities", "Posts", "reposter")
    terminal.wait_for(lambda: all(map(terminal.text.__contains__, wanted)))


def _watch(groups: list[list[Terminal]], seconds: float) -> list[int]:
    """Read every terminal, and count the different times that the first of each group shows."""
    until, shown = time.monotonic() + seconds, [set[str]() for _ in groups]
    while time.monotonic() < until:
        time.sleep(0.25)
        for terminals, times in zip(groups, shown, strict=True):
            for terminal in terminals:
                while terminal.read(0):
                    pass
            times.update(re.findall(r"\d\d:\d\d:\d\d", terminals[0].text)[:1])
    return [*map(len, shown)]
