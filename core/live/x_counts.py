"""Asks X how busy some rules have lately been, so that a stream's pace is known before it is paid for."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from msgspec import Struct

from trendtop.core.live.web import Refused
from trendtop.core.live.x_budget import TOP_RATE, Spending

COUNTED = timedelta(minutes=5)
"""A rule's pace is taken to be that of its busiest minute in this time."""


class _Count(Struct):
    tweet_count: int = 0
    post_count: int = 0


class _Counts(Struct):
    data: list[_Count]


async def counted_rate(request: Callable[..., Any], rules: Sequence[str], spending: Spending) -> float | None:
    """Return how many posts a second the rules bring, or None if X does not tell or asking costs too much.

    `request` is a session's. Each question is added to `spending`.
    """
    since, rate = (datetime.now(UTC) - COUNTED).strftime("%Y-%m-%dT%H:%M:%SZ"), 0.0
    if not 0 < len(rules) <= spending.left:
        return None
    for rule in rules:
        query = {"query": rule, "granularity": "minute", "start_time": since}
        try:
            async with request("GET", "/2/tweets/counts/recent", params=query) as response:
                spending.add_count()
                spending.save()
                minutes = msgspec.json.decode(await response.read(), type=_Counts).data
        except (Refused, ValueError):  # A search has not all of a stream's operators.
            return None
        rate += max((each.tweet_count or each.post_count for each in minutes), default=0) / 60
    return min(rate, TOP_RATE)
