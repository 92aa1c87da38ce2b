"""Draws who cares about the selected topic."""

from trendtop.core.model.attributes import BUILT_IN, INTEREST
from trendtop.core.model.snapshot import Community, Facet, Mark, Topic
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import describe, describe_briefly, value_name
from trendtop.core.wording.rings import MIN_NOTED_SHARE, share_in_words
from trendtop.tui.console.draw.charts import bar
from trendtop.tui.console.draw.lines import (
    Line,
    cell,
    column_width,
    joined,
    paragraph,
    shortened,
    squeezed,
    wrap,
)
from trendtop.tui.console.draw.themes import role_of
from trendtop.tui.console.widgets.pane import NOTHING_SELECTED, Pane

_MARK_MEANINGS: dict[str, str] = {
    Mark.ONE_POST: "nearly all of it is one post, reposted",
    Mark.SAME_TEXT: "nearly all its people typed or pasted the same words",
    Mark.EMPTY_ACCOUNTS: "most of its people have next to no followers",
    Mark.ONE_ACCOUNT: "nearly all of it comes from one account",
    Mark.RING: "most of its accounts act together: R shows the evidence",
    Mark.APPS: "most of its people post through unusual apps",
    Mark.ONE_APP: "most of its people post through one unusual app",
}


def _facet_name(facet: Facet, *, alone: bool) -> str:
    """Name a value. Without its attribute beside it, "23-29" must read "age 23-29"."""
    if alone:
        return describe_briefly({facet.attribute: facet.paths})
    return " or ".join(value_name(facet.attribute, path) for path in facet.paths)


