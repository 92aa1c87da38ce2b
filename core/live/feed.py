"""The analysis's end of a live stream."""

import time
from collections import deque
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.processes import ChildProcess
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.enrich.references.resolver import Resolver
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.live.outbox import KILLED, Delivery, LookupRequest, is_sampled
from trendtop.core.live.services import LiveSource
from trendtop.core.model.batch import Batch
from trendtop.core.model.events import Event, Post
from trendtop.core.model.messages import Health
from trendtop.core.model.settings import Settings

_RECEIVE = "trendtop.core.live.receiver:receive"
"""By name, so that this process loads no network library, and that one no analysis."""
_MAX_POLL_BYTES = 2 << 20
_LAG_SECONDS = 3.0
_CLOSING_SECONDS = 10.0


class Feed:
    """Starts the process that receives a live stream, and turns what it delivers into batches.

    To lose nothing at the end, `stop`, then `poll` until `finished`, then `close`.
    """

    def __init__(self, source: LiveSource, settings: Settings) -> None:
        self.finished = False
        self.is_behind = False
        """Whether the last poll left lines waiting."""
        self.looks_up = source.looks_up
        self._health, self._error = Health(), ""
        self._lags: deque[tuple[float, float]] = deque(maxlen=100)
        """The time and the lag of the latest polls."""
        self.pipeline = Pipeline(settings)
        self._receiver = ChildProcess(_RECEIVE, source, grace=_CLOSING_SECONDS, daemon=True)

    def poll(self, timeout: float) -> Batch | None:
        """Return what has come, waiting up to `timeout` seconds. A failure is raised after all the data."""
        lines, arrived = b"", 0.0
        while len(lines) < _MAX_POLL_BYTES and (delivery := self._next(timeout)):
            lines += delivery.lines
            arrived, timeout = arrived or delivery.arrived, 0
        self.is_behind = len(lines) >= _MAX_POLL_BYTES
        if not lines:
            if self._error:
                self.finished = True
                raise TrendtopError(self._error)
            return None
        decoded = decode_lines(lines)
        batch = self.pipeline.from_decoded(decoded)
        if self.looks_up and self.pipeline.resolver:
            self._receiver.send(lookups_for(decoded.events, self.pipeline.resolver))
        now = time.monotonic()
        self._lags.append((now, now - arrived))
        return batch

    def health(self) -> Health:
        """Return the connection's state, with the worst recent lag, since that peaks after each refresh."""
        since = time.monotonic() - _LAG_SECONDS
        return replace(self._health, lag=max((lag for at, lag in self._lags if at > since), default=0.0))

    def show_accounts(self, ids: Sequence[str]) -> None:
        """Look up accounts that are on screen, for their handles and any wish not to be shown."""
        if self.looks_up and ids:
            self._receiver.send(LookupRequest(shown=list(ids)))

    def stop(self) -> None:
        """Stop receiving. All that was recorded still comes through `poll`."""
        self._receiver.ask_to_stop()

    def close(self) -> None:
        """End the receiving process. Raises `TrendtopError` for a failure that `poll` has not raised."""
        self.stop()
        deadline = time.monotonic() + _CLOSING_SECONDS
        try:
            # Only its last word shows that the recording is whole.
            while self._next(max(deadline - time.monotonic(), 0)):
                pass
        finally:
            self._receiver.close()
        was_finished, self.finished = self.finished, True
        if self._error and not was_finished:
            raise TrendtopError(self._error)

    def _next(self, timeout: float) -> Delivery | None:
        if self.finished or self._error or not self._receiver.replies.poll(timeout):
            return None
        try:
            delivery: Delivery = self._receiver.replies.recv()
        except (EOFError, OSError):
            delivery = Delivery(
                replace(self._health, state="stopped", message=KILLED), last=True, error=KILLED
            )
        self._health, self._error = delivery.health, delivery.error
        self.finished = delivery.last and not delivery.error
        return delivery


def lookups_for(events: Sequence[Event], resolver: Resolver) -> LookupRequest:
    """Name the authors and the originals among some events that are worth looking up."""
    posts = [event for event in events if isinstance(event, Post)]

    def unknown(originals: Iterable[Post | None]) -> list[str]:
        return [original.id for original in originals if original and not resolver.has_post(original.id)]

    sampled = filter(is_sampled, {post.author.id: None for post in posts})
    return LookupRequest(
        sampled=[did for did in sampled if not resolver.has_profile(did)],
        subjects=unknown(post.repost_of for post in posts),
        quoted=unknown(post.quote_of for post in posts),
    )
