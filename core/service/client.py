"""A console's end of its connection to a service, be that its own or a store's. It loads no NumPy."""

from contextlib import suppress
from multiprocessing.connection import Connection

import msgspec

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import Command, Frame, carry_news
from trendtop.core.service.wire import OTHER_RELEASE, Failure, Opening, decode_reply, encode_message


class ServiceGone(TrendtopError):
    """Raised when the connection to a service has ended without a word."""


class ServiceClient:
    """Sends commands through one connection, and reads frames from another, which may be the same."""

    def __init__(self, commands: Connection, replies: Connection) -> None:
        self._commands, self._replies = commands, replies
        self.error = ""
        """Why the source stopped, if it failed after giving some posts."""

    def send(self, command: Command) -> None:
        """Send a command, which a frame will answer. If the service has gone, `receive` says so."""
        with suppress(OSError):
            self._commands.send_bytes(encode_message(command))

    def receive(self, timeout: float) -> Frame | None:
        """Wait for the newest frame, which carries the notes, alerts and removals of those that it skips."""
        newest = None
        while self._replies.poll(0 if newest else timeout):
            if isinstance(frame := self._next(), Frame):
                if newest:
                    carry_news(newest, frame)
                newest, self.error = frame, frame.status.error
                if frame.complete:
                    break  # These are the history, so none is skipped.
        return newest

    def _next(self) -> Frame | Opening:
        try:
            reply: Frame | Opening | Failure = decode_reply(self._replies.recv_bytes())
        except (EOFError, OSError):
            raise ServiceGone(
                "the analysis process stopped unexpectedly; if memory ran out, try a smaller --window"
            ) from None
        except msgspec.DecodeError:
            raise TrendtopError(OTHER_RELEASE) from None
        if isinstance(reply, Failure):
            raise reply.error
        return reply
