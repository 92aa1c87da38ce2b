"""Reads the values of `--from`, `--to` and `--since`, which may depend on when the input ends."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, time, timedelta
from typing import TypeAlias

from trendtop.core.common.errors import SettingsError
from trendtop.core.model.settings import Settings, parse_duration
from trendtop.core.wording.zones import shown_zone, zoned

Relative: TypeAlias = timedelta | time
"""A span back from the end of the input, or the last time before that end at which the clock read so."""

_FORMS = "2014-10-22, 2014-10-22T14:30, 14:30, Unix seconds, or a span back from the end such as 8h"
_EPOCH = datetime.fromtimestamp(0, UTC)


def parse_moment(text: str) -> datetime | Relative:
    """Read an ISO 8601 time, Unix seconds of nine digits or more, a time of day, or a span.

    A time with no zone of its own is in the zone in which times are shown. Raises `ValueError`.
    """
    text = text.strip()
    if re.fullmatch(r"-?[\d.]+ ?[a-zA-Z]", text):
        return parse_duration(text.removeprefix("-"))
    try:
        if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", text):
            return time.fromisoformat("0" * (text[1] == ":") + text)
        if text[:9].isdecimal() and len(text) > 8:
            return datetime.fromtimestamp(float(text), UTC)
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=shown_zone()).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time; write {_FORMS}") from None


def with_moments(settings: Settings, relative: Mapping[str, Relative], paths: Sequence[str]) -> Settings:
    """Return the settings with their `start`, their `end` or both worked out from the end of the input."""
    from trendtop.core.runs.input_span import end_of, has_pipe
    from trendtop.tui.cli.progress import progress_bar

    if not paths or has_pipe(paths):
        raise SettingsError(
            "a pipe or a running stream has no end to count back from; give a date, as in 2014-10-22T14:30"
        )
    with progress_bar() as on_progress:
        end = end_of(paths, settings, on_progress)
    if end is None:
        return settings  # Reading it will say that it has no posts.
    moments = {"start": settings.start, "end": settings.end}
    # So that 22:00 to 06:00 is one night, a time of day for the start is the last one before the end.
    for name in sorted(relative):
        last = moments["end"] if name == "start" and isinstance(relative[name], time) else None
        moments[name] = _before(last or datetime.fromtimestamp(end, UTC), relative[name])
    return settings.changed(**moments)


def _before(end: datetime, moment: Relative) -> datetime:
    if isinstance(moment, timedelta):
        return end - min(moment, end - _EPOCH)
    local = datetime.combine(zoned(end).date(), moment, shown_zone())
    return (local if local <= end else local - timedelta(days=1)).astimezone(UTC)
