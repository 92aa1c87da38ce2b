"""Counts the most that X can bill for a stream, and says when to stop.

X bills each post, user and place in a response, included ones too. It does not promise to bill a resource
only once a day, so every copy is counted. Amounts are multiples of a post's price.
"""

from collections import deque
from collections.abc import Mapping, Sized
from math import inf

from trendtop.core.live.services import DOLLARS_A_POST

USER_PRICE = 2
MAX_LINE_PRICE = 4 * (1 + USER_PRICE) + 1
"""A post and the three that it can repost, quote and answer, each with its author, and a place."""
IN_FLIGHT_SECONDS = 2.0
"""For how long X may go on sending, and billing, after the last post that is read."""
MIN_MEASURED_SECONDS = 1.0
"""A younger stream's pace is taken over this long, or its first posts would seem infinitely fast."""


def price_of(includes: Mapping[str, Sized]) -> int:
    """Return the price of a post together with the resources in its `includes`."""
    return 1 + sum(len(each) * (USER_PRICE if kind == "users" else 1) for kind, each in includes.items())


class Spending:
    """Adds up the prices of a stream's lines, against a budget or None."""

    def __init__(self, budget: int | None) -> None:
        self.budget = budget
        self._spent = self._lines = self._spent_lately = 0
        self._dearest = MAX_LINE_PRICE
        self._began, self._measured = inf, MIN_MEASURED_SECONDS
        self._lately: deque[tuple[float, int]] = deque()

    def add(self, price: int, now: float) -> None:
        """Count a line that came at the monotonic time `now`."""
        self._spent, self._lines = self._spent + price, self._lines + 1
        self._dearest = max(self._dearest, price)
        self._began = min(self._began, now)
        self._measured = min(max(now - self._began, MIN_MEASURED_SECONDS), IN_FLIGHT_SECONDS)
        self._lately.append((now, price))
        self._spent_lately += price
        while self._lately[0][0] < now - IN_FLIGHT_SECONDS:
            self._spent_lately -= self._lately.popleft()[1]

    @property
    def dollars(self) -> float:
        """The most that the lines so far have cost."""
        return self._spent * DOLLARS_A_POST

    @property
    def expected_posts(self) -> int | None:
        """How many posts the whole budget buys at the average price so far."""
        if self.budget is None:
            return None
        return self.budget * self._lines // self._spent if self._spent else self.budget // (1 + USER_PRICE)

    @property
    def is_exhausted(self) -> bool:
        """Whether one more line, with those already on their way, could pass the budget."""
        if self.budget is None:
            return False
        in_flight = self._spent_lately * IN_FLIGHT_SECONDS / self._measured
        return self._spent + self._dearest + in_flight > self.budget
