"""Finds the records inside a JSON value that holds many: a page of results, or a data frame."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeAlias

from trendtop.core.formats.nested import flattened
from trendtop.core.formats.roles import WRAPPERS, roles_named

IsKnown: TypeAlias = Callable[[dict[str, Any]], object]
"""Says whether a record is in a format that can be read."""

_PAGE_KEYS = ("statuses", "results", "tweets", "posts", "data", "feed", "items", "records")
_MIN_COLUMNS = 3
"""A post's time, author and text."""
_MAX_DEPTH = 6
"""Of the objects around a list of posts. Reddit's listings have two, and Elasticsearch's answers too."""


def frame_rows(record: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the rows of a data frame that pandas saved by "columns", "index" or "split", or none."""
    names, rows = record.get("columns"), record.get("data")
    if type(names) is list and type(rows) is list and all(type(row) is list for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    inner = {key: value for key, value in record.items() if type(value) is dict and value}
    if inner and all(map(str.isdecimal, record)):
        return list(inner.values())
    if len(inner) >= _MIN_COLUMNS:
        first, *others = inner.values()
        is_even = len(inner) == len(record) and all(other.keys() == first.keys() for other in others)
        # The index of a frame is whichever level has no column's name.
        if is_even and any(map(roles_named, islice(first, 100))):
            return list(inner.values())
        if is_even or all(next(iter(column)).isdecimal() for column in inner.values()):
            index = dict.fromkeys(key for column in inner.values() for key in column)
            return [{name: inner[name].get(key) for name in inner} | {"index": key} for key in index]
    lists = list(record.values())
    if len(lists) >= _MIN_COLUMNS and all(
        type(each) is list and 0 < len(each) == len(lists[0]) for each in lists
    ):
        is_frame = any(type(each[0]) is str for each in lists)
        return [dict(zip(record, row, strict=True)) for row in zip(*lists, strict=True)] if is_frame else []
    return []


def page_items(record: Any, is_known: IsKnown) -> list[Any]:
    """Return the records in an array, in a page of results of any shape, or in a wrapper; or else none."""
    if type(record) is list:
        return record if record and type(record[0]) in (dict, list) and record[0] else []
    if type(record) is not dict:
        return []
    if wrapped := [record[key] for key in record if key in WRAPPERS and _is_object(record[key], is_known)]:
        return wrapped
    if _is_post(record):
        return []
    found = [
        item
        for items in _lists(record, _MAX_DEPTH)
        if _is_post(items[0]) or is_known(items[0])
        for item in items
    ]
    return found or next((record[key] for key in _PAGE_KEYS if _holds_objects(record.get(key))), [])


def longest_list(record: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the longest list of objects in a record, at any depth. It is empty if there is none."""
    return [item for item in max(_lists(record, _MAX_DEPTH), key=len, default=[]) if type(item) is dict]


def _is_object(value: Any, is_known: IsKnown) -> bool:
    return type(value) is dict and bool(is_known(value))


def _holds_objects(value: Any) -> bool:
    return type(value) is list and bool(value) and type(value[0]) is dict


def _is_post(record: dict[str, Any]) -> bool:
    """Judge by its fields' names whether a record in no known format is a post."""
    single = (
        name for name, value in flattened(record).items() if type(value) is not list and ".0." not in name
    )
    roles = {role for name in single for role in roles_named(name)}
    return {"time", "text"} <= roles and not roles.isdisjoint(("author", "author_id", "url"))


def _lists(record: dict[str, Any], depth: int) -> Iterator[list[Any]]:
    # X's `includes` are posts that the results only refer to.
    for value in (record[key] for key in record if key != "includes"):
        if _holds_objects(value):
            yield value
        elif type(value) is dict and depth:
            yield from [rows] if (rows := frame_rows(value)) else _lists(value, depth - 1)
