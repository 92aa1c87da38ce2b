"""How a long job reports to whoever started it."""

import logging
import os
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import TypeAlias


class Stage(StrEnum):
    """What a job is doing. The value is the label that a progress bar shows."""

    CONNECTING = "Connecting"
    UNPACKING = "Unpacking"
    OPENING = "Opening"
    SORTING = "Sorting"
    READING = "Reading"
    RANKING = "Ranking"
    FINDING_DELETES = "Finding deletes"
    REWRITING = "Rewriting"


Paths: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
"""One or more files, folders or archives; "-" is standard input."""
OnNote: TypeAlias = Callable[[str], None]
"""Receives a sentence for the user, such as the name of a skipped file."""
OnProgress: TypeAlias = Callable[[Stage, float | None], None]
"""Receives the job's stage and the share of it that is done, or None where that is unknown."""


def ignore(*told: object) -> None:
    """Do nothing: the default for a callback."""


def log_note(text: str) -> None:
    """Log a note as a warning of the logger "trendtop". Python prints those on standard error by default."""
    logging.getLogger("trendtop").warning(text)
