"""Spreads nested records over columns with dotted names, such as "user.name"."""

import ast
from contextlib import suppress
from typing import Any

import msgspec

REFERENCE_LISTS = ("referenced_tweets", "referenced_posts")

_MAX_DEPTH = 32
"""X's GraphQL responses, the deepest shapes in use, hold a quoted post's author at about half of this."""
_MAX_PRINTED_CHARACTERS = 1 << 17


def flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return every value in a record that is not null or an object, by its dotted name.

    A list is one value. If it holds objects, the fields of its first are there too: "media.0.alt". The
    posts that one on X refers to are named by their type: "referenced_tweets.quoted.text".
    """
    fields: dict[str, Any] = {}
    _flatten(record, prefix, fields, _MAX_DEPTH)
    return fields


def cell_of(value: Any) -> str:
    """Return a field's value as a table would hold it."""
    return value if type(value) is str else "" if value is None else str(value)


def printed_value(cell: str) -> Any:
    """Return the object, or list of objects, in a cell of JSON or of Python's printout, or else None."""
    if cell.startswith(("{", "[{")) and len(cell) < _MAX_PRINTED_CHARACTERS:
        with suppress(ValueError, RecursionError):
            return msgspec.json.decode(cell)
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
            return _literal(ast.parse(cell, mode="eval").body)
    return None


def _flatten(record: dict[str, Any], prefix: str, fields: dict[str, Any], depth: int) -> None:
    for key, value in record.items():
        if type(value) is dict:
            if len(value) == 1 and next(iter(value)).startswith("$"):
                # MongoDB's {"$numberLong": "7"} and {"$date": ...}
                _flatten({key: next(iter(value.values()))}, prefix, fields, depth)
            elif depth:
                _flatten(value, f"{prefix}{key}.", fields, depth - 1)
        elif value is not None:
            fields[prefix + key] = value
            if type(value) is not list or not depth:
                continue
            if key in REFERENCE_LISTS:
                typed = {item["type"]: item for item in value if type(item) is dict and _is_typed(item)}
                _flatten(typed, f"{prefix}{key}.", fields, depth - 1)
            elif value and type(value[0]) is dict:
                _flatten(value[0], f"{prefix}{key}.0.", fields, depth - 1)


def _is_typed(item: dict[str, Any]) -> bool:
    return type(item.get("type")) is str


def _literal(node: ast.expr | None) -> Any:
    """Unlike `ast.literal_eval`, this passes over what is no literal, such as "datetime.datetime(...)"."""
    if isinstance(node, ast.Dict):
        return {
            str(_literal(key)): _literal(value) for key, value in zip(node.keys, node.values, strict=True)
        }
    if isinstance(node, ast.List | ast.Tuple):
        return [*map(_literal, node.elts)]
    if isinstance(node, ast.UnaryOp) and isinstance(number := _literal(node.operand), int | float):
        return -number
    return node.value if isinstance(node, ast.Constant) else None
