"""Builds HTML and SVG in which every string is text unless it was built here."""

from html import escape

from trendtop.core.common.text import clean


class Markup(str):
    """Safe to place in a page as it is."""


def tag(name: str, *children: str, **attributes: str | float) -> Markup:
    """`name` may end in classes: "td.number". An underscore in an attribute's name is a hyphen."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    settings = "".join(f' {key.replace("_", "-")}="{_value(value)}"' for key, value in attributes.items())
    return Markup(f"<{name}{settings}>{joined(*children)}</{name}>")


def joined(*parts: str) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else escape(clean(part)) for part in parts))


def _value(value: str | float) -> str:
    return escape(clean(value)) if isinstance(value, str) else f"{round(value, 1):g}"
