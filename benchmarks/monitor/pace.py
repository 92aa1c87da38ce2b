"""Serves the real Bluesky capture at twenty times its pace until the window is full, and then at its own."""

import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from benchmarks.monitor.service import frame_where, serving
from benchmarks.monitor.stream import Player, capture_from
from trendtop.core.model.messages import Join
from trendtop.core.service.attached import Reconnecting
from trendtop.fixtures.loopback.bluesky import JetstreamServer

SPEED = 20
FAST_SECONDS = 165
"""For 55 minutes of the stream, and nine tenths of a window."""


def run(folder: Path, corpus: Path, seconds: int, *, lookups: bool) -> None:
    """Print each figure as it is measured. `seconds` are those at the real pace."""
    store = folder / "pace"
    with JetstreamServer() as server:
        options = ("--backfill", "2h", *("--lookup-url", server.url) * lookups)
        with serving(server.url, store, *options) as process:
            frame_where(store, lambda frame: frame.status.health and frame.status.health.state == "live")
            service, start = psutil.Process(process.pid), time.time() - (SPEED - 1) * FAST_SECONDS
            with closing(Player(server, capture_from(corpus, start), SPEED)) as player:
                _fast(store, service, player)
                _real(store, service, seconds, SPEED * FAST_SECONDS)


def _fast(store: Path, service: psutil.Process, player: Player) -> None:
    """Watch as a console does. Lag is from when a frame's newest post was due to leave the server.

    The service takes such old events for a backlog, which waits at the server. So trouble shows as lag.
    """
    lags, began, before = [], time.monotonic(), _cpu(service)
    with closing(Reconnecting(store, Join())) as console:
        while True:
            if (frame := console.receive(1)) and (clock := frame.status.clock):
                lags.append(time.time() - player.due(clock))
                if clock > time.time() - 3:
                    break
    took, health = time.monotonic() - began, frame.status.health
    assert health
    print(f"at {SPEED} times its pace, with a console: {frame.snapshot.input.posts:,} posts in {took:.0f} s")
    print(f"  dropped {health.dropped}; CPU {(_cpu(service) - before).sum() / took:.0%} of a core")
    print("  lag in s: median {:.2f}, 95% {:.2f}, worst {:.2f}".format(*np.percentile(lags, [50, 95, 100])))


def _real(store: Path, service: psutil.Process, seconds: int, earlier: float) -> None:
    """Upkeep comes only every few minutes, so a short run takes its cost from the whole stream."""
    time.sleep(3)
    before = _cpu(service)
    time.sleep(seconds)
    after = _cpu(service)
    analysis, receiving, upkeep = (after - before) / seconds
    upkeep = upkeep if seconds >= 1200 else after[2] / (earlier + seconds)
    posts = frame_where(store, bool).snapshot.window.posts
    print(f"at its own pace for {seconds} s, with no console and {posts:,} posts in the window:")
    print(
        f"  {analysis + receiving + upkeep:.1%} of a core: analysis {analysis:.1%},"
        f" receiving and recording {receiving:.1%}, upkeep {upkeep:.1%}",
        flush=True,
    )


def _cpu(service: psutil.Process) -> np.ndarray:
    """Return the seconds used by the service itself, by its lasting children, and by its rounds of upkeep."""
    own = service.cpu_times()
    used = np.array([sum(own[:2]), 0, sum(own[2:4])])
    for child in service.children():
        used[1 + (child.nice() > service.nice())] += sum(child.cpu_times()[:4])
    return used
