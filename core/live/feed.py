"""The analysis's end of a live stream."""

import multiprocessing
import signal
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from trendtop.core.common.errors import TrendtopError
from trendtop.core.enrich.references import Resolver
from trendtop.core.formats import decode_lines
from trendtop.core.formats.layout import Decoded
from trendtop.core.live.outbox import QUEUE_BYTES, Delivery, Wanted
from trendtop.core.live.recorder import RecordingPlan
from trendtop.core.live.services import Bluesky, Service
from trendtop.core.model.events import UNKNOWN_COUNT, Event, Post
from trendtop.core.model.messages import Health
from trendtop.core.model.settings import Settings

SAMPLE_ONE_IN = 2
_MOST_BYTES_A_POLL = 2 << 20
_LAG_OVER = 3.0
_EXIT_WITHIN = 10.0


@dataclass(frozen=True)
class LiveSource:
    service: Service
    recording: RecordingPlan | None = None
    queue_bytes: int = QUEUE_BYTES

    @property
    def name(self) -> str:
        return self.service.name

    def open(self, settings: Settings) -> "Feed":
        """Start receiving. What is received does not depend on the analysis's settings."""
        return Feed(self)


class Feed:
    """To lose nothing at the end, `stop`, then `poll` until `finished`, then `close`."""

    def __init__(self, source: LiveSource) -> None:
        self.finished = False
        self._health = Health()
        self._lags: deque[tuple[float, float]] = deque(maxlen=100)
        """The time and the lag of the latest polls."""
        self._error = ""
        self._resolver = Resolver()
        self.looks_up = isinstance(source.service, Bluesky) and source.service.lookups is not None
        context = multiprocessing.get_context("spawn")
        requests, self._requests = context.Pipe(duplex=False)
        self._deliveries, deliveries = context.Pipe(duplex=False)
        self._process = context.Process(target=_receive, args=(source, requests, deliveries), daemon=True)
        self._process.start()
        # With only the child holding these ends, each process sees the other's death as the end of a pipe.
        requests.close()
        deliveries.close()

    def poll(self, timeout: float) -> Decoded:
        """What has come, resolved, waiting up to `timeout` seconds. A failure is raised after all data."""
        lines, arrived = b"", 0.0
        while len(lines) < _MOST_BYTES_A_POLL and (delivery := self._next(timeout)):
            lines += delivery.lines
            arrived = arrived or delivery.arrived
            timeout = 0
        if not lines:
            if self._error:
                self.finished = True
                raise TrendtopError(self._error)
            return Decoded()
        decoded = decode_lines(lines)
        decoded.events = self._resolver.resolve(decoded.events)
        if self.looks_up:
            self._ask(_wanted_for(decoded.events))
        now = time.monotonic()
        self._lags.append((now, now - arrived))
        return decoded

    def health(self) -> Health:
        """Lag is the worst of the last moments, since it peaks just after each refresh."""
        since = time.monotonic() - _LAG_OVER
        return replace(self._health, lag=max((lag for at, lag in self._lags if at > since), default=0.0))

    def show_accounts(self, ids: Sequence[str]) -> None:
        """These are on screen, so their handles are needed, and whether they asked not to be shown."""
        if self.looks_up and ids:
            self._ask(Wanted(shown=list(ids)))

    def stop(self) -> None:
        """Stop receiving. All that was recorded still comes through `poll`."""
        self._requests.close()

    def close(self) -> None:
        self.stop()
        self._deliveries.close()
        self._process.join(_EXIT_WITHIN)
        self._process.kill()
        self._process.join()
        self.finished = True

    def _next(self, timeout: float) -> Delivery | None:
        if self.finished or self._error or not self._deliveries.poll(timeout):
            return None
        try:
            delivery: Delivery = self._deliveries.recv()
        except (EOFError, OSError):
            error = "the process that receives the stream was killed; start trendtop again"
            delivery = Delivery(replace(self._health, state="stopped", message=error), last=True, error=error)
        self._health, self._error = delivery.health, delivery.error
        self.finished = delivery.last and not delivery.error
        return delivery

    def _ask(self, wanted: Wanted) -> None:
        with suppress(OSError):  # it has stopped
            self._requests.send(wanted)


def is_sampled(did: str) -> bool:
    """Whether an author is among those whose profiles stand for all, whatever they post about."""
    return xxh3_64_intdigest(did.encode(), seed=1) % SAMPLE_ONE_IN == 0


def _wanted_for(events: Sequence[Event]) -> Wanted:
    posts = [event for event in events if isinstance(event, Post)]
    strangers = {post.author.id: None for post in posts if post.author.followers == UNKNOWN_COUNT}
    subjects = [subject for post in posts if (subject := post.repost_of or post.quote_of)]
    # A subject that the resolver could not fill in is a bare reference, without even a list of mentions.
    return Wanted(
        sampled=list(filter(is_sampled, strangers)),
        subjects=[subject.id for subject in subjects if subject.mentions is None],
    )


def _receive(source: LiveSource, requests: Connection, deliveries: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent sets the order
    from trendtop.core.live.receiver import receive

    receive(source, requests, deliveries)
