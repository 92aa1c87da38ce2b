"""Draws a storyline's page: what happened, its course and tone, its phrases, and its successive headlines."""

from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.model.snapshot import HeadlinePost
from trendtop.core.wording import numerals
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import describe
from trendtop.core.wording.storylines import against_yesterday
from trendtop.tui.console.draw.charts import bar, columns, merged
from trendtop.tui.console.draw.lines import (
    GAP,
    Line,
    apart,
    cell,
    clipped,
    column_width,
    paragraph,
    squeezed,
    width_of,
    wrap,
)
from trendtop.tui.console.draw.themes import role_of
from trendtop.tui.console.widgets.detail import VolumePane
from trendtop.tui.console.widgets.pane import ListPane, Pane
from trendtop.tui.console.widgets.rows import breaking_in_words, who_cares

MIN_POSTS_A_SHARE = 8
"""Bins are merged until they average this many posts of known sentiment, or their shares would be noise."""
MIN_BAR_WIDTH = 5
_LABEL_WIDTH, _FIGURE_WIDTH = 8, 5
_TONE_ROLES = {"positive": "good", "negative": "bad"}


class LeadPane(Pane):
    """This pane heads the page with the storyline's title and headline, its size, and who cares."""

    TITLE = "Storyline"

    def title(self) -> Line:
        """Give the storyline's own title, after the mark if it is breaking."""
        topic, storyline = self.view.topic, self.view.storyline
        mark: Line = [("● ", "alarm")] if storyline and storyline.breaking else []
        return [*mark, (topic.topic, "title")] if topic else super().title()

    def edge_role(self) -> str:
        """Draw the box in red while the storyline is breaking."""
        return "bad" if self.view.storyline and self.view.storyline.breaking else "chart"

    def corner(self) -> Line:
        """Say for how long it has been breaking or, if it is not, when it began."""
        if (storyline := self.view.storyline) is None:
            return []
        since = storyline.since.timestamp()
        began = [(f"since {numerals.stamp_within(since, self.view.clock - since)}", "dim")]
        return breaking_in_words(storyline, self.view.clock) or began

    def footing(self) -> Line:
        """Name as many of its topics as fit, and count the rest."""
        names = self.view.storyline.topics if self.view.storyline else []
        shown = squeezed([(0, [(name, "dim")]) for name in names[:20]], self.size.width - 13, " · ")
        rest = len(names) - (len(shown) + 1) // 2
        return [*shown, (f" +{rest}", "dim")] if rest else shown

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the headline with its author and time, and under it the figures."""
        view, topic, storyline = self.view, self.view.topic, self.view.storyline
        if topic is None or storyline is None:
            return paragraph("It is not among the storylines at this time.", width)
        lines = paragraph("None of its posts can be shown as a headline.", width)
        byline: Line = []
        if (headline := storyline.headline) and view.unmuted([headline]):
            lines = clipped(paragraph(headline.text, width, "strong"), height - 1)
            byline = [
                (account_name(headline.handle, ""), "accent"),
                (f" {_when(headline, view.clock)}", "dim"),
            ]
        size = [
            (numerals.short(topic.authors), "strong"),
            (" people" if topic.authors != 1 else " person", "dim"),
        ]
        posts = [(numerals.short(topic.posts), "text"), (" posts" if topic.posts != 1 else " post", "dim")]
        who = who_cares(topic, width - width_of(size + byline) - 6)
        if topic.communities and not topic.marks:
            best = topic.communities[0]
            sentence = [(describe(best.values, best.support), role_of(next(iter(best.values), "")))]
            who = sentence if width_of(size + sentence + byline) + 6 <= width else who
        yesterday = [(text, "text") for text in [against_yesterday(storyline)] if text]
        figures = squeezed(
            [(2, size), (0, posts), (1, yesterday), (1, who)], width - width_of(byline) - 2, " · "
        )
        return [*lines, *[[]] * (height - 1 - len(lines)), apart(figures, byline, width)]


class CoursePane(VolumePane):
    """This pane charts a storyline's posts over time and, on the same axis, the shares of each sentiment."""

    def heading(self) -> Line:
        """Say that the sentiment is charted too, if it is."""
        also: Line = [("and sentiment", "title")] if self._tones() else []
        return squeezed([(1, also), (0, super().heading())], self.size.width - 13, " ")

    def _tones(self) -> dict[str, list[int]]:
        """Return the posts of each sentiment in the spans of the volume, if enough are known to chart."""
        detail = self.view.detail if self.view.detail is self.view.frame.detail else None
        tones = detail.sentiment if detail else {}
        return tones if sum(map(sum, tones.values())) >= MIN_POSTS_A_SHARE else {}

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the volume, a strip each for the positive and the negative share, and the times."""
        if not (tones := self._tones()) or height < 5:
            return super().draw(width, height)
        room, rows = width - _LABEL_WIDTH - 1 - _FIGURE_WIDTH, 1 if height < 10 else 2
        *chart, axis = super().draw(room, height - 2 * rows)
        known = [sum(counts) for counts in zip(*tones.values(), strict=True)]
        most = min(sum(known) // MIN_POSTS_A_SHARE, room)
        shares = {
            name: [
                part / max(whole, MIN_POSTS_A_SHARE)
                for part, whole in zip(
                    merged(tones.get(name, [0] * len(known)), most), merged(known, most), strict=True
                )
            ]
            for name in _TONE_ROLES
        }
        # One scale for both, which leaves a little air under the strip above.
        peak = max(map(max, shares.values())) * (1 + 0.2 / rows)
        lines = _labelled("posts", chart, "")
        for name, role in _TONE_ROLES.items():
            *upper, floor = columns(shares[name], room, rows, peak)
            strip = [[(row, role)] for row in upper]
            strip.append([("▁", "faint") if block == " " else (block, role) for block in floor])
            lines += _labelled(name, strip, numerals.percent(sum(tones.get(name, [])) / sum(known)))
        return [*lines, *_labelled("", [axis], "")]


def _labelled(label: str, chart: list[Line], figure: str) -> list[Line]:
    """Put a label before a chart's last row, and a figure after it."""
    lines = [[*cell("", _LABEL_WIDTH), *line] for line in chart[:-1]]
    return [*lines, [*cell(label, _LABEL_WIDTH, "dim"), *chart[-1], (f"{figure:>{_FIGURE_WIDTH}}", "text")]]


