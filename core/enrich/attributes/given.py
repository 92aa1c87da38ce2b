"""Turns the attribute values that the input states into paths. Numbers become nested bands."""

from bisect import bisect_right
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile

from trendtop.core.model.attributes import AGE_BAND_STARTS, AGE_BANDS, MAX_AGE
from trendtop.core.model.events import GivenValue, ValuePath


def given_path(attribute: str, value: GivenValue) -> ValuePath:
    """Return the path for a name, a truth value, a number or a list of levels. An `age` is in years."""
    if isinstance(value, str):
        return (value,) if value else ()
    if isinstance(value, bool):
        return (str(value).lower(),)
    if isinstance(value, int | float):
        return age_band(value) if attribute == "age" else number_bands(value)
    return tuple(takewhile(bool, value))


def age_band(years: float) -> ValuePath:
    """Return the band that holds an age in years; empty if the age is impossible."""
    return (AGE_BANDS[bisect_right(AGE_BAND_STARTS, years)],) if 0 < years <= MAX_AGE else ()


@lru_cache(4096)
def number_bands(number: float) -> ValuePath:
    """Return the ever narrower bands that hold a number; none if it is extreme or not finite.

    370 is in "100 to 1,000", "200 to 500", "300 to 400" and "370 to 380".
    The bands depend on the number alone, so that a result does not depend on what came before.
    A band holds the end nearer to zero, and not the other.
    """
    if number == 0:
        return ("0",)
    if not 1e-12 <= abs(number) < 1e18:
        return ()
    size = Decimal(repr(abs(number)))
    unit = Decimal(10) ** size.adjusted()
    digit, tenths = int(size / unit), Decimal(int(size / unit * 10)) / 10
    step = (1, 2) if digit < 2 else (2, 5) if digit < 5 else (5, 10)
    bands: list[tuple[Decimal | int, ...]] = [
        (1, 10),
        step,
        (digit, digit + 1),
        (tenths, tenths + Decimal("0.1")),
    ]
    sign = Decimal(-1 if number < 0 else 1)
    names = [" to ".join(map(_format, sorted(sign * end * unit for end in band))) for band in bands]
    if size < 100 and size == int(size):
        # Ratings, counts and sizes: the narrowest band holds one whole number, which names it better.
        names[-1] = _format(sign * size)
    return tuple(dict.fromkeys(names))


def _format(number: Decimal) -> str:
    return f"{number.normalize():,f}"
