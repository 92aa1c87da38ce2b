"""The user's TOML file. Flags come first, then `TRENDTOP_*` variables, then this."""

import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from trendtop.core.common.errors import SettingsError
from trendtop.core.common.folders import config_folder

NOT_OPTIONS = ("alerts", "x_token", "x_bearer_token", "mastodon_token", "mastodon_server")


def config_path() -> Path:
    return Path(os.environ.get("TRENDTOP_CONFIG") or config_folder() / "config.toml")


def read_config() -> dict[str, Any]:
    """Keys as flags spell them (min-authors) or as variables do (MIN_AUTHORS) become min_authors."""
    path = config_path()
    if not path.exists() and not os.environ.get("TRENDTOP_CONFIG"):
        return {}
    try:
        config = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path} is not TOML in UTF-8 ({error}); mend it or move it away") from None
    return {key.lower().replace("-", "_"): value for key, value in config.items()}


def option_defaults() -> dict[str, Any]:
    """The file's options as click wants them: text, so that they are checked just as flags are."""
    from trendtop.tui.cli.options import CONFIGURABLE

    defaults: dict[str, Any] = {}
    for key, value in read_config().items():
        if key in NOT_OPTIONS:
            continue
        if key not in CONFIGURABLE:
            hint = "".join(
                f" (did you mean {near}?)"
                for near in get_close_matches(key, [*CONFIGURABLE, *NOT_OPTIONS], 1)
            )
            raise SettingsError(
                f"{config_path()}: there is no setting {key!r}{hint}; mend or remove that line"
            )
        name, multiple = CONFIGURABLE[key]
        items = [f"{left}={right}" for left, right in value.items()] if isinstance(value, dict) else value
        defaults[name] = (
            list(map(str, items if isinstance(items, list) else [items])) if multiple else str(value)
        )
    return defaults
