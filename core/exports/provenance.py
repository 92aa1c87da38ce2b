"""What it takes to get the same result again."""

import os
from datetime import timedelta
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import msgspec
from msgspec import Struct

from trendtop.core.model.settings import Settings, format_duration

TIME_ZONE = "UTC"
_SETTINGS_THAT_NAME_FILES = ("baseline", "follows", "accounts", "profiles")
_SETTINGS_FOR_RANKING = ("window", "top", "rank", "pin", "mute", "group", "min_authors")


class Provenance(Struct):
    settings: Settings
    inputs: list[str]
    """Paths, or a source's name. Only a path's last part is written out."""
    synthetic: bool = False
    every: float | None = None
    """Seconds between snapshots, where that was fixed."""
    windowed: bool = True
    """False for a topic's story, which covers the whole input and ranks nothing."""

    def input_names(self) -> list[str]:
        return [_name(path) for path in self.inputs]

    def stated_settings(self) -> dict[str, Any]:
        """All that bear on a result, spelled as in the config file, with no path of this machine."""
        settings = self.settings
        stated: dict[str, Any] = msgspec.structs.asdict(settings)
        stated |= {name: [_name(path) for path in stated[name]] for name in _SETTINGS_THAT_NAME_FILES}
        stated["lexica"] = settings.lexica and _name(settings.lexica)
        window = settings.window
        stated["window"] = (
            format_duration(window.total_seconds()) if isinstance(window, timedelta) else settings.capacity
        )
        stated["every"] = self.every and format_duration(self.every)
        idle = ("workers", *(() if self.windowed else _SETTINGS_FOR_RANKING))
        return {
            name: value for name, value in stated.items() if name not in idle and value not in (None, (), [])
        }

    def record(self) -> dict[str, Any]:
        return {
            "program": "trendtop",
            "version": version("trendtop"),
            "inputs": self.input_names(),
            "synthetic": self.synthetic,
            "time_zone": TIME_ZONE,
            "seed": self.settings.seed,
            "settings": self.stated_settings(),
        }

    def in_words(self) -> dict[str, str]:
        settings = self.stated_settings().items()
        return {
            "Version": f"trendtop {version('trendtop')}",
            "Inputs": ", ".join(self.input_names()) + (" (synthetic)" if self.synthetic else ""),
            "Time zone": TIME_ZONE,
            "Seed": str(self.settings.seed),
            "Settings": ", ".join(
                f"{name}={msgspec.json.encode(value).decode()}" for name, value in settings
            ),
        }


def _name(path: str) -> str:
    # A file's name need not be valid Unicode.
    name = os.fsencode(PurePath(path).name or path).decode(errors="replace")
    return "standard input" if path == "-" else name
