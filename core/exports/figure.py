"""Draws a topic's story as a figure for a paper: volume by driver, and shares against the background.

Only `story_files` imports this module, since matplotlib is an extra.
"""

import io
import textwrap
import warnings
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates, font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from trendtop.core.common.text import clean, json_line
from trendtop.core.exports.provenance import Provenance
from trendtop.core.story.results import BusyPeriod, Story, StoryFacet
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import facet_name
from trendtop.core.wording.numerals import counted, percent
from trendtop.core.wording.phrases import shortened, size_in_words
from trendtop.core.wording.zones import shown_zone, zone_label, zoned

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9")
GREY, FAINT, WARNING = "#C4C9CF", "#555D66", "#8A4B00"
WIDTH = 7.0
"""Inches: two columns of a journal's page."""
MIN_DRIVER_SHARE = 0.01
"""A driver that brought fewer of the authors would be too thin a layer to see."""
MAX_FACETS = 8

_FIRST_CJK = "\u2e80"
_WIDE_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Source Han Sans", "Hiragino Sans", "PingFang SC"),
    *("Apple SD Gothic Neo", "Yu Gothic", "Microsoft YaHei", "Malgun Gothic", "WenQuanYi Zen Hei"),
    *("Noto Sans Thai", "Noto Sans Devanagari", "Nirmala UI", "Arial Unicode MS"),
)
# By the unit that changes between ticks, from years to seconds.
_TICKS = ["%Y", "%b", "%b %d", "%H:%M", "%H:%M", "%H:%M:%S"]
_ROUND_TICKS = ["%Y", "%Y", "%b %d", "%b %d", "%H:%M", "%H:%M:%S"]
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#E6E9EC",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "trendtop",
    "savefig.dpi": 300,
}


def draw(story: Story, provenance: Provenance, kind: str) -> tuple[bytes, bool]:
    """Return a story's figure as "svg", "pdf" or "png" bytes, and whether every character had a font."""
    installed = font_manager.get_font_names()
    families = ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed)]
    record = json_line(provenance.record()).decode().strip()
    # With no date in it, the same story gives the same bytes.
    metadata: dict[str, dict[str, Any]] = {
        "svg": {"Description": record, "Date": None},
        "pdf": {"Subject": record, "CreationDate": None},
        "png": {"Description": record},
    }
    with matplotlib.rc_context(), warnings.catch_warnings(action="ignore"):
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"font.family": [*families, "sans-serif"]})
        figure, file = _figure(story, provenance), io.BytesIO()
        # Journals want TrueType, but most CJK fonts are not, and embedding one as such makes a faulty PDF.
        letters = "".join(text.get_text() for text in figure.findobj(Text))
        matplotlib.rcParams["pdf.fonttype"] = 42 if max(letters) < _FIRST_CJK else 3
        figure.savefig(file, format=kind, metadata=metadata[kind])
    fonts = [font_manager.get_font(font_manager.findfont(family)) for family in families]
    has_fonts = all(any(font.get_char_index(ord(letter)) for font in fonts) for letter in set(letters))
    # An SVG's text is set by whatever shows it.
    return file.getvalue(), kind == "svg" or has_fonts


def _figure(story: Story, provenance: Provenance) -> Figure:
    shares = story.shares()[:MAX_FACETS]
    warned = [line for warning in provenance.warnings() for line in textwrap.wrap(clean(warning), 135)]
    heights = (0.5, 2.6, 0.85 + 0.27 * len(shares) if shares else 0.3, 0.22 + 0.14 * len(warned))
    figure = Figure(figsize=(WIDTH, sum(heights)), layout="constrained")
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    head, upper, lower, foot = (figure.add_subfigure(grid[row]) for row in range(len(heights)))
    head.text(0.008, 0.5, _label(story.topic, 60), size=12, weight="bold", va="baseline")
    head.text(0.008, 0.12, size_in_words(story.posts, story.authors, story.start, story.end), color=FAINT)
    _volume(upper, story)
    _shares(lower, story, shares)
    facts = provenance.in_words()
    source = f"{facts['Version']}, seed {facts['Seed']}. Input: {facts['Inputs']}"
    foot.text(0.008, 0.066 / heights[-1], _label(source, 140), size=6, color=FAINT)
    for row, line in enumerate(warned):
        foot.text(0.008, 1 - 0.14 * (row + 1) / heights[-1], line, size=7, color=WARNING)
    return figure


