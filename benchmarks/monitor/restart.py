"""Times a restart, `attach` and five consoles, on a store whose window is full of real Bluesky posts."""

import os
import re
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import count, islice
from pathlib import Path
from statistics import median

import psutil

from benchmarks.monitor.service import frame_where, serving, stop
from benchmarks.terminal import Terminal, trendtop
from trendtop.core.common.streams import open_file
from trendtop.core.formats.networks import recording
from trendtop.core.live.recorder import Recorder, RecordingPlan
from trendtop.core.model.messages import Frame
from trendtop.core.store.folder import Manifest, Part, StorePlan, parts_in, size_of, write_manifest
from trendtop.core.store.ownership import owning
from trendtop.core.store.parts import index_of
from trendtop.core.store.results import Results
from trendtop.fixtures.loopback.bluesky import JetstreamServer, bluesky_profile
from trendtop.fixtures.loopback.traffic import Item

HISTORY_SECONDS = 66 * 60
"""Of the capture, for a little more than a full window."""
FULL = 480_000
CHOICES = (["down"], ["r"], ["r", "r", "down", "down"], ["m", "down", "down"], [])
"""Each console's keys: another row, two other rankings, and a mute. The last is suspended."""
_TIME = re.compile(rb'"time_us": ?(\d+)')
_DID = re.compile(rb"did:plc:\w+")


def played(capture: Path, start: float) -> Iterator[tuple[float, bytes]]:
    """Yield the capture's lines again and again from `start`, each time with other ids for the posts."""
    stamp = start
    for copy in count():
        latest = 0.0
        with open_file(capture) as lines:
            for line in lines:
                if match := _TIME.search(line):
                    seconds = int(match[1]) / 1e6
                    stamp, latest = stamp + max(seconds - (latest or seconds), 0), max(latest, seconds)
                    line = line.replace(match[0], b'"time_us":%d' % (stamp * 1e6))
                    renamed = (
                        re.sub(rb'("rkey": ?"|app\.bsky\.feed\.post/)', rb"\g<1>%d" % copy, line)
                        if copy
                        else line
                    )
                    yield stamp, renamed


def fill(store: Path, lines: Iterator[tuple[float, bytes]], until: float, *, lookups: bool) -> None:
    """Record the stream up to a time, as the service would have."""
    with owning(store):
        write_manifest(store, Manifest(service="bluesky"))
        plan = RecordingPlan(Part(1, store).path, store=StorePlan(store))
        with closing(Recorder(plan, "bluesky")) as recorder:
            for number in count():
                block = list(islice(lines, 125))  # A fifth of a second's.
                invented = _lookups(number, b"".join(line for _, line in block)) if lookups else []
                recorder.write(b"".join([*(line for _, line in block), *invented]))
                if block[-1][0] > until:
                    return


def _lookups(number: int, block: bytes) -> Iterator[bytes]:
    """Invent ten profiles, and ten old posts."""
    for at, did in enumerate(_DID.findall(block)[:20]):
        profile = bluesky_profile(20 * number + at) | {"did": did.decode()}
        record = {"text": f"an invented post from last week, number {20 * number + at}", "langs": ["en"]}
        view = {
            "uri": f"at://{did.decode()}/app.bsky.feed.post/{number}",
            "author": profile,
            "record": record,
        }
        yield (
            recording.encode("bluesky.post", view) if at % 2 else recording.encode("bluesky.profile", profile)
        ) + b"\n"


def run(folder: Path, corpus: Path, seconds: int, *, lookups: bool) -> None:
    """Print each figure as it is measured."""
    store, now = folder / "full", time.time() + 30
    lines = played(corpus / "streams/bluesky-2025-03/firehose.jsonl.zst", now - HISTORY_SECONDS)
    fill(store, lines, now - 30, lookups=lookups)
    with JetstreamServer() as server:
        threading.Thread(target=_publish, args=(server, lines), daemon=True).start()
        with serving(server.url, store) as process:
            _time_start("with no cache and no results", store, process.pid, 900)
            while not all(map(index_of, parts_in(store)[:-1])):
                time.sleep(1)
            _time_attach(store)
            _measure_consoles(store, process.pid, seconds)
        with serving(server.url, store) as process:
            _time_start("after kill -9", store, process.pid)
            began = time.monotonic()
            stop(process)
            print(f"a stop takes {time.monotonic() - began:.1f} s", flush=True)
        with serving(server.url, store) as process:
            _time_start("after a stop", store, process.pid)
            stop(process)
        _report_sizes(store)
        shutil.rmtree(store / "cache")
        with serving(server.url, store) as process:
            _time_start("with no cache, as after an upgrade", store, process.pid, 900)


