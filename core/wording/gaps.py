"""Says when posts are missing from a stream, and why."""

from collections.abc import Sequence

from trendtop.core.model.events import Gap
from trendtop.core.wording.numerals import counted, length, minute, period
from trendtop.core.wording.zones import zone_label

MAX_NAMED_GAPS = 3
_CAUSES = {
    "disconnected": "the connection was lost",
    "missing part": "a part of the recording is missing",
    "silence": "the stream fell silent",
}


def gap_in_words(gap: Gap) -> str:
    """Describe a gap: "12m, 2014-10-22 09:00 to 09:12 UTC (the connection was lost)"."""
    cause = _CAUSES[gap.cause]
    if gap.start == gap.end:  # Nothing tells when a recording's missing first part began.
        return f"an unknown time before {minute(gap.end)} {zone_label(gap.end)} ({cause})"
    return f"{length(_seconds(gap))}, {period(gap.start, gap.end)} ({cause})"


def gaps_in_brief(gaps: Sequence[Gap]) -> str:
    """Sum up gaps in few enough words for a status line: "12m missing", "3 gaps, 20m missing", or ""."""
    count = f"{counted(len(gaps), 'gap')}, " if len(gaps) > 1 else ""
    return f"{count}{_total(gaps)} missing" if gaps else ""


def gaps_in_words(gaps: Sequence[Gap]) -> str:
    """Say in a sentence when posts are missing, naming the longest gaps in order. No gaps give ""."""
    if len(gaps) < 2:
        return f"Posts are missing for {gap_in_words(gaps[0])}." if gaps else ""
    longest = sorted(sorted(gaps, key=_seconds, reverse=True)[:MAX_NAMED_GAPS], key=lambda gap: gap.start)
    named = "; ".join(map(gap_in_words, longest))
    rest = f"; and {len(gaps) - len(longest):,} more" if len(gaps) > len(longest) else ""
    return f"Posts are missing for {_total(gaps)} in {len(gaps):,} gaps: {named}{rest}."


def _total(gaps: Sequence[Gap]) -> str:
    known = sum(map(_seconds, gaps))
    return ("" if all(map(_seconds, gaps)) else "over ") + length(known) if known else "a part"


def _seconds(gap: Gap) -> float:
    return (gap.end - gap.start).total_seconds()
