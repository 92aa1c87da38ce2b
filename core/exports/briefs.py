"""Saves a brief as Markdown, as one page of HTML, or as JSON."""

from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from trendtop.core.common.text import json_line
from trendtop.core.exports import markdown
from trendtop.core.exports.page import render_page
from trendtop.core.exports.provenance import Provenance
from trendtop.core.exports.target import check_writable, write_file
from trendtop.core.model.brief import Brief
from trendtop.core.wording import briefs


def check_brief_target(path: Path, overwrite: bool, inputs: list[str]) -> None:
    """Raise now the `TrendtopError` that `export_brief` would raise about `path`."""
    check_writable(path, _FORMATS, overwrite, inputs)


def export_brief(path: Path, brief: Brief, provenance: Provenance, *, overwrite: bool = False) -> None:
    """Write a brief in the format that the path's suffix names: .html, .md or .json."""
    check_brief_target(path, overwrite, provenance.inputs)
    write_file(path, _FORMATS[path.suffix.lower()](brief, provenance), overwrite)


def _to_html(brief: Brief, provenance: Provenance) -> bytes:
    return render_page("brief.html", brief=brief, briefs=briefs, provenance=provenance)


def _to_json(brief: Brief, provenance: Provenance) -> bytes:
    whole = {"provenance": provenance.record(), **msgspec.structs.asdict(brief)}
    return msgspec.json.format(json_line(whole)) + b"\n"


def _to_markdown(brief: Brief, provenance: Provenance) -> bytes:
    return ("\n\n".join(_blocks(brief, provenance)) + "\n").encode()


def _blocks(brief: Brief, provenance: Provenance) -> Iterator[str]:
    yield f"# {briefs.TITLE}"
    yield markdown.escaped(briefs.summary_of(brief)) + "."
    yield from map(markdown.bold, provenance.warnings())
    for row in briefs.rows_of(brief):
        if row.day:
            yield f"## {row.day}"
        title = [f"{row.time} {row.entry.event}", markdown.bold(row.entry.storyline), row.size]
        who = row.community and f"Who cared: {markdown.escaped(row.community)}"
        details = filter(None, [markdown.quotation(row.post), markdown.escaped(row.note), who])
        heading = " · ".join(filter(None, [*title, *map(markdown.escaped, row.entry.marks)]))
        yield f"- {heading}" + "".join(f"\n  - {line}" for line in details)
    yield "## How this was made"
    yield markdown.labelled_list(provenance.in_words())


_FORMATS: dict[str, Callable[[Brief, Provenance], bytes]] = {
    ".html": _to_html,
    ".md": _to_markdown,
    ".json": _to_json,
}
