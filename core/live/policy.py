"""When to connect again: one policy, with each service's own figures."""

import random
from dataclasses import dataclass
from typing import Literal, TypeAlias

FailureKind: TypeAlias = Literal["network", "server", "limit"]

JITTER = 0.25
"""Delays are up to this much longer, and never shorter, than a service asks."""
MAX_ASKED_WAIT_SECONDS = 3600.0


class Interrupted(Exception):
    """Raised when a connection has failed or ended, and another may do better."""

    def __init__(self, kind: FailureKind, reason: str, wait: float = 0.0) -> None:
        super().__init__(reason)
        self.kind = kind
        self.wait = wait
        """Seconds that the service asked us to stay away."""


@dataclass(frozen=True)
class Backoff:
    """A wait that starts at `first` seconds, and grows with each failure up to `longest`."""

    first: float
    longest: float
    doubles: bool = True
    """Otherwise it grows by `first` each time."""

    def delay(self, failures: int) -> float:
        """Return the seconds to wait after so many failures in a row."""
        return min(self.first * (2 ** min(failures - 1, 30) if self.doubles else failures), self.longest)


@dataclass(frozen=True)
class RetryPolicy:
    """How long one service wants a client to wait after each kind of failure."""

    network: Backoff
    server: Backoff
    limit: Backoff
    burst: int
    spacing: float
    """After `burst` attempts in quick succession, the seconds between attempts."""
    stall: float
    """Seconds of silence after which a connection is given up."""
    retention: float = 0.0
    """Seconds that the service can go back; a longer outage leaves a gap."""


# X allows 50 connections in 15 minutes, which is 20 and then one in 31 s; it sends something every 20 s.
X_POLICY = RetryPolicy(Backoff(0.25, 16, doubles=False), Backoff(5, 320), Backoff(60, 960), 20, 31, stall=22)
# Jetstream publishes no limit. The whole network is never quiet, so pings do not count against a stall.
BLUESKY_POLICY = RetryPolicy(
    Backoff(0.1, 30), Backoff(0.5, 60), Backoff(2, 300), 300, 1, 15, retention=36 * 3600
)
# Mastodon allows 300 calls in 5 minutes, and sends a heartbeat at least every 30 s.
MASTODON_POLICY = RetryPolicy(Backoff(0.25, 30), Backoff(1, 120), Backoff(15, 300), 40, 3, stall=40)


class Retries:
    """Counts a client's failures, and turns them into waits by a `RetryPolicy`."""

    def __init__(self, policy: RetryPolicy, chance: random.Random | None = None) -> None:
        self._policy = policy
        self._chance = chance or random.Random()
        self._failures: dict[FailureKind, int] = {}
        self._due = -float("inf")
        """When the next attempt would be, had all so far been `spacing` apart."""

    def succeeded(self) -> None:
        """Forget the failures so far."""
        self._failures.clear()

    def delay(self, cause: Interrupted, now: float) -> float:
        """Count a failure at the monotonic time `now`, and return the seconds until the next attempt."""
        policy = self._policy
        failures = self._failures[cause.kind] = self._failures.get(cause.kind, 0) + 1
        backoff: Backoff = getattr(policy, cause.kind)
        delay = backoff.delay(failures) * (1 + JITTER * self._chance.random())
        self._due = max(self._due, now) + policy.spacing
        allowed = self._due - (policy.burst - 1) * policy.spacing
        return max(delay, min(cause.wait, MAX_ASKED_WAIT_SECONDS), allowed - now)
