"""What the user is told about their input: each thing once, however often it is read, and briefly."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from trendtop.core.common.callbacks import OnNote
from trendtop.core.common.text import clean
from trendtop.core.formats.layout import Layout
from trendtop.core.sources.jobs import NAMED_PROBLEMS, Part

_MOST_NAMED = {
    "bad lines": NAMED_PROBLEMS,
    "skipped files": 5,
    "damaged files": 5,
    "dates": 3,
    "layouts": 12,
    "": 12,
}


class Notes:
    def __init__(self, on_note: OnNote) -> None:
        self.layouts: dict[str, Layout] = {}
        self._on_note = on_note
        self._told: dict[str, set[str]] = {kind: set() for kind in _MOST_NAMED}
        self._choices: set[str] = set()
        self._summed_up: Counter[str] = Counter()

    def tell(self, text: str, kind: str = "") -> None:
        told = self._told[kind]
        if text not in told and (len(told) < _MOST_NAMED[kind] or kind.endswith("files")):
            told.add(text)
            if len(told) <= _MOST_NAMED[kind]:
                self._on_note(clean(text))

    def skipped(self, reason: Exception) -> None:
        self.tell(f"skipped: {reason}", "skipped files")

    def layout(self, name: str, layout: Layout) -> None:
        self.layouts[name] = layout
        for note in layout.notes:
            if note not in self._choices:
                self._choices.add(note)
                self.tell(f"{name}: {note}", "layouts")

    def unsorted(self, name: str) -> None:
        self.tell(f"{name} goes back in time; a pipe or a recording is read as it comes")

    def repaired(self, name: str, stated: float, taken: float) -> None:
        self.tell(
            f"{name}: a post dated {_date(stated)} is far ahead of the rest; read as {_date(taken)}", "dates"
        )

    def sum_up(self) -> None:
        for kind in ("skipped files", "damaged files"):
            if (more := len(self._told[kind]) - _MOST_NAMED[kind] - self._summed_up[kind]) > 0:
                self._summed_up[kind] += more
                self._on_note(f"and {more:,} more {kind if more > 1 else kind[:-1]}")

    def watch(self, parts: Iterable[Part | None]) -> Iterator[Part | None]:
        """Pass a lane's parts on, naming their problems by file and line."""
        name, lines = "", 0
        for part in parts:
            if part:
                if part.name != name:
                    name, lines = part.name, 0
                for line, reason in part.problems:
                    self.tell(f"{name}, line {lines + line:,}: {reason}", "bad lines")
                lines += part.lines
                if part.damage:
                    self.tell(f"{name} {part.damage}; its posts up to there were read", "damaged files")
            yield part


def _date(time: float) -> str:
    return str(np.datetime64(int(time), "s")).replace("T", " ")
