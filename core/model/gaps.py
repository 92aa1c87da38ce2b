"""Joins the gaps that several windows tell of."""

from collections.abc import Iterable

from trendtop.core.model.events import Gap


def joined_gaps(gaps: Iterable[Gap]) -> list[Gap]:
    """Return gaps in order, with those that overlap or touch made one. A known cause beats "silence"."""
    merged: list[Gap] = []
    for gap in sorted(gaps, key=lambda gap: gap.start):
        if merged and gap.start <= (last := merged[-1]).end:
            cause = gap.cause if last.cause == "silence" else last.cause
            merged[-1] = Gap(last.start, max(last.end, gap.end), cause)
        else:
            merged.append(gap)
    return merged