def _publish(server: JetstreamServer, lines: Iterator[tuple[float, bytes]]) -> None:
    while block := list(islice(lines, 60)):
        time.sleep(max(block[-1][0] - time.time(), 0))
        server.publish(Item("post", 0, stamp, 0, captured=line) for stamp, line in block)


def _cpu_seconds(pid: int) -> float:
    """Add up a service's and its children's, those that have ended too."""
    service = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in (service, *service.children(recursive=True)))


def _time_start(label: str, store: Path, pid: int, patience: float = 120) -> None:
    def is_present(frame: Frame) -> bool:
        return frame.snapshot.window.posts > FULL and (frame.status.clock or 0) > time.time() - 3

    began = time.monotonic()
    frame_where(store, is_present, patience)
    wall, own = time.monotonic() - began, sum(psutil.Process(pid).cpu_times()[:2])
    print(
        f"at the present {label}: {wall:.1f} s; CPU {own:.1f} s, or {_cpu_seconds(pid):.1f} s with children"
    )


def _has_full_panes(terminal: Terminal) -> bool:
    text = terminal.text
    return all(title in text for title in ("Community", "Authorities", "Posts")) and "reposter" in text


def _time_attach(store: Path) -> None:
    times = []
    for _ in range(5):
        began = time.monotonic()
        with Terminal(trendtop("attach", store)) as terminal:
            terminal.wait_for(lambda: _has_full_panes(terminal))
            times.append((time.monotonic() - began, _cpu_seconds(terminal.process.pid)))
    wall, cpu = map(median, zip(*times, strict=True))
    print(f"attach shows full panes after {wall:.2f} s ({cpu:.2f} s of its CPU), the median of 5", flush=True)


def _measure_consoles(store: Path, pid: int, seconds: int) -> None:
    """Take turns with none and with five, since the cost of a refresh drifts."""
    used = [0.0, 0.0]
    for consoles in (0, 5, 5, 0):
        with ExitStack() as stack:
            terminals = [stack.enter_context(Terminal(trendtop("attach", store))) for _ in range(consoles)]
            for terminal, keys in zip(terminals, CHOICES, strict=False):
                terminal.wait_for(lambda: _has_full_panes(terminal))  # noqa: B023
                terminal.press(*keys)
            if terminals:
                os.kill(terminals[-1].process.pid, signal.SIGSTOP)
            _read(terminals, 5)
            before = _cpu_seconds(pid)
            _read(terminals, seconds / 2)
            used[bool(consoles)] += (_cpu_seconds(pid) - before) / seconds
            if terminals:
                shown = set()
                for _ in range(40):
                    _read(terminals, 0.25)
                    shown.add(re.findall(r"\d\d:\d\d:\d\d", terminals[0].text)[0])
                print(f"with five consoles, one sees {len(shown)} different times in 10 s", flush=True)
        (Path(os.environ["TRENDTOP_HOME"]) / "mutes.json").unlink(missing_ok=True)
    alone, five = used
    print(f"the service's CPU: {alone:.1%} alone, {five:.1%} with five consoles ({five / alone - 1:+.0%})")


def _read(terminals: list[Terminal], seconds: float) -> None:
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        if not [terminal for terminal in terminals if terminal.read(0)]:
            time.sleep(0.05)


def _report_sizes(store: Path) -> None:
    with closing(Results(store)) as results:
        first, last = results.span() or (0, 1)
    for name, pattern in (("results", "results.*"), ("recording", "recording/*"), ("index", "index/*")):
        print(f"{name}: {size_of(*store.glob(pattern)) / (last - first) * 86_400 / 1e6:,.0f} MB a day")
    print(f"cache: {size_of(*store.glob('cache/*')) / 1e6:,.0f} MB", flush=True)
