"""Typed decoding that does not lose a post over one field of the wrong type."""

import re
from typing import Any, Generic, TypeVar

import msgspec

T = TypeVar("T")

_MAX_MENDS = 24
_STEP = re.compile(r"\.([^.\[`]+)|\[(\d+)\]")


class LenientDecoder(Generic[T]):
    """Decodes JSON to a struct. A misfit field is converted where its meaning is plain, and else left out."""

    def __init__(self, shape: type[T]) -> None:
        self._shape = shape
        self.exact = msgspec.json.Decoder(shape, strict=False)
        """Mends nothing."""

    def decode(self, raw: bytes | msgspec.Raw) -> T:
        try:
            return self.exact.decode(raw)
        except msgspec.ValidationError:
            return self.convert(msgspec.json.decode(raw))

    def convert(self, record: Any) -> T:
        """The same for JSON that is already parsed, which this may change."""
        for _ in range(_MAX_MENDS):
            try:
                return msgspec.convert(record, self._shape, strict=False)
            except msgspec.ValidationError as error:
                _mend(record, error)
        raise ValueError("too many fields of the wrong type")


def _mend(record: Any, error: msgspec.ValidationError) -> None:
    problem, _, path = str(error).partition(" - at `$")
    steps = [key or int(index) for key, index in _STEP.findall(path)]
    if not steps:
        raise error
    for step in steps[:-1]:
        record = record[step]
    value = record[steps[-1]]
    wanted = problem.partition(", got")[0]
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$"):
        record[steps[-1]] = value.popitem()[1]  # MongoDB's {"$numberLong": "7"} and {"$date": ...}
    elif "str" in wanted and type(value) is int:
        record[steps[-1]] = str(value)
    else:
        del record[steps[-1]]
