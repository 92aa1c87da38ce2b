"""Lays out what `inspect` found as text."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from rich.table import Table
from rich.text import Text

from trendtop.core.common.text import clean
from trendtop.core.runs.inspection import FileFormat, Inspection
from trendtop.core.wording.attributes import value_name
from trendtop.core.wording.gaps import gaps_in_words
from trendtop.core.wording.numerals import counted, length, percent, period
from trendtop.tui.cli.tables import input_text, render, table_of

MAX_NAMED_FILES = 3
MAX_NAMED_OBJECTS = 6
MAX_NAMED_FIELDS = 12


def inspection_text(inspection: Inspection) -> str:
    """Lay out each format that was found, then the posts' span and authors, and the attributes' coverage."""
    sections = [_facts(_format_facts(described)) for described in inspection.formats]
    if inspection.window_posts:
        sections += [_facts(_post_facts(inspection)), _attributes(inspection)]
    return render(*(part for section in sections for part in (section, ""))) + input_text(inspection.input)


def _facts(facts: Iterator[tuple[str, str]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", width=10)
    table.add_column(overflow="fold")
    for label, fact in facts:
        table.add_row(label, Text(clean(fact)))
    return table


def _format_facts(described: FileFormat) -> Iterator[tuple[str, str]]:
    files = described.files
    if len(files) > MAX_NAMED_FILES:
        yield "Files", f"{len(files):,}, from {files[0]} to {files[-1]}"
    else:
        yield "Files" if len(files) > 1 else "File", ", ".join(files)
    yield "Format", described.format
    widest = max(map(len, described.columns), default=0)
    for number, (role, column) in enumerate(described.columns.items()):
        yield "" if number else "Columns", f"{role:{widest}}  {column}"
    if described.spare_columns:
        yield "If filled", ", ".join(described.spare_columns)
    for number, names in enumerate(_by_parent(described.unused_columns)):
        yield "" if number else "Not used", names
    for note in described.notes:
        yield "Note", note


def _by_parent(columns: list[str]) -> Iterator[str]:
    """List the names that are not nested, and then a line of the first few for each object that has any."""
    nested = defaultdict[str, list[str]](list, {"": []})
    for column in columns:
        parent, _, name = column.rpartition(".")
        nested[parent if name else ""].append(name or column)
    if outermost := nested.pop(""):
        yield ", ".join(outermost)
    for parent, names in islice(nested.items(), MAX_NAMED_OBJECTS):
        more = len(names) - MAX_NAMED_FIELDS
        yield f"in {parent}: {', '.join(names[:MAX_NAMED_FIELDS])}" + (
            f" and {more} more" if more > 0 else ""
        )
    if len(nested) > MAX_NAMED_OBJECTS:
        yield f"and others in {counted(len(nested) - MAX_NAMED_OBJECTS, 'more object')}; --json lists all"


def _post_facts(inspection: Inspection) -> Iterator[tuple[str, str]]:
    start, end = inspection.start, inspection.end
    if start and end:
        yield "Span", f"{period(start, end)} ({length((end - start).total_seconds())})"
    if inspection.gaps:
        yield "Gaps", gaps_in_words(inspection.gaps)
    shares = (f"{percent(share)} {kind.replace('_', ' ')}" for kind, share in inspection.shares.items())
    yield "Posts", f"{inspection.input.posts:,}: {', '.join(shares)}"
    whole = inspection.window_posts == inspection.input.posts
    within = "" if whole else f" in the {counted(inspection.window_posts, 'post')} of the final window"
    yield "Authors", f"{inspection.authors:,}{within}"


def _attributes(inspection: Inspection) -> Table:
    table = table_of(("Attribute", "Authors", "Commonest"), [])
    for name, coverage in inspection.attributes.items():
        values = (
            f"{value_name(name, group.path)} {percent(group.authors / inspection.authors)}"
            for group in coverage.commonest
        )
        cells = clean(name), percent(coverage.share) if coverage.share else "none", ", ".join(values)
        table.add_row(*map(Text, cells), style="" if coverage.share else "dim")
    return table
