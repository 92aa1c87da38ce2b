"""Formats numbers and times briefly, for people to read. Times are in the zone of `zones.py`."""

import math
from datetime import datetime

from trendtop.core.common.statistics import wilson
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.wording.zones import zone_label, zoned

NEW_RISE = 99.0
"""The greatest rise that a topic is given. It means that the topic has next to no past."""


def short(number: float) -> str:
    """Format a count in at most five characters: 9,999, 12.3k, 456k, 7.8M."""
    if number < 9_999.5:
        return f"{number:,.0f}"
    unit, letter = (1e3, "k") if number < 999_500 else (1e6, "M")
    return f"{number / unit:.3g}{letter}"


def percent(share: float) -> str:
    """Format a share from 0 to 1 as a whole percentage. Only zero itself reads "0%"."""
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def percent_with_interval(share: float, known: int) -> str:
    """Format a share of `known` people with its 95% interval, rounded outwards: "68% (59–77%)"."""
    low, high = wilson(share, known)
    return f"{percent(share)} ({math.floor(low * 100)}–{math.ceil(high * 100)}%)"


def risen(ratio: float, after: str = "") -> str:
    """Format a topic's rise, as "↑2.5×" and then `after`; or as "new" if it has `NEW_RISE`."""
    return "new" if ratio == NEW_RISE else f"↑{times(ratio)}{after}"


def times(ratio: float) -> str:
    """Format a ratio to two figures or one, in at most four characters: 2.5×, 40×, 350×, 2k×, 40k×."""
    if ratio < 995:
        return f"{ratio:.1f}×" if ratio < 9.95 else f"{float(f'{ratio:.2g}'):.0f}×"
    return f"{ratio / 1000:.0f}k×" if ratio < 99_500 else "huge"


def counted(number: int, one: str, many: str = "") -> str:
    """Join a number to its noun: "1 post", "2,000 posts". `many` gives an irregular plural."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def people(number: int) -> str:
    """Format a number of authors: "1 person", "2,000 people"."""
    return counted(number, "person", "people")


def length(seconds: float) -> str:
    """Format a length of time, rounded: 45s, 12m, 3.5h."""
    unit = next((unit for unit in "dhm" if seconds >= SECONDS_IN[unit] * 1.5), "s")
    amount = seconds / SECONDS_IN[unit]
    return f"{round(amount, 1 if amount < 10 and unit != 's' else None):g}{unit}"


def speed(factor: float) -> str:
    """Format a replay's speed: 0.5×, 1,200×, or "max" for infinity."""
    return "max" if math.isinf(factor) else f"{factor:,.0f}×" if factor >= 10 else f"{factor:.2g}×"


def stamp(time: float, form: str = "%H:%M:%S") -> str:
    """Format a Unix time by the `strftime` pattern `form`."""
    return zoned(time).strftime(form)


def stamp_within(time: float, span: float) -> str:
    """Format a Unix time with as much of its date as tells apart the times within `span` seconds."""
    if span > 180 * SECONDS_IN["d"]:
        return stamp(time, "%Y-%m-%d")
    return stamp(time, "%b %d %H:%M" if span > SECONDS_IN["d"] else "%H:%M:%S")


def minute(time: datetime, after: datetime | None = None) -> str:
    """Format a time to the minute. Its date is left out if it is that of `after`, a time already shown."""
    time = zoned(time)
    return f"{time:%H:%M}" if after and zoned(after).date() == time.date() else f"{time:%Y-%m-%d %H:%M}"


def period(start: datetime | None, end: datetime | None) -> str:
    """Format two times as "2014-10-22 09:00 to 14:30 UTC", or as "no time" if one is missing.

    Times that are different but under two minutes apart get their seconds too.
    """
    if not (start and end):
        return "no time"
    seconds = ":%S" if 0 < (end - start).total_seconds() < 120 else ""
    first, last = minute(start) + start.strftime(seconds), minute(end, start) + end.strftime(seconds)
    zone, last_zone = zone_label(start), zone_label(end)
    return f"{first}{f' {zone}' * (zone != last_zone)} to {last} {last_zone}"
