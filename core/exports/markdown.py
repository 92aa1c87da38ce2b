"""Renders the Markdown export, for notes, tickets and repositories."""

import re
from collections.abc import Iterator

from trendtop.core.common.text import clean
from trendtop.core.exports.contents import ExportContents, web_address
from trendtop.core.model.snapshot import HeadlinePost, Snapshot, Storyline
from trendtop.core.wording import phrases, storylines
from trendtop.core.wording.gaps import gaps_in_words
from trendtop.core.wording.numerals import people
from trendtop.core.wording.tables import (
    NUMERIC,
    TextTable,
    Titled,
    episode_table,
    first_authorities,
    topic_table,
)

# Not every renderer honours a backslash before the first three. `$` would open mathematics.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MARKUP = re.compile(r"[\\`*\[\]|~${}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def to_markdown(contents: ExportContents) -> bytes:
    """Render the episodes, and each snapshot's storylines and topics, as UTF-8 with all markup escaped."""
    return ("\n\n".join(_blocks(contents)) + "\n").encode()


def _blocks(contents: ExportContents) -> Iterator[str]:
    yield f"# {phrases.TITLE}"
    yield _text(contents.summary) + "."
    yield from (f"**{_text(warning)}**" for warning in contents.provenance.warnings())
    if contents.episodes:
        yield "## Episodes"
        yield _table(episode_table(contents.episodes))
    for snapshot in contents.snapshots:
        if snapshot.topics or snapshot.storylines or len(contents.snapshots) == 1:
            yield from _snapshot(contents, snapshot)
    yield "## How this was made"
    yield _text(phrases.METHOD)
    yield _list(contents.provenance.in_words())


def _snapshot(contents: ExportContents, snapshot: Snapshot) -> Iterator[str]:
    yield f"## {phrases.window_in_words(snapshot)}"
    if snapshot.window.gaps and len(contents.snapshots) > 1:
        yield f"**{_text(gaps_in_words(snapshot.window.gaps))}**"
    if leading := contents.storylines(snapshot):
        yield "\n".join(_storyline(storyline, snapshot) for storyline in leading)
        yield "### Topics"
    yield _table(topic_table(snapshot)) if snapshot.topics else phrases.NO_TOPICS
    if headlines := phrases.headlines(snapshot):
        yield _list(headlines)


def _storyline(storyline: Storyline, snapshot: Snapshot) -> str:
    breaking = storylines.breaking_in_words(storyline, snapshot.window.end)
    title = [_bold(storyline.title), people(storyline.authors), _bold(breaking), *map(_text, storyline.marks)]
    facts = {
        "Who cares": "; also ".join(map(storylines.community_in_words, storyline.communities)),
        "Whom to read": ", ".join(first_authorities(storyline)),
        "Also": storylines.other_topics_in_words(storyline),
    }
    lines = [
        _headline(storyline.headline),
        *(f"{name}: {_text(fact)}" for name, fact in facts.items() if fact),
    ]
    number = f"{storyline.rank}. "
    details = "".join(f"\n{' ' * len(number)}- {line}" for line in lines if line)
    return number + " · ".join(filter(None, title)) + details


def _headline(post: HeadlinePost | None) -> str:
    if post is None:
        return ""
    text, address = _text(storylines.headline_text(post)), web_address(post.link).translate(_ENTITIES)
    return f"{f'[{text}]({address})' if address else text} {_text(storylines.writer_of(post))}".rstrip()


def _table(table: TextTable) -> str:
    rule = tuple("--:" if heading in NUMERIC else "---" for heading in table.headings)
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in (table.headings, rule, *table.rows))


def _cell(cell: str | Titled) -> str:
    if isinstance(cell, str):
        return _text(cell)
    return " ".join(filter(None, [_bold(cell.title), "(broke)" * cell.breaking, _headline(cell.headline)]))


def _list(items: dict[str, str]) -> str:
    return "\n".join(f"- **{name}:** {_text(value)}" for name, value in items.items())


def _bold(text: str) -> str:
    return f"**{escaped}**" if (escaped := _text(text).strip()) else ""


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", clean(text).translate(_ENTITIES))