class PhrasesPane(Pane):
    """This pane lists the phrases that the storyline's posts use far more than other posts do."""

    TITLE = "Phrases"
    SUBTITLE = "that stand out"
    SHOWS_DETAIL = True

    def footing(self) -> Line:
        """Say what the percentages are of."""
        detail = self.view.detail
        return [("share of its texts", "dim")] if detail and detail.phrases else []

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw each phrase with the share of the storyline's distinct texts that have it."""
        detail = self.view.detail
        if not (detail and detail.phrases):
            why = (
                "Too few of its people share a phrase."
                if self.view.storyline
                else "Only a storyline has these."
            )
            return paragraph(self.why_no_detail() or why, width)
        phrases = sorted(detail.phrases[:height], key=lambda phrase: -phrase.share)
        text_width = column_width((phrase.text for phrase in phrases), width - 5)
        bar_width = width - text_width - 6
        if bar_width < MIN_BAR_WIDTH:
            text_width, bar_width = width - 5, 0
        return [
            [
                *cell(phrase.text, text_width, "strong" if index < 3 else "text"),
                *bar(phrase.share / phrases[0].share, bar_width, "accent"),
                (f"{numerals.percent(phrase.share):>4}", "dim"),
            ]
            for index, phrase in enumerate(phrases)
        ]


class HeadlinesPane(ListPane[HeadlinePost]):
    """This pane lists the best post of each stage of the story."""

    TITLE = "Headlines"
    SUBTITLE = "newest first"
    SHOWS_DETAIL = True

    def items(self) -> dict[str, HeadlinePost]:
        """Return the headlines that are not muted. Without a detail, only the present one is known."""
        detail, storyline = self.view.detail, self.view.storyline
        present = [storyline.headline] if storyline and storyline.headline else []
        return self.view.unmuted(detail.headlines[::-1] if detail and detail.headlines else present)

    def why_empty(self) -> str:
        """Say that there has been no headline."""
        return self.why_no_detail() or "None of its posts can be shown as a headline."

    def draw_item(self, item: HeadlinePost, width: int, height: int) -> list[Line]:
        """Draw a headline on a rail of times, in as many lines as leave room for the others."""
        items = list(self.items().values())
        newest = item == items[0]
        stamp_width = len(_when(items[-1], self.view.clock))
        stamp = cell(_when(item, self.view.clock), stamp_width, "dim", right=True)
        text = [(item.text, "text"), (f" {account_name(item.handle, '')}", "dim")]
        lines = clipped(wrap(text, width - stamp_width - 3), max(height // len(items), 1))
        rail = [*cell("", stamp_width), (" " if item == items[-1] else "│", "faint"), GAP]
        return [
            [*stamp, ("●", "accent" if newest else "faint"), GAP, *lines[0]],
            *([*rail, *line] for line in lines[1:]),
        ]


def _when(post: HeadlinePost, clock: float) -> str:
    time = post.time.timestamp()
    return numerals.stamp(time, "%H:%M" if abs(clock - time) < SECONDS_IN["d"] else "%b %d %H:%M")
