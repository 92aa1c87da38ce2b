"""Lays out rings as text for `trendtop rings`."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from trendtop.core.common.text import clean
from trendtop.core.model.rings import RingDetail
from trendtop.core.model.snapshot import WindowSummary
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.numerals import counted
from trendtop.core.wording.phrases import shortened, size_in_words
from trendtop.core.wording.rings import CAUTION, NO_RINGS, member_cells, ring_table, size_of, unnamed_in_words
from trendtop.tui.cli.tables import gap_lines, labelled, render, table_of
from trendtop.tui.console.draw.charts import columns, merged

MAX_IN_FULL = 20
MAX_NAMES = 6
MAX_TEXTS = 2
MAX_TEXT_LENGTH = 130
TIMELINE_WIDTH = 60


def rings_text(rings: Sequence[RingDetail], window: WindowSummary, *, all_accounts: bool) -> str:
    """Lay out the largest rings in full and the others in a table, or say that there are none."""
    heading = Text(size_in_words(window.posts, window.authors, window.start, window.end), "bold")
    parts: list[RenderableType] = [heading, *gap_lines(window.gaps), ""]
    for detail in rings if all_accounts else rings[:MAX_IN_FULL]:
        parts.append(Text.assemble((detail.ring.id, "bold cyan"), f"  {size_of(detail.ring)}"))
        parts += [*(Padding.indent(line, 2) for line in _ring(detail, all_accounts)), ""]
    if smaller := [] if all_accounts else [detail.ring for detail in rings[MAX_IN_FULL:]]:
        parts += [table_of(*ring_table(smaller)), ""]
    accounts = counted(sum(detail.ring.accounts for detail in rings), "account")
    advice = "" if all_accounts else " --ring ID shows one ring with all its accounts."
    ending = f"{counted(len(rings), 'ring')} of {accounts}. {CAUTION}{advice}"
    return render(*parts, Text(ending, "dim") if rings else NO_RINGS)


def _ring(detail: RingDetail, all_accounts: bool) -> Iterator[RenderableType]:
    ring, members = detail.ring, detail.members
    yield from (Text(sentence, "yellow") for sentence in ring.evidence)
    if ring.topics:
        yield labelled("Topics", clean(", ".join(ring.topics)))
    if ring.amplified:
        names = (f"{account_name(each.handle, each.id)} ({each.authors:,})" for each in ring.amplified)
        yield labelled("Amplifies", Text(clean(", ".join(names)), "green"))
    volume = merged(detail.volume, TIMELINE_WIDTH)
    yield labelled("Timeline", Text(f"|{columns(volume, len(volume), 1)[0]}|", "cyan"))
    for post in detail.texts if all_accounts else detail.texts[:MAX_TEXTS]:
        yield labelled(counted(post.reach, "account"), f"“{shortened(post.text, MAX_TEXT_LENGTH)}”")
    if all_accounts:
        yield from ("", table_of(("Account", "Posts", "Followers", "Made"), map(member_cells, members)))
    elif members:
        named = clean(" ".join(account_name(each.handle, each.id) for each in members[:MAX_NAMES]))
        more = len(members) - MAX_NAMES
        yield labelled("Accounts", Text(named, "green"), f" and {more:,} more" if more > 0 else "")
    if detail.unnamed:
        yield Text(unnamed_in_words(detail.unnamed), "dim")
