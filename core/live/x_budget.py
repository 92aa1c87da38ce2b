"""Counts the most that X can bill for a stream, and says when to stop.

X bills each post, user and place in a response, included ones too. It does not promise to bill a resource
only once a day, so every copy is counted. Amounts are multiples of a post's price.
"""

from collections import deque
from collections.abc import Mapping, Sized
from math import ceil, inf
from pathlib import Path

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.files import atomic_write
from trendtop.core.live.services import DOLLARS_A_POST

USER_PRICE = 2
MAX_LINE_PRICE = 4 * (1 + USER_PRICE) + 1
"""A post and the three that it can repost, quote and answer, each with its author, and a place."""
USUAL_LINE_PRICE = 6
"""A little over the average of the dearest real capture."""
COUNT_PRICE = 1
"""Of asking how many posts a rule has had."""
TOP_RATE = 250
"""The most posts that X sends in a second."""
IN_FLIGHT_SECONDS = 2.0
"""For how long X may go on sending, and billing, after the last post that is read."""
MIN_MEASURED_SECONDS = 1.0
"""A younger stream's pace is taken over this long, or its first posts would seem infinitely fast."""
SAVE_SECONDS = 1.0


def price_of(includes: Mapping[str, Sized]) -> int:
    """Return the price of a post together with the resources in its `includes`."""
    return 1 + sum(len(each) * (USER_PRICE if kind == "users" else 1) for kind, each in includes.items())


def least_budget(rate: float) -> int:
    """Return what a stream of so many posts a second can cost before its pace is known and it is stopped."""
    return ceil(rate * (MIN_MEASURED_SECONDS + IN_FLIGHT_SECONDS) * USUAL_LINE_PRICE)


class Spending:
    """Adds up the prices of a stream's lines, against a budget or None.

    With a `ledger`, it starts from the amount in that file, so that one budget covers every run.
    """

    def __init__(self, budget: int | None, ledger: Path | None = None) -> None:
        self.budget, self._ledger = budget, ledger
        self.earlier = self._saved = _read(ledger) if ledger else 0
        """What earlier runs may have cost."""
        self._besides = self._spent = self._lines = self._spent_lately = 0
        self._dearest = MAX_LINE_PRICE
        self._began, self._measured = inf, MIN_MEASURED_SECONDS
        self._lately: deque[tuple[float, int]] = deque()

    def add(self, price: int, now: float) -> None:
        """Count a line that came at the monotonic time `now`."""
        self._spent, self._lines = self._spent + price, self._lines + 1
        self._dearest = max(self._dearest, price)
        self._began = min(self._began, now)
        self._lately.append((now, price))
        self._spent_lately += price
        self.advance(now)

    def add_count(self) -> None:
        """Count a question about a rule's pace."""
        self._besides += COUNT_PRICE

    def advance(self, now: float) -> None:
        """Let time pass, so that the pace falls in a silence."""
        self._measured = min(max(now - self._began, MIN_MEASURED_SECONDS), IN_FLIGHT_SECONDS)
        while self._lately and self._lately[0][0] < now - IN_FLIGHT_SECONDS:
            self._spent_lately -= self._lately.popleft()[1]

    def save(self, *, ahead: float = 0.0, at_least: int = 0) -> None:
        """Write to the ledger the most that has been billed, if the stream goes on `ahead` seconds more.

        What is not yet read counts as `at_least` so much. Raises `TrendtopError`, so that nothing is spent
        uncounted.
        """
        amount = self._total + max(ceil(self._pace * (IN_FLIGHT_SECONDS + ahead)), at_least)
        if self._ledger and amount != self._saved:
            try:
                with atomic_write(self._ledger, mode=0o600) as file:
                    file.write(b"%d\n" % amount)
            except OSError as error:
                raise TrendtopError(
                    f"cannot count the spending in {self._ledger}: {error.strerror}"
                ) from None
            self._saved = amount

    @property
    def left(self) -> float:
        """How much of the budget has not been spent."""
        return inf if self.budget is None else max(self.budget - self._total, 0)

    @property
    def dollars(self) -> float:
        """The most that has been spent so far, by earlier runs too."""
        return self._total * DOLLARS_A_POST

    @property
    def expected_posts(self) -> int | None:
        """How many posts this run's part of the budget buys at the average price so far."""
        if self.budget is None:
            return None
        own = max(self.budget - self.earlier, 0)
        return own * self._lines // self._spent if self._spent else own // (1 + USER_PRICE)

    @property
    def is_exhausted(self) -> bool:
        """Whether one more line, with those already on their way, could pass the budget."""
        return self._dearest + self._pace * IN_FLIGHT_SECONDS > self.left

    @property
    def _total(self) -> int:
        return self.earlier + self._besides + self._spent

    @property
    def _pace(self) -> float:
        return self._spent_lately / self._measured


def _read(ledger: Path) -> int:
    try:
        return abs(int(ledger.read_bytes()))
    except FileNotFoundError:
        return 0
    except (OSError, ValueError):
        raise TrendtopError(
            f"{ledger} should say what has been spent on X, and cannot be read; delete it to count from 0"
        ) from None
