"""The export for notes, tickets and repositories."""

import re
from collections.abc import Iterator

from trendtop.core.common.text import clean
from trendtop.core.exports import contents as words
from trendtop.core.exports.contents import NUMERIC, Export, Table
from trendtop.core.model.snapshot import Snapshot

# Not every renderer honours a backslash before the first three. `$` would open mathematics.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MARKUP = re.compile(r"[\\`*\[\]|~${}]|(?<![^\W_])_|_(?![^\W_])")


def to_markdown(contents: Export) -> bytes:
    return ("\n\n".join(_blocks(contents)) + "\n").encode()


def _blocks(contents: Export) -> Iterator[str]:
    yield f"# {words.TITLE}"
    yield _text(contents.summary) + "."
    if contents.provenance.synthetic:
        yield f"**{words.SYNTHETIC}**"
    if contents.episodes:
        yield "## Episodes"
        yield _table(words.episode_table(contents.episodes))
    for snapshot in contents.snapshots:
        if snapshot.topics or len(contents.snapshots) == 1:
            yield from _snapshot(snapshot)
    yield "## How this was made"
    yield _text(words.KEY)
    yield _list(contents.provenance.in_words())


def _snapshot(snapshot: Snapshot) -> Iterator[str]:
    yield f"## {words.window_in_words(snapshot)}"
    yield _table(words.topic_table(snapshot)) if snapshot.topics else words.NO_TOPICS
    if headlines := words.headlines(snapshot):
        yield _list(headlines)


def _table(table: Table) -> str:
    rule = tuple("--:" if heading in NUMERIC else "---" for heading in table.headings)
    return "\n".join(f"| {' | '.join(map(_text, row))} |" for row in (table.headings, rule, *table.rows))


def _list(items: dict[str, str]) -> str:
    return "\n".join(f"- **{name}:** {_text(value)}" for name, value in items.items())


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", clean(text).translate(_ENTITIES))
