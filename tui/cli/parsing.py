"""Option values as people type them."""

import math
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import click


class Parsed(click.ParamType[Any]):
    """An option read by one of the project's own parsers."""

    envvar_list_splitter = ","

    def __init__(self, name: str, parse: Callable[[str], Any] = str.strip) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(f"{error}.", param, ctx)


def parse_pair(text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not (equals and left.strip() and right.strip()):
        raise ValueError(f"{text!r} is not NAME=VALUE")
    return left.strip(), right.strip()


def parse_weight(text: str) -> tuple[str, float]:
    feature, weight = parse_pair(text)
    return feature, float(weight)


def parse_moment(text: str) -> datetime:
    try:
        moment = (
            datetime.fromtimestamp(float(text), UTC)
            if text[:9].isdecimal() and len(text) > 8
            else datetime.fromisoformat(text)
        )
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is not a time; write 2014-10-22, 2014-10-22T14:30 or Unix seconds"
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_speed(text: str) -> float:
    try:
        speed = math.inf if text.lower() == "max" else float(text.lower().removesuffix("x"))
    except ValueError:
        speed = 0
    if not speed > 0:
        raise ValueError(f"{text!r} is not a speed; give a number above 0, or max")
    return speed
