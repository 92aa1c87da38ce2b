"""Renders the Markdown export, for notes, tickets and repositories."""

import re
from collections.abc import Iterator

from trendtop.core.common.text import clean
from trendtop.core.exports.contents import ExportContents, web_address
from trendtop.core.model.snapshot import HeadlinePost, Snapshot, Storyline
from trendtop.core.wording import phrases, storylines
from trendtop.core.wording.gaps import gaps_in_words
from trendtop.core.wording.numerals import people
from trendtop.core.wording.rings import CAUTION, notes_on, ring_table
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
    yield escaped(contents.summary) + "."
    yield from (f"**{escaped(warning)}**" for warning in contents.provenance.warnings())
    if contents.episodes:
        yield "## Episodes"
        yield _table(episode_table(contents.episodes))
    for snapshot in contents.snapshots:
        if snapshot.topics or snapshot.storylines or len(contents.snapshots) == 1:
            yield from _snapshot(contents, snapshot)
    yield "## How this was made"
    yield escaped(phrases.METHOD)
    yield labelled_list(contents.provenance.in_words())


def _snapshot(contents: ExportContents, snapshot: Snapshot) -> Iterator[str]:
    yield f"## {phrases.window_in_words(snapshot)}"
    if snapshot.window.gaps and len(contents.snapshots) > 1:
        yield f"**{escaped(gaps_in_words(snapshot.window.gaps))}**"
    if leading := contents.storylines(snapshot):
        yield "\n".join(_storyline(storyline, snapshot) for storyline in leading)
        yield "### Topics"
    yield _table(topic_table(snapshot)) if snapshot.topics else phrases.NO_TOPICS
    if others := phrases.largest_and_rising(snapshot):
        yield labelled_list(others)
    if snapshot.rings:
        yield from ("### Rings", escaped(CAUTION), _table(TextTable(*ring_table(snapshot.rings))))


def _storyline(storyline: Storyline, snapshot: Snapshot) -> str:
    breaking = storylines.breaking_in_words(storyline, snapshot.window.end)
    title = [
        bold(storyline.title),
        people(storyline.authors),
        bold(breaking),
        *map(escaped, notes_on(storyline)),
    ]
    facts = {
        "Who cares": "; also ".join(map(storylines.community_in_words, storyline.communities)),
        "Whom to read": ", ".join(first_authorities(storyline)),
        "Also": storylines.other_topics_in_words(storyline),
    }
    lines = [
        quotation(storyline.headline),
        *(f"{name}: {escaped(fact)}" for name, fact in facts.items() if fact),
    ]
    number = f"{storyline.rank}. "
    details = "".join(f"\n{' ' * len(number)}- {line}" for line in lines if line)
    return number + " · ".join(filter(None, title)) + details


def quotation(post: HeadlinePost | None) -> str:
    """Quote a post, linked to itself, and name its writer. No post gives ""."""
    if post is None:
        return ""
    text, address = escaped(storylines.headline_text(post)), web_address(post.link).translate(_ENTITIES)
    return f"{f'[{text}]({address})' if address else text} {escaped(storylines.writer_of(post))}".rstrip()


def _table(table: TextTable) -> str:
    rule = tuple("--:" if heading in NUMERIC else "---" for heading in table.headings)
    return "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in (table.headings, rule, *table.rows))


def _cell(cell: str | Titled) -> str:
    if isinstance(cell, str):
        return escaped(cell)
    return " ".join(filter(None, [bold(cell.title), "(broke)" * cell.breaking, quotation(cell.headline)]))


def labelled_list(items: dict[str, str]) -> str:
    """Make a list of values, each after its name in bold."""
    return "\n".join(f"- **{name}:** {escaped(value)}" for name, value in items.items())


def bold(text: str) -> str:
    """Escape a text, and make it bold unless it is blank."""
    return f"**{plain}**" if (plain := escaped(text).strip()) else ""


def escaped(text: str) -> str:
    """Return a text that no renderer takes for markup."""
    return _MARKUP.sub(r"\\\g<0>", clean(text).translate(_ENTITIES))
