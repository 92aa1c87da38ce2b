"""Failures that a user can act on. The message is one line: the cause, then the cure."""


class TrendtopError(Exception):
    """The job cannot be done with this input, service or machine."""


class SettingsError(TrendtopError, ValueError):
    """The call itself is wrong: an option, a variable or the config file."""
