"""Failures that a user can act on. The message is one line: the cause, then what to do."""

from trendtop.core.common.text import clean


class TrendtopError(Exception):
    """Raised when the job cannot be done with this input, service or machine."""


class SettingsError(TrendtopError, ValueError):
    """Raised when the call itself is wrong: an option, a variable or the config file."""


class Unreadable(TrendtopError):
    """Raised when a path is missing, or may not be read."""


def unreadable(name: str, error: Exception) -> Unreadable:
    """Make the error for a path that could not be opened or read."""
    reason = getattr(error, "strerror", None) or str(error)
    return Unreadable(
        f"cannot read {clean(name)}: {reason[0].lower()}{reason[1:]}; check the path and the file"
    )


def no_room(job: str, error: OSError) -> TrendtopError:
    """Make the error for a job that the temporary folder had no room for."""
    return TrendtopError(
        f"cannot {job} in the temporary folder: {error.strerror}; set TMPDIR to one with room"
    )
