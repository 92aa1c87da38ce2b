"""Numbers and times, as short as they can be read. Times are UTC, like the snapshots'."""

import math
from datetime import UTC, datetime

from trendtop.core.model.settings import SECONDS_IN


def short(number: float) -> str:
    """At most five cells: 9,999, 12.3k, 456k, 7.8M."""
    if number < 9_999.5:
        return f"{number:,.0f}"
    unit, letter = (1e3, "k") if number < 999_500 else (1e6, "M")
    return f"{number / unit:.3g}{letter}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def times(ratio: float) -> str:
    if ratio >= 999.5:
        return "999×"
    return f"{ratio:.1f}×" if ratio < 9.95 else f"{ratio:.0f}×"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def length(seconds: float) -> str:
    """A rounded length of time: 45s, 12m, 3.5h."""
    unit = next((unit for unit in "dhm" if seconds >= SECONDS_IN[unit] * 1.5), "s")
    amount = seconds / SECONDS_IN[unit]
    return f"{round(amount, 1 if amount < 10 and unit != 's' else None):g}{unit}"


def speed(factor: float) -> str:
    return "max" if math.isinf(factor) else f"{factor:,.0f}×" if factor >= 10 else f"{factor:.2g}×"


def stamp(time: float, form: str = "%H:%M:%S") -> str:
    return datetime.fromtimestamp(time, UTC).strftime(form)


def stamp_within(time: float, span: float) -> str:
    """With as much of the date as tells apart the times in a span of that many seconds."""
    if span > 180 * SECONDS_IN["d"]:
        return stamp(time, "%Y-%m-%d")
    return stamp(time, "%b %d %H:%M" if span > SECONDS_IN["d"] else "%H:%M:%S")
