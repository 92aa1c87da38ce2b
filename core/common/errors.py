"""Failures that a user can act on. The message is one line: the cause, then the cure."""

from trendtop.core.common.text import clean


class TrendtopError(Exception):
    """The job cannot be done with this input, service or machine."""


class SettingsError(TrendtopError, ValueError):
    """The call itself is wrong: an option, a variable or the config file."""


class Unreadable(TrendtopError):
    """A path is missing or closed to us."""


def unreadable(name: str, error: Exception) -> Unreadable:
    reason = getattr(error, "strerror", None) or str(error)
    return Unreadable(
        f"cannot read {clean(name)}: {reason[0].lower()}{reason[1:]}; check the path and the file"
    )


def no_room(job: str, error: OSError) -> TrendtopError:
    return TrendtopError(
        f"cannot {job} in the temporary folder: {error.strerror}; set TMPDIR to one with room"
    )
