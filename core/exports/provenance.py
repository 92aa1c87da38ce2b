"""Records what it takes to get the same result again."""

import os
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import msgspec
from msgspec import Struct

from trendtop.core.model.events import Gap
from trendtop.core.model.settings import Settings, format_duration
from trendtop.core.wording.gaps import gaps_in_words
from trendtop.core.wording.phrases import STOPPED_EARLY, SYNTHETIC
from trendtop.core.wording.zones import zone_name

_SETTINGS_THAT_NAME_FILES = ("baseline", "follows", "accounts", "profiles")
_SETTINGS_FOR_RANKING = ("window", "top", "rank", "pin", "mute", "group", "min_authors")


class Provenance(Struct):
    """Says how a result was made. Every export and figure carries it, without any folder's name.

    >>> from trendtop.core import Settings
    >>> from trendtop.core.exports import Provenance
    >>> record = Provenance(Settings(seed=7), ["captures/monday.jsonl"], every=300).record()
    >>> record["inputs"], record["seed"], record["settings"]["every"]
    (['monday.jsonl'], 7, '5m')
    """

    settings: Settings
    """The settings of the engine that gave the result."""
    inputs: list[str]
    """The paths that were read, or a source's name. An export never overwrites one of these."""
    synthetic: bool = False
    """True if the posts are invented; the export then says so."""
    every: float | None = None
    """The seconds between snapshots, where that was fixed."""
    windowed: bool = True
    """False for a topic's story, which covers the whole input and ranks nothing."""
    interrupted: bool = False
    """True if reading was stopped before the end of the input; the export then says so."""
    gaps: list[Gap] = []
    """The spans from which the input's posts are missing, besides those that its snapshots tell of."""
    by_topic: bool = False
    """True to lead with topics and not storylines, as any `rank` but the default also does."""

    def input_names(self) -> list[str]:
        """Return the inputs' names without their folders; "-" becomes "standard input"."""
        return [_name(path) for path in self.inputs]

    def stated_settings(self) -> dict[str, Any]:
        """Return the settings that bear on the result, by name, with files named without their folders."""
        settings = self.settings
        stated: dict[str, Any] = msgspec.structs.asdict(settings)
        stated |= {name: [_name(path) for path in stated[name]] for name in _SETTINGS_THAT_NAME_FILES}
        stated["lexica"] = settings.lexica and _name(settings.lexica)
        stated["window"] = settings.capacity if settings.span is None else format_duration(settings.span)
        stated["every"] = self.every and format_duration(self.every)
        idle = ("workers", *(() if self.windowed else _SETTINGS_FOR_RANKING))
        return {
            key: value for key, value in stated.items() if key not in idle and value not in (None, (), [])
        }

    def record(self) -> dict[str, Any]:
        """Return the provenance for programs: the `provenance` object of a JSON export."""
        return {
            "program": "trendtop",
            "version": version("trendtop"),
            "inputs": self.input_names(),
            "synthetic": self.synthetic,
            "time_zone": "UTC",
            "seed": self.settings.seed,
            "settings": self.stated_settings(),
            "interrupted": self.interrupted,
            "gaps": self.gaps,
        }

    def warnings(self) -> list[str]:
        """Return the sentences that a reader must see before the result."""
        missing = [gaps_in_words(self.gaps)] if self.gaps else []
        return [SYNTHETIC] * self.synthetic + [STOPPED_EARLY] * self.interrupted + missing

    def in_words(self) -> dict[str, str]:
        """Return the provenance for people: a line of text under each heading."""
        settings = self.stated_settings().items()
        return {
            "Version": f"trendtop {version('trendtop')}",
            "Inputs": ", ".join(self.input_names()) + (" (synthetic)" if self.synthetic else ""),
            "Time zone": zone_name(),
            "Seed": str(self.settings.seed),
            "Settings": ", ".join(f"{name}={json_text(value)}" for name, value in settings),
        }


def json_text(value: object) -> str:
    """Encode a value as compact JSON."""
    return msgspec.json.encode(value).decode()


def _name(path: str) -> str:
    # A file's name need not be valid Unicode.
    name = os.fsencode(PurePath(path).name or path).decode(errors="replace")
    return "standard input" if path == "-" else name
