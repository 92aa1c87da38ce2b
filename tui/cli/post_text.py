"""Writes found posts to standard output, for people or as JSON. There may be millions."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable

import click

from trendtop.core.common.text import clean, json_line
from trendtop.core.model.posts import FoundPost
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.numerals import counted
from trendtop.core.wording.zones import zone_label, zoned

JSON_FIELDS = ("id", "time", "handle", "text", "link", "reposts", "author_id", "link_title")


def print_json(posts: Iterable[FoundPost]) -> int:
    """Write a line for each post, and return how many there were."""
    count = 0
    for count, post in enumerate(posts, 1):  # noqa: B007
        sys.stdout.buffer.write(json_line({name: getattr(post, name) for name in JSON_FIELDS}))
    return count


def print_posts(posts: Iterable[FoundPost]) -> int:
    """Write each post's time, author, reposts and link over its text, and return how many there were."""
    count, in_colour = 0, sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    width = shutil.get_terminal_size().columns - 2 if sys.stdout.isatty() else 0

    def styled(text: str, colour: str | None = None) -> str:
        return click.style(clean(text), colour, dim=not colour) if in_colour and text else clean(text)

    for count, post in enumerate(posts, 1):  # noqa: B007
        heading = [
            styled(f"{zoned(post.time):%Y-%m-%d %H:%M:%S} {zone_label(post.time)}"),
            styled(account_name(post.handle, post.author_id), "green"),
            styled(counted(post.reposts, "repost") if post.reposts else "", "cyan"),
            styled(post.link),
        ]
        # In a pipe, a post's text stays one line, for grep.
        text = (
            textwrap.wrap(clean(post.text), width, break_long_words=False)
            if width > 0
            else [clean(post.text)]
        )
        lines = ["  ".join(filter(None, heading)), *text, styled(post.link_title)]
        sys.stdout.write("\n  ".join(filter(None, lines)) + "\n\n")
    return count
