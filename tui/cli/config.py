"""Reads the user's config file. A flag comes first, then its `TRENDTOP_*` variable, then this file."""

import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from trendtop.core.common.errors import SettingsError
from trendtop.core.common.folders import config_folder
from trendtop.tui.cli.options import CONFIGURABLE

NOT_OPTIONS = ("alerts", "x_token", "x_bearer_token", "mastodon_token", "mastodon_server")
"""The keys that their commands read for themselves."""


def config_path() -> Path:
    """Return the file that `TRENDTOP_CONFIG` names, or else the usual one, which need not exist."""
    return Path(os.environ.get("TRENDTOP_CONFIG") or config_folder() / "config.toml")


def read_config() -> dict[str, Any]:
    """Read the file, if there is one. The keys min-authors and MIN_AUTHORS both become min_authors."""
    path = config_path()
    if not path.exists() and not os.environ.get("TRENDTOP_CONFIG"):
        return {}
    try:
        config = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path} is not TOML in UTF-8 ({error}); correct it or move it away") from None
    return {key.lower().replace("-", "_"): value for key, value in config.items()}


def option_defaults() -> dict[str, Any]:
    """Return the file's options as click's `default_map`. They become text, to be checked as flags are."""
    defaults: dict[str, Any] = {}
    for key, value in read_config().items():
        if key in CONFIGURABLE:
            name, multiple = CONFIGURABLE[key]
            items = [f"{left}={right}" for left, right in value.items()] if isinstance(value, dict) else value
            texts = list(map(str, items if isinstance(items, list) else [items]))
            defaults[name] = texts if multiple else str(value)
        elif key not in NOT_OPTIONS:
            near = get_close_matches(key, [*CONFIGURABLE, *NOT_OPTIONS], 1)
            problem = f"there is no setting {key!r}" + (f" (did you mean {near[0]}?)" if near else "")
            raise SettingsError(f"{config_path()}: {problem}; correct or remove that line")
    return defaults
