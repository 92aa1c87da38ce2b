"""What a console and a service say to each other: one MessagePack struct a message. It loads no NumPy."""

from typing import TypeAlias

import msgspec
from msgspec import Struct

from trendtop.core.common.callbacks import Stage
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.model.messages import Command, Frame

MAX_COMMAND_BYTES = 16 << 20
OTHER_RELEASE = "the service runs another release of trendtop; restart it"


class Opening(Struct, tag=True):
    """Says how far the source has been unpacked and sorted. Without a stage, it is open."""

    stage: Stage | None = None
    fraction: float | None = None


class Failure(Struct, tag=True):
    """Says why the service cannot go on."""

    message: str
    is_of_settings: bool = False

    @property
    def error(self) -> TrendtopError:
        """The exception to raise for it."""
        return (SettingsError if self.is_of_settings else TrendtopError)(self.message)


Reply: TypeAlias = Frame | Opening | Failure

encode_message = msgspec.msgpack.encode
decode_command = msgspec.msgpack.Decoder(Command).decode
decode_reply = msgspec.msgpack.Decoder(Reply).decode


def failure_of(error: TrendtopError | OSError) -> Failure:
    """Make the message that tells of an error."""
    if isinstance(error, OSError) and error.filename:
        return Failure(f"{error.filename}: {error.strerror}")
    return Failure(str(error), isinstance(error, SettingsError))