def _facet_table(own: list[Facet], others: list[Facet], width: int) -> list[Line]:
    """Draw each value's share of the topic as a bar, with a tick at its share of everyone else."""
    facets = own + others
    attribute_width = 9 if width >= 52 else 0
    known_width = 7 if width >= 44 else 0
    names = [_facet_name(facet, alone=not attribute_width) for facet in facets]
    room = width - sum(column + 1 for column in (attribute_width, 4, 4, known_width) if column) - 1
    name_width = max(column_width(names, room * 2 // 3), min(room // 2, 14))
    lines = []
    for index, (facet, name) in enumerate(zip(facets, names, strict=True)):
        role = role_of(facet.attribute) if index < len(own) else "dim"
        lift = numerals.times(facet.share / facet.expected) if facet.expected else ""
        line = cell(facet.attribute, attribute_width, "dim")
        line += cell(name, name_width, role if index < len(own) else "text")
        line += bar(facet.share, room - name_width, role, facet.expected)
        line += cell(numerals.percent(facet.share), 4, right=True)
        line += cell(lift, 4, "strong" if index < len(own) else "dim", right=True)
        line += cell(f"n={numerals.short(facet.known)}", known_width, "dim")
        lines.append(line[:-1])
    return lines


def numbers_of(community: Community) -> list[Line]:
    """Return a community's ε, rp, icf and p-value, each as a labelled line."""
    values = {
        "ε": f"{community.focus:.2f}",
        "rp": f"{community.rp:.3f}",
        "icf": f"{community.icf:.3g}",
        "p": f"{community.p:.0e}" if community.p else "<1e-300",
    }
    return [[(f"{name} ", "dim"), (value, "text")] for name, value in values.items()]


class CommunityPane(Pane):
    """This pane describes the selected topic's best community, and the commonest values among its people."""

    TITLE = "Community"

    def heading(self) -> Line:
        """Name the topic."""
        topic = self.view.topic
        return [(topic.topic, "text")] if topic else []

    def footing(self) -> Line:
        """Give the share of authors for whom each attribute is known, leaving out those known for nobody."""
        coverage = self.view.frame.snapshot.window.coverage
        names = dict.fromkeys([*(name for name in BUILT_IN if name in coverage), *coverage])
        parts = [(0, [(f"{name} {numerals.percent(coverage[name])}", "dim")]) for name in names]
        known = squeezed(parts, self.size.width - 13, " · ")
        return [("known: ", "dim"), *known] if known else []

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw a summary, a table of values and any remarks, with blank lines between if there is room."""
        topic = self.view.topic
        if topic is None:
            return paragraph(NOTHING_SELECTED, width)
        best = topic.communities[0] if topic.communities else None
        own = best.facets if best else []
        focused = {facet.attribute for facet in own}
        others = [facet for facet in topic.makeup if facet.attribute not in focused]

        opening = self._summary(best, width) if best else paragraph(self._why_none(topic), width, "text")
        closing = self._reach(width) + self._remarks(topic, width)
        room = max(height - len(opening) - len(closing), len(own))
        table = _facet_table(own, others[: room - len(own)], width)
        footnotes = self._unfocused(best, width) if best else []
        blocks = [block for block in (opening, table, closing, footnotes) if block]
        airy = sum(map(len, blocks)) + len(blocks) - 1 <= height
        return [line for block in blocks for line in ([*block, []] if airy else block)]

    def _summary(self, best: Community, width: int) -> list[Line]:
        sentence = describe(best.values, best.support)
        lines = paragraph(sentence[:1].upper() + sentence[1:], width, "strong")
        share = [(numerals.percent(best.support), "text"), (f" of {numerals.short(best.known)} known", "dim")]
        against = [(", against ", "dim"), (numerals.percent(best.expected), "text")]
        lines.append(share + against + ([(" elsewhere", "dim")] if width >= 44 else []))
        if self.view.numbers:
            lines += wrap(joined(numbers_of(best), " "), width)
        return lines

    def _reach(self, width: int) -> list[Line]:
        """Name the interest groups in the order in which they were reached, on two lines at most."""
        detail = self.view.frame.detail
        reach = detail.reach if detail and detail is self.view.detail else []
        if len(reach) < 2:
            return [
                [("Only in ", "dim"), (value_name(INTEREST, each.path), "text"), (" so far", "dim")]
                for each in reach
            ]
        line: Line = [("Reached ", "dim")]
        for each in reach:
            later = (each.since - reach[0].since).total_seconds()
            line += [(" → ", "dim")] * (each is not reach[0]) + [(value_name(INTEREST, each.path), "text")]
            line += [(f" +{numerals.length(later)}", "dim")] * (later > 0)
        first, *rest = wrap(line, width)
        return [first, *([shortened(joined(rest, " "), width)] if rest else [])]

    def _why_none(self, topic: Topic) -> str:
        window = self.view.frame.snapshot.window
        if not topic.authors:
            return "It is not among the topics at this time."
        if not topic.rank and topic.authors < window.min_authors:
            return f"Too few people to judge: {topic.authors} of the {window.min_authors} needed."
        if not window.coverage:
            return "No community can be found: nothing is known about these authors."
        if topic.makeup and all(facet.expected is None for facet in topic.makeup):
            return "It fills the window, so there is nobody to compare its people with (see --baseline)."
        return "No community: no one group stands out among its people."

    @staticmethod
    def _remarks(topic: Topic, width: int) -> list[Line]:
        remarks: list[Line] = []
        for other in topic.communities[1:]:
            shares = f": {numerals.percent(other.support)} against {numerals.percent(other.expected)}"
            remarks.append([("Also ", "dim"), (describe_briefly(other.values), "text"), (shares, "dim")])
        if topic.marks:
            reasons = "; ".join(_MARK_MEANINGS.get(mark, mark) for mark in topic.marks)
            remarks.append([("Demoted: ", "bad"), (reasons, "dim")])
        if topic.ring_share >= MIN_NOTED_SHARE:
            remarks.append([("Rings: ", "warn"), (share_in_words(topic.ring_share), "dim")])
        if topic.aliases:
            remarks.append([("Same people as ", "dim"), (", ".join(topic.aliases[:6]), "text")])
        return [line for remark in remarks for line in wrap(remark, width)]

    def _unfocused(self, best: Community, width: int) -> list[Line]:
        coverage = self.view.frame.snapshot.window.coverage
        kinds = {
            "* no focus": [name for name in coverage if name not in best.values and name not in best.unknown],
            "⊥ too little known": [name for name in best.unknown if name in coverage],
        }
        notes = [f"{kind}: {', '.join(names)}" for kind, names in kinds.items() if names]
        return [line for note in notes for line in paragraph(note, width)]
