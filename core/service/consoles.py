"""A service's end of its connections to consoles. A slow, suspended or dead console delays nobody."""

import os
import queue
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Literal

import msgspec

from trendtop.core.common.queues import BoundedQueue
from trendtop.core.model.messages import Command
from trendtop.core.service.runner import Runner
from trendtop.core.service.viewers import Viewer
from trendtop.core.service.wire import (
    MAX_COMMAND_BYTES,
    OTHER_RELEASE,
    Failure,
    decode_command,
    encode_message,
)


class ConnectedConsole:
    """One console's viewer, and the threads that read its commands and write its frames."""

    def __init__(self, viewer: Viewer, commands: Connection, replies: Connection, events: "Events") -> None:
        self.viewer = viewer
        self.has_joined = False
        self.is_busy = False
        """Whether its last frame is still on its way. No other is made for it meanwhile."""
        self._outgoing: BoundedQueue[bytes] = BoundedQueue(1)
        self._writer = threading.Thread(target=self._write, args=(replies, events), daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, args=(commands, events), daemon=True).start()

    def send(self, message: bytes) -> None:
        """Start sending a message."""
        self.is_busy = True
        self._outgoing.put_evicting(message)

    def close(self, timeout: float = 0.0) -> None:
        """Send no more, and wait up to `timeout` seconds for what is on its way."""
        self._outgoing.finish()
        self._writer.join(timeout)

    def _read(self, commands: Connection, events: "Events") -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    events.put((self, decode_command(commands.recv_bytes(MAX_COMMAND_BYTES))))
        except msgspec.DecodeError:
            self.send(encode_message(Failure(OTHER_RELEASE)))
        events.put((self, "gone"))

    def _write(self, replies: Connection, events: "Events") -> None:
        with suppress(OSError):
            while message := self._outgoing.get(None):
                replies.send_bytes(message)
                self.is_busy = False
                events.put((self, "ready"))


Events = queue.SimpleQueue[tuple[ConnectedConsole, Command | Literal["ready", "gone"]]]


class Consoles:
    """Passes the commands of any number of consoles to a runner, and gives each its frames."""

    def __init__(self, runner: Runner) -> None:
        self.connected: list[ConnectedConsole] = []
        self._runner = runner
        self._events: Events = queue.SimpleQueue()
        self._sockets: dict[ConnectedConsole, socket.socket] = {}
        runner.before_closing.callback(self._hang_up)

    def add(self, viewer: Viewer, commands: Connection, replies: Connection) -> ConnectedConsole:
        """Take on a console, which is one of `connected` until its commands end."""
        self.connected.append(console := ConnectedConsole(viewer, commands, replies, self._events))
        if viewer not in self._runner.viewers:
            self._runner.viewers.append(viewer)
        console.has_joined = not self._runner.monitor
        return console

    def take_commands(self, timeout: float) -> None:
        """Apply the commands that have come, waiting up to `timeout` seconds for the first."""
        self._accept()
        with suppress(queue.Empty):
            while True:
                console, event = self._events.get(timeout=timeout)
                if event == "gone":
                    console.close()
                    self.connected.remove(console)
                    if opened := self._sockets.pop(console, None):
                        opened.close()
                    self._runner.viewers.remove(console.viewer)
                elif not isinstance(event, str):
                    console.has_joined = True
                    with self._isolating(console):
                        self._runner.handle(event, console.viewer)
                timeout = 0

    def send_frames(self) -> None:
        """Give a frame to each console that is due one, and has taken its last."""
        for console in self.connected:
            if console.has_joined and console.viewer.is_due and not console.is_busy:
                with self._isolating(console):
                    console.send(encode_message(self._runner.frame_for(console.viewer)))

    @contextmanager
    def _isolating(self, console: ConnectedConsole) -> Iterator[None]:
        """Let a failure in what an attached console asked for end that console, and not the service."""
        try:
            yield
        except Exception as error:
            if console.viewer is self._runner.viewer:
                raise
            message = f"the service could not answer a console: {type(error).__name__}: {error}"
            self._runner.viewer.tell(notes=[message])
            console.send(encode_message(Failure(message)))
            console.close()
            console.has_joined = False

    def _accept(self) -> None:
        """Take on the consoles that are waiting at a store's socket."""
        with suppress(OSError):  # Nobody is waiting, or no descriptor is free.
            while self._runner.monitor:
                accepted, _ = self._runner.monitor.listener.accept()
                accepted.setblocking(True)
                connection = Connection(os.dup(accepted.fileno()))
                self._sockets[self.add(Viewer(), connection, connection)] = accepted

    def _hang_up(self) -> None:
        """Let attached consoles see at once that the service has stopped, since closing a store is slow."""
        if self._runner.monitor:
            self._runner.monitor.listener.close()
        for opened in self._sockets.values():
            with opened, suppress(OSError):
                opened.shutdown(socket.SHUT_RDWR)