def _volume(panel: SubFigure, story: Story) -> None:
    volume = story.volume
    left_out = f" ({counted(volume.elsewhere, 'post')} at other times not shown)" if volume.elsewhere else ""
    named = [driver for driver in story.drivers[: len(COLOURS)] if driver.share >= MIN_DRIVER_SHARE]
    stacking = ", by the account that brought their author" if named else " over time"
    _title(panel, f"(a) Posts{stacking}{left_out}")
    step = timedelta(seconds=volume.seconds)
    lengths = [(stretch.end - stretch.start) / step for stretch in volume.stretches]
    widths = [max(length, sum(lengths) / 4) for length in lengths]
    charts = panel.subplots(1, len(widths), sharey=True, squeeze=False, width_ratios=widths)[0]
    for chart, stretch, width in zip(charts, volume.stretches, widths, strict=True):
        _stack(chart, story, stretch, len(named))
        chart.set_xlim(stretch.start - step / 2, stretch.start + step * (max(width, 6) + 0.5))
        _time_axis(chart, stretch, ticks=max(2, round(7 * width / sum(widths))), days=step.days > 0)
        chart.grid(axis="y")
    charts[0].set_ylabel(f"Posts per {volume.bin_in_words}")
    charts[0].yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    charts[0].yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))

    labels = [f"{_label(account_name(d.handle, d.id), 22)}  {percent(d.share)}" for d in named]
    labels.append(f"All others  {percent(1 - sum(d.authors for d in named) / story.authors)}")
    if named:
        charts[-1].legend(
            charts[-1].containers, labels, title="Share of people brought", alignment="left",
            loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=1, borderaxespad=0, borderpad=0,
        )  # fmt: skip


def _stack(chart: Axes, story: Story, stretch: BusyPeriod, named: int) -> None:
    """Stack a layer for each of the first `named` drivers, and one for all others."""
    bins = story.volume.within(stretch)
    counts = np.array([span.by_driver for span in bins]).T
    starts = [dates.date2num(span.start) for span in bins]  # type: ignore[no-untyped-call]
    width = story.volume.seconds / 86_400 * 0.9
    for number, colour in enumerate([*COLOURS[:named], GREY]):
        layer = counts[number] if number < named else counts[named:].sum(axis=0)
        chart.bar(starts, layer, width, counts[:number].sum(axis=0), align="edge", color=colour, linewidth=0)
    chart.set_ylim(0, story.peak.posts * 1.05)


def _time_axis(chart: Axes, stretch: BusyPeriod, *, ticks: int, days: bool) -> None:
    tz, start = shown_zone(), zoned(stretch.start)
    locator = dates.AutoDateLocator(tz, minticks=2, maxticks=ticks + 1)  # type: ignore[no-untyped-call]
    chart.xaxis.set_major_locator(locator)
    formatter = dates.ConciseDateFormatter(locator, tz, _TICKS, zero_formats=_ROUND_TICKS, show_offset=False)  # type: ignore[no-untyped-call]
    chart.xaxis.set_major_formatter(formatter)
    same_day = days or zoned(stretch.end - timedelta(seconds=1)).date() == start.date()
    chart.set_xlabel(f"{'' if same_day and not days else 'From '}{start:%Y-%m-%d}, {zone_label(start)}")


def _shares(panel: SubFigure, story: Story, shares: Sequence[tuple[int | None, StoryFacet]]) -> None:
    if not shares:
        _title(panel, "(b) Too little is known about its people to describe them")
        return
    compared = [(row, share.expected) for row, (_, share) in enumerate(shares) if share.expected is not None]
    if story.communities:
        _title(panel, f"(b) Who cared (in bold): {_label(story.communities[0].description, 80)}")
    else:
        verdict = "no community stands out" if compared else "there is no background"
        _title(panel, f"(b) Its commonest values; {verdict}")
    chart = panel.subplots()
    rows, values = np.arange(len(shares)), np.array([share.share for _, share in shares])
    errors = np.abs(np.array([share.interval for _, share in shares]).T - values)
    for row, expected in compared:
        chart.plot([expected, values[row]], [row, row], color=GREY, linewidth=1, zorder=1)
    style: dict[str, Any] = {"marker": "o", "markersize": 5, "linestyle": "none", "clip_on": False}
    handles: list[Any] = [
        chart.errorbar(values, rows, xerr=errors, color=COLOURS[0], capsize=2.5, elinewidth=1.2, **style)
    ]
    if compared:
        handles += chart.plot(*np.transpose(compared)[::-1], color=FAINT, markerfacecolor="white", **style)
    background = "Baseline capture" if story.input.baseline else "Everybody else"
    labels = ["The topic, with 95% Wilson interval", background]
    panel.legend(handles, labels[: len(handles)], loc="outside lower center", ncols=2, borderpad=0)

    several = len(story.communities) > 1
    names = [(f"{number}: " if number and several else "") + facet_name(share) for number, share in shares]
    chart.set_yticks(rows, [_label(name, 34) for name in names])
    for label, (number, _) in zip(chart.get_yticklabels(), shares, strict=True):
        label.set_fontweight("bold" if number else "normal")
    chart.set(xlim=(0, 1), ylim=(len(shares) - 0.5, -0.5), xlabel="Share of those for whom it is known")
    chart.xaxis.set_major_formatter(PercentFormatter(1))
    chart.grid(axis="x")
    chart.spines["left"].set_visible(False)
    chart.tick_params(left=False)
    counts = chart.secondary_yaxis("right")
    counts.set_yticks(rows, [f"{percent(s.share)}  ({s.authors:,} of {s.known:,})" for _, s in shares])
    counts.spines["right"].set_visible(False)
    counts.tick_params(right=False, labelcolor=FAINT)


def _title(panel: SubFigure, text: str) -> None:
    panel.suptitle(text, x=0.008, ha="left", size=9)


def _label(text: str, max_length: int) -> str:
    return shortened(clean(text), max_length)
