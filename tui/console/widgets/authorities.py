"""Whom to read on the selected topic."""

import re

from trendtop.core.common.text import fold
from trendtop.core.model.snapshot import Authority
from trendtop.tui.console import choices
from trendtop.tui.console.draw.charts import bar
from trendtop.tui.console.draw.lines import Line, cell, column_width, joined, paragraph
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.community import NOTHING_SELECTED
from trendtop.tui.console.widgets.pane import ListPane


def account_name(account_id: str, handle: str) -> str:
    return f"@{handle}" if handle else account_id


def is_muted(view: View, account_id: str, handle: str) -> bool:
    """The analysis leaves muted accounts out, but not from frames made before the mute."""
    names = {fold(name.removeprefix("@")) for name in view.settings.mute_accounts}
    return fold(account_id) in names or fold(handle) in names


def _leading_clauses(reason: str, width: int) -> str:
    """Cut where it still reads whole: "412 reposters", rather than "412 reposters ov…"."""
    ends = [match.start() for match in re.finditer(r", | over |$", reason)]
    return reason[: max((end for end in ends if end <= width), default=None)]


class Authorities(ListPane):
    TITLE = "Authorities"

    def _authorities(self) -> list[Authority]:
        topic = self.view.topic
        listed = topic.authorities if topic else []
        return [authority for authority in listed if not is_muted(self.view, authority.id, authority.handle)]

    def _current(self) -> Authority | None:
        return next((authority for authority in self._authorities() if authority.id == self.cursor), None)

    def items(self) -> list[str]:
        return [authority.id for authority in self._authorities()]

    def open(self) -> None:
        if authority := self._current():
            self.console.show("authority", authority)

    def mute(self) -> None:
        if authority := self._current():
            choices.mute_account(self.view, authority.id, authority.handle)

    def link(self) -> str:
        authority = self._current()
        return authority.link if authority else ""

    def heading(self) -> Line:
        return [("whom to read", "dim")]

    def footing(self) -> Line:
        clause = self._unshown_note.rpartition("; ")[2]
        return [(clause, "dim")] if 0 < len(clause) <= self.size.width - 6 else []

    def draw(self, width: int, height: int) -> list[Line]:
        self._unshown_note = ""
        topic, authorities = self.view.topic, self._authorities()
        if topic is None:
            return self.explain(NOTHING_SELECTED, width)
        if not authorities:
            settled = self.view.detail or self.view.frame.complete
            return self.explain(topic.authority_note or ("None found." if settled else "Looking…"), width)

        names = [account_name(authority.id, authority.handle) for authority in authorities]
        name_width = column_width(names, min(max(width // 3, 16), 28))
        bar_width = 0 if width < 44 else 6 if width < 70 else 12
        best = max(authority.score for authority in authorities) or 1
        room = width - name_width - 1 - (bar_width and bar_width + 1) - 5 * self.view.numbers
        lines = []
        for index in self.visible_rows(height):
            authority = authorities[index]
            reason: Line = [(_leading_clauses(authority.reason, room), "dim")]
            caution: Line = [(authority.caution, "warn")] if authority.caution else []
            lines.append(
                [
                    *cell(names[index], name_width, "warn" if caution else "strong"),
                    *bar(authority.score / best, bar_width, "accent"),
                    *(cell(f"{authority.score:.2f}", 4) if self.view.numbers else []),
                    *joined([caution, reason], " · "),
                ]
            )
        note = paragraph(topic.authority_note, width) if topic.authority_note else []
        spare = height - len(lines) - len(note)
        self._unshown_note = topic.authority_note if spare < 0 else ""
        return lines if spare < 0 else lines + [[]] * spare + note
