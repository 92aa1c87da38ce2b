"""The page's small SVG charts. Their labels are HTML, which wraps and knows every script."""

from collections.abc import Sequence

from trendtop.core.common.statistics import wilson
from trendtop.core.exports.markup import Markup, tag
from trendtop.core.model.snapshot import Facet
from trendtop.core.wording.numerals import percent

MOST_COLUMNS = 240
WIDTH, HEIGHT = 1000, 100
"""A column chart's own units; it is stretched to fit its place."""


def columns(values: Sequence[int], label: str) -> Markup:
    """Values over time, scaled to their greatest. Where there are too many, a column shows its highest."""
    count = min(len(values), MOST_COLUMNS)
    top = max(values, default=0)
    steps = []
    for column in range(count if top else 0):
        value = max(values[column * len(values) // count : (column + 1) * len(values) // count])
        height = max(HEIGHT * value / top, 4) if value else 0
        steps.append(f"V{HEIGHT - height:.0f}H{WIDTH * (column + 1) / count:.0f}")
    return tag(
        "svg.columns",
        tag("path", d=f"M0 {HEIGHT}{''.join(steps)}V{HEIGHT}Z"),
        viewBox=f"0 0 {WIDTH} {HEIGHT}",
        preserveAspectRatio="none",
        role="img",
        aria_label=label,
    )


def share_bar(facet: Facet) -> Markup:
    """The topic's share with its interval, over a thinner bar for the background's."""
    low, high = (f"{bound:.1%}" for bound in wilson(facet.share, facet.known))
    label = f"{percent(facet.share)} of the topic"
    shapes = [
        tag("rect.track", width="100%", height=11),
        tag("rect.share", width=f"{facet.share:.1%}", height=11),
        tag("line.interval", x1=low, x2=high, y1=5.5, y2=5.5),
        *(tag("line.interval", x1=bound, x2=bound, y1=2.5, y2=8.5) for bound in (low, high)),
    ]
    if facet.expected is not None:
        shapes.append(tag("rect.background", y=13, width=f"{max(facet.expected, 0.004):.1%}", height=5))
        label += f", {percent(facet.expected)} of the background"
    return tag("svg.shares", *shapes, role="img", aria_label=label)
