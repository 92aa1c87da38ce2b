"""Keeps mutes from one run to the next, in a small JSON file beside the config file."""

from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.files import atomic_write
from trendtop.core.common.folders import config_folder
from trendtop.core.common.text import fold
from trendtop.core.model.settings import Settings

MuteKind: TypeAlias = Literal["mute", "mute_accounts"]
"""The field of `Settings`, and the list in the file, that holds a mute."""


def _path() -> Path:
    return config_folder() / "mutes.json"


def _read() -> dict[str, list[str]]:
    """Read the whole file, so that lists under names that a later release adds are kept."""
    try:
        return msgspec.json.decode(_path().read_text(encoding="utf-8-sig"), type=dict[str, list[str]])
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot read the mutes in {_path()} ({error}); fix or delete it") from None


def with_remembered(settings: Settings) -> Settings:
    """Return the settings with the stored mutes added. A damaged file raises `SettingsError`."""
    stored = _read()
    return settings.changed(
        mute=tuple(dict.fromkeys([*settings.mute, *stored.get("mute", [])])),
        mute_accounts=tuple(dict.fromkeys([*settings.mute_accounts, *stored.get("mute_accounts", [])])),
    )


def with_mute(names: tuple[str, ...], name: str, muted: bool) -> tuple[str, ...]:
    """Return `names` with `name` added at the end, or taken out if not `muted`, ignoring case."""
    others = tuple(other for other in names if fold(other) != fold(name))
    return (*others, name) if muted else others


def remember(kind: MuteKind, name: str, muted: bool) -> None:
    """Store a mute, or remove one. The file is read again first, since another console may change it."""
    stored = _read()
    stored[kind] = list(with_mute(tuple(stored.get(kind, [])), name, muted))
    path = _path().resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            file.write(msgspec.json.format(msgspec.json.encode(stored)) + b"\n")
    except OSError as error:
        raise TrendtopError(f"cannot write {path} ({error.strerror}), so this lasts until you quit") from None
