"""Times a restart, `attach` and five consoles, on a store whose window is full of real Bluesky posts."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import count, islice
from pathlib import Path

import psutil
from msgspec.json import encode

from benchmarks.monitor import consoles
from benchmarks.monitor.service import cpu_seconds, frame_where, serving, stop
from benchmarks.monitor.stream import Player, capture_from
from trendtop.core.formats.networks import recording
from trendtop.core.live.recorder import Recorder, RecordingPlan
from trendtop.core.model.messages import Frame
from trendtop.core.store.folder import Manifest, Part, StorePlan, parts_in, size_of, write_manifest
from trendtop.core.store.ownership import owning
from trendtop.core.store.parts import index_of
from trendtop.core.store.results import Results
from trendtop.fixtures.loopback.bluesky import JetstreamServer, bluesky_profile, jetstream_frame
from trendtop.fixtures.loopback.traffic import Item

HISTORY_SECONDS = 66 * 60
"""Of the capture, for a little more than a full window."""
FULL = 480_000
_DID = re.compile(rb"did:plc:\w+")


def fill(store: Path, items: Iterator[Item], until: float, *, lookups: bool) -> None:
    """Record the stream up to a time, as the service would have."""
    with owning(store):
        write_manifest(store, Manifest(service="bluesky"))
        plan = RecordingPlan(Part(1, store).path, store=StorePlan(store))
        with closing(Recorder(plan, "bluesky")) as recorder:
            for number in count():
                block = list(islice(items, 125))  # A fifth of a second's.
                lines = b"".join(encode(jetstream_frame(item)) + b"\n" for item in block)
                recorder.write(b"".join([lines, *(_lookups(number, lines) if lookups else ())]))
                if block[-1].time > until:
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
    """Print each figure as it is measured. `seconds` are those for which consoles are compared."""
    store, now = folder / "full", time.time()
    items = capture_from(corpus, now - HISTORY_SECONDS)
    fill(store, items, now, lookups=lookups)
    with JetstreamServer() as server, closing(Player(server, items)):
        with serving(server.url, store) as process:
            _time_start("with no cache and no results", store, process.pid, 900)
            while not all(map(index_of, parts_in(store)[:-1])):
                time.sleep(1)
        with serving(server.url, store) as process:
            _time_start("after kill -9", store, process.pid)
            consoles.time_attach(store)
            began = time.monotonic()
            stop(process)
            print(f"a stop takes {time.monotonic() - began:.1f} s", flush=True)
        _report_sizes(store)
        stores = [shutil.copytree(store, folder / f"copy{at}") for at in range(len(consoles.CROWDS))]
        with serving(server.url, store) as process:
            _time_start("after a stop", store, process.pid)
        # Started together, they find interests and rings at the same moments.
        with ExitStack() as stack:
            services = [(each, stack.enter_context(serving(server.url, each)).pid) for each in stores]
            for each in stores:
                frame_where(each, _is_present)
            consoles.compare(services, seconds)


def _is_present(frame: Frame) -> bool:
    return frame.snapshot.window.posts > FULL and (frame.status.clock or 0) > time.time() - 3


def _time_start(label: str, store: Path, pid: int, patience: float = 120) -> None:
    began = time.monotonic()
    frame_where(store, _is_present, patience)
    wall, own = time.monotonic() - began, sum(psutil.Process(pid).cpu_times()[:2])
    print(f"at the present {label}: {wall:.1f} s; CPU {own:.1f} s, or {cpu_seconds(pid):.1f} s with children")


def _report_sizes(store: Path) -> None:
    with closing(Results(store)) as results:
        first, last = results.span() or (0, 1)
    for name, pattern in (("results", "results.*"), ("recording", "recording/*"), ("index", "index/*")):
        print(f"{name}: {size_of(*store.glob(pattern)) / (last - first) * 86_400 / 1e6:,.0f} MB a day")
    print(f"cache: {size_of(*store.glob('cache/*')) / 1e6:,.0f} MB", flush=True)
