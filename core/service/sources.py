"""What a session can run on. These are sent to the analysis process, which opens them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from msgspec import Struct

from trendtop.core.model.messages import Health
from trendtop.core.model.settings import Settings

if TYPE_CHECKING:
    from trendtop.core.formats.layout import Decoded


class Replay(Struct):
    paths: Sequence[str]
    speed: float | None = None
    """None suits the input in the console, and is full speed without one."""
    follow: bool = False


class Demo(Struct):
    speed: float | None = None


class LiveFeed(Protocol):
    looks_up: bool
    """Whether it learns handles, and wishes not to be shown, only by looking accounts up."""

    @property
    def finished(self) -> bool: ...

    def poll(self, timeout: float) -> "Decoded": ...

    def health(self) -> Health: ...

    def show_accounts(self, ids: Sequence[str]) -> None:
        """These are on show, so their profiles are worth looking up."""

    def stop(self) -> None:
        """Stop receiving; `poll` gives what has arrived, until `finished`."""

    def close(self) -> None: ...


class Live(Protocol):
    @property
    def name(self) -> str: ...

    def open(self, settings: Settings) -> LiveFeed: ...


Source: TypeAlias = Replay | Demo | Live
