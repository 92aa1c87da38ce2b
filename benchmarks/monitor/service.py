"""Runs `trendtop serve` against a loopback server, and watches it as a console would."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.terminal import trendtop
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.model.events import Post
from trendtop.core.model.messages import Frame, Join
from trendtop.core.service.attached import Reconnecting
from trendtop.core.store.folder import parts_in
from trendtop.core.store.parts import blocks_in


@contextmanager
def serving(
    url: str, store: Path, *options: object, name: str = "bluesky"
) -> Iterator[subprocess.Popen[bytes]]:
    """Run the service in a process group of its own, with its log beside the store. Kill it at the end."""
    command = trendtop("serve", name, "--url", url, "--store", store, *options)
    with (
        store.with_suffix(".log").open("ab") as log,
        subprocess.Popen(command, stderr=log, start_new_session=True) as process,
    ):
        try:
            yield process
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def stop(process: subprocess.Popen[bytes]) -> None:
    """Stop the service as systemd would."""
    process.terminate()
    if process.wait(180):
        raise RuntimeError(f"the service exited with status {process.returncode}")


def cpu_seconds(pid: int) -> float:
    """Add up a service's and its children's, those that have ended too."""
    service = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in (service, *service.children(recursive=True)))


def frame_where(store: Path, condition: Callable[[Frame], object], patience: float = 120) -> Frame:
    """Attach to a store, and return the first frame that meets a condition."""
    deadline, log = time.monotonic() + patience, store.with_suffix(".log")
    with closing(Reconnecting(store, Join())) as session:
        while time.monotonic() < deadline and not re.search("(?m)^(Traceback|trendtop:)", log.read_text()):
            if (frame := session.receive(0.05)) and condition(frame):
                return frame
    raise TimeoutError(log.read_text()[-2000:])


def recorded_ids(store: Path) -> list[str]:
    """Return the id of every post and repost on disk in a store's recording."""
    blocks = (block for part in parts_in(store) for block in blocks_in(part))
    return [event.id for block in blocks for event in decode_lines(block).events if type(event) is Post]
