"""Typed decoding that does not lose a post over one field of the wrong type."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any, Generic, TypeVar

import msgspec

T = TypeVar("T")

_MAX_MENDS = 24
_STEP = re.compile(r"\.([^.\[`]+)|\[(\d+)\]")


class LenientDecoder(Generic[T]):
    """Decodes JSON to a struct. A misfit field is converted where its meaning is plain, and else left out."""

    def __init__(self, shape: type[T]) -> None:
        self._shape = shape
        self._exact = msgspec.json.Decoder(shape, strict=False)

    def decode(self, raw: bytes | msgspec.Raw) -> T:
        try:
            return self._exact.decode(raw)
        except msgspec.ValidationError:
            return self._convert(msgspec.json.decode(raw))

    def _convert(self, record: Any) -> T:
        for _ in range(_MAX_MENDS):
            try:
                return msgspec.convert(record, self._shape, strict=False)
            except msgspec.ValidationError as error:
                _mend(record, error)
        raise ValueError("too many fields of the wrong type")


def _mend(record: Any, error: msgspec.ValidationError) -> None:
    """Mend the field that the error names, and the same fault in the other posts of its page."""
    problem, _, path = str(error).partition(" - at `$")
    steps = [key or int(index) for key, index in _STEP.findall(path)]
    if not steps:
        raise error
    *parents, last = steps
    holder = reduce(getitem, parents, record)
    misfit = type(holder[last])
    wants_text = "str" in problem.partition(", got")[0]
    # Where a number is wanted, one text may be "12" and the next "many".
    if isinstance(last, int) or "Expected `int" in problem or not problem.startswith("Expected"):
        _mend_field(holder, last, wants_text)
        return
    for other in _alike(record, parents):
        if isinstance(other, dict) and last in other and type(other[last]) is misfit:
            _mend_field(other, last, wants_text)


def _alike(value: Any, steps: list[str | int]) -> Iterator[Any]:
    """Whatever lies at these steps, through any item of each list."""
    if not steps:
        yield value
    elif isinstance(value, list) and isinstance(steps[0], int):
        for item in value:
            yield from _alike(item, steps[1:])
    elif isinstance(value, dict) and steps[0] in value:
        yield from _alike(value[steps[0]], steps[1:])


def _mend_field(holder: Any, key: str | int, wants_text: bool) -> None:
    value = holder[key]
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$"):
        holder[key] = value.popitem()[1]  # MongoDB's {"$numberLong": "7"} and {"$date": ...}
    elif wants_text and type(value) is int:
        holder[key] = str(value)
    else:
        del holder[key]
