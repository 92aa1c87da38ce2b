"""Runs a command on a pseudo-terminal and reads its screen, as a user's terminal would. POSIX only.

with Terminal(trendtop("demo")) as terminal:
    terminal.wait_for("Authorities")
    terminal.press("q")
    assert terminal.wait_for_exit() == 0
"""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, Self

import psutil
import pyte

KEYS = {
    "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "escape": "\x1b",
    "enter": "\r", "tab": "\t", "space": " ", "ctrl+c": "\x03", "ctrl+u": "\x15",
}  # fmt: skip

# Keyboard-protocol and mode queries, which pyte would print.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")

# Adopts the terminal, so that /dev/tty, Ctrl-C and hang-ups work, and then becomes the command.
_LAUNCHER = (
    "import fcntl,os,sys,termios; fcntl.ioctl(2, termios.TIOCSCTTY, 0); os.execvp(sys.argv[1], sys.argv[1:])"
)


def trendtop(*arguments: object) -> list[str]:
    """Return the command that runs trendtop with these arguments, under this Python."""
    return [sys.executable, "-m", "trendtop.tui", *map(str, arguments)]


class Terminal:
    """A terminal of `size` columns and rows runs a command, and kills what is left of it on leaving."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        size: tuple[int, int] = (120, 40),
        stdin: IO[bytes] | int | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.screen = pyte.Screen(*size)
        self.output = bytearray()
        """Every byte written so far."""
        self._stream = pyte.ByteStream(self.screen)
        self._parsed = 0
        self._seen: set[psutil.Process] = set()
        self._master, self._slave = pty.openpty()
        self._modes = termios.tcgetattr(self._slave)
        self.resize(*size)
        variables = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", **(environment or {})}
        env = ["env", "-uCOLUMNS", "-uLINES", "-uNO_COLOR", *map("=".join, variables.items())]
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-I", "-c", _LAUNCHER, *env, *command],
            stdin=self._slave if stdin is None else stdin,
            stdout=self._slave,
            stderr=self._slave,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.family()
        for process in self.survivors():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        self.hang_up()
        os.close(self._slave)

    @property
    def text(self) -> str:
        """Return what the screen shows, a line for each row."""
        return self._text_after(len(self.output))

    def _text_after(self, size: int) -> str:
        self._stream.feed(_UNKNOWN_TO_PYTE.sub(b"", self.output[self._parsed : size]))
        self._parsed = size
        cells = self.screen.buffer
        return "\n".join(
            "".join(cells[y][x].data for x in range(self.screen.columns)) for y in range(self.screen.lines)
        )

    def read(self, timeout: float) -> bool:
        """Wait up to `timeout` seconds for output, and tell whether any came."""
        if self._master < 0:
            time.sleep(timeout)
        elif select.select([self._master], [], [], timeout)[0]:
            self.output += os.read(self._master, 1 << 16)
            return True
        return False

    def watch(self, seconds: float) -> None:
        """Read output for so many seconds."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self.read(left)

    def wait_for(self, wanted: str | Callable[[], object], timeout: float = 60) -> None:
        """Read until a pattern is on the screen, or a function gives something true."""
        done = (lambda: re.search(wanted, self.text)) if isinstance(wanted, str) else wanted
        until = time.monotonic() + timeout
        while not done():
            if time.monotonic() > until:
                raise TimeoutError(f"waited for {wanted!r}; the screen shows:\n{self.text}")
            self.read(0.05)

    def wait_for_exit(self, timeout: float = 60) -> int:
        """Read until the command ends, and return its exit code."""
        self.wait_for(lambda: self.process.poll() is not None, timeout)
        while self.read(0):
            pass
        return self.process.returncode

    def press(self, *keys: str) -> None:
        """Send names from `KEYS`, or text to type, in one write."""
        os.write(self._master, "".join(KEYS.get(key, key) for key in keys).encode(errors="surrogateescape"))

    def time_key(self, key: str, answered: Callable[[str], object], patience: float = 0.3) -> float:
        """Return the seconds from a key to the bytes that answer it. They are parsed later, off the clock."""
        self._text_after(len(self.output))
        began = time.perf_counter()
        self.press(key)
        while (now := time.perf_counter()) < began + 60:
            arrivals = []
            while (left := now + patience - time.perf_counter()) > 0:
                if self.read(left):
                    arrivals.append((time.perf_counter(), len(self.output)))
            for arrived, size in arrivals:
                if answered(self._text_after(size)):
                    return arrived - began
        raise TimeoutError(f"{key!r} got no answer; the screen shows:\n{self.text}")

    def resize(self, width: int, height: int) -> None:
        """Change the terminal's size, as dragging its window would."""
        self.screen.resize(height, width)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def hang_up(self) -> None:
        """Close the terminal, as a dropped connection would."""
        if self._master >= 0:
            os.close(self._master)
            self._master = -1

    def family(self) -> list[psutil.Process]:
        """Return the command's process and its descendants, and remember them for `survivors`."""
        if self.process.poll() is not None:
            return []
        parent = psutil.Process(self.process.pid)
        family = [parent, *parent.children(recursive=True)]
        self._seen.update(family)
        return family

    def survivors(self) -> list[psutil.Process]:
        """Return the processes that `family` has seen and that still run."""
        alive = []
        for process in self._seen:
            with suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    def restored(self) -> bool:
        """Tell whether echo, the main screen, the cursor and the mouse are as they were."""
        last = self.output.rfind
        undone = ((b"1049l", b"1049h"), (b"25h", b"25l"), (b"1000l", b"1000h"), (b"1003l", b"1003h"))
        modes_undone = all(last(b"\x1b[?" + after) >= last(b"\x1b[?" + before) for after, before in undone)
        return modes_undone and termios.tcgetattr(self._master) == self._modes
