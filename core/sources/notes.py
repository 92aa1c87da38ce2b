"""Tells the user about their input: each thing once, however often it is read, and briefly."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from trendtop.core.common.callbacks import OnNote
from trendtop.core.common.text import clean
from trendtop.core.formats.layout import MAX_PROBLEMS, Layout

_MAX_NOTES = {
    "bad line": MAX_PROBLEMS,
    "skipped": 5,
    "damaged": 5,
    "date": 3,
    "remark": 3,
    "layout": 12,
    "other": 12,
}
_COUNTED = ("skipped", "damaged")
"""The kinds of file that are still counted once no more of them are named."""


class Notes:
    """Passes sentences to `on_note`, without repeats and up to a limit for each kind."""

    def __init__(self, on_note: OnNote) -> None:
        self.layouts: dict[str, Layout] = {}
        self.first_blocks: dict[str, Any] = {}
        """Each pipe's first block, since it cannot be read again."""
        self._on_note = on_note
        self._seen: defaultdict[str, set[str]] = defaultdict(set)
        self._choices: set[str] = set()
        self._untold: Counter[str] = Counter()

    def tell(self, text: str, kind: str = "other") -> None:
        """Pass a note on, unless it is a repeat or its kind has reached its limit."""
        seen = self._seen[kind]
        if text not in seen and len(seen) < _MAX_NOTES[kind]:
            seen.add(text)
            self._on_note(clean(text))
        elif text not in seen and kind in _COUNTED:
            seen.add(text)
            self._untold[kind] += 1

    def layout(self, name: str, layout: Layout) -> None:
        """Record a file's layout, and tell the choices in it that no earlier file had."""
        self.layouts[name] = layout
        for note in layout.notes:
            if note not in self._choices:
                self._choices.add(note)
                self.tell(f"{name}: {note}", "layout")

    def is_about_layout(self, text: str) -> bool:
        """Return whether a note that was passed on came from `layout`."""
        return text in map(clean, self._seen["layout"])

    def corrected(self, name: str, stated: float, taken: float) -> None:
        """Tell that a post's absurd time was replaced."""
        old, new = (str(np.datetime64(int(time), "s")).replace("T", " ") for time in (stated, taken))
        self.tell(f"{name}: a post dated {old} is far ahead of the rest; read as {new}", "date")

    def sum_up(self) -> None:
        """Tell how many skipped and damaged files have gone unnamed since the last call."""
        for kind in _COUNTED:
            if more := self._untold.pop(kind, 0):
                self._on_note(f"and {more:,} more {kind} {'files' if more > 1 else 'file'}")
