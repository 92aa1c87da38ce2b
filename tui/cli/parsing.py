"""Reads option values as people type them. Each parser raises `ValueError` with a message for the user."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click


class Parsed(click.ParamType[Any]):
    """Makes an option's type from a parser. `name` stands for the value in `--help`."""

    envvar_list_splitter = ","

    def __init__(self, name: str, parse: Callable[[str], Any] = str.strip) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """Parse text, and pass on a default that is already a value."""
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


def parse_pair(text: str) -> tuple[str, str]:
    """Read "NAME=VALUE"."""
    left, equals, right = text.partition("=")
    if not (equals and left.strip() and right.strip()):
        raise ValueError(f"{text!r} is not NAME=VALUE")
    return left.strip(), right.strip()


def parse_weight(text: str) -> tuple[str, float]:
    """Read "FEATURE=NUMBER"."""
    feature, weight = parse_pair(text)
    return feature, float(weight)


def parse_speed(text: str) -> float:
    """Read a speed above 0, such as "60" or "2.5x"; "max" is infinity."""
    with suppress(ValueError):
        if (speed := math.inf if text.lower() == "max" else float(text.lower().removesuffix("x"))) > 0:
            return speed
    raise ValueError(f"{text!r} is not a speed; give a number above 0, or max")
