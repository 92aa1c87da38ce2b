"""Renders the Markdown export, for notes, tickets and repositories."""

import re
from collections.abc import Iterator

from trendtop.core.common.text import clean
from trendtop.core.exports.contents import ExportContents
from trendtop.core.wording import phrases
from trendtop.core.wording.tables import NUMERIC, TextTable, episode_table, topic_table

# Not every renderer honours a backslash before the first three. `$` would open mathematics.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MARKUP = re.compile(r"[\\`*\[\]|~${}]|(?<![^\W_])_|_(?![^\W_])")


def to_markdown(contents: ExportContents) -> bytes:
    """Render the episodes and a table for each snapshot as UTF-8, with markup in names escaped."""
    return ("\n\n".join(_blocks(contents)) + "\n").encode()


def _blocks(contents: ExportContents) -> Iterator[str]:
    yield f"# {phrases.TITLE}"
    yield _text(contents.summary) + "."
    yield from (f"**{_text(warning)}**" for warning in contents.provenance.warnings())
    if contents.episodes:
        yield "## Episodes"
        yield _table(episode_table(contents.episodes))
    for snapshot in contents.snapshots:
        if snapshot.topics or len(contents.snapshots) == 1:
            yield f"## {phrases.window_in_words(snapshot)}"
            yield _table(topic_table(snapshot)) if snapshot.topics else phrases.NO_TOPICS
            if headlines := phrases.headlines(snapshot):
                yield _list(headlines)
    yield "## How this was made"
    yield _text(phrases.METHOD)
    yield _list(contents.provenance.in_words())


def _table(table: TextTable) -> str:
    rule = tuple("--:" if heading in NUMERIC else "---" for heading in table.headings)
    return "\n".join(f"| {' | '.join(map(_text, row))} |" for row in (table.headings, rule, *table.rows))


def _list(items: dict[str, str]) -> str:
    return "\n".join(f"- **{name}:** {_text(value)}" for name, value in items.items())


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", clean(text).translate(_ENTITIES))
