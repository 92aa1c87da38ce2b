"""Mutes that outlast a run, in a small JSON file beside the config file."""

import os
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.folders import config_folder
from trendtop.core.common.text import fold
from trendtop.core.model.settings import Settings

MuteKind: TypeAlias = Literal["mute", "mute_accounts"]
"""The setting that holds it."""


def _path() -> Path:
    return config_folder() / "mutes.json"


def _read() -> dict[str, list[str]]:
    """Lists under other names, which a later release may add, are kept as they are."""
    try:
        return msgspec.json.decode(_path().read_text(encoding="utf-8-sig"), type=dict[str, list[str]])
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"cannot read the mutes in {_path()} ({error}); mend or delete that file"
        ) from None


def with_remembered(settings: Settings) -> Settings:
    stored = _read()
    return settings.changed(
        mute=tuple(dict.fromkeys([*settings.mute, *stored.get("mute", [])])),
        mute_accounts=tuple(dict.fromkeys([*settings.mute_accounts, *stored.get("mute_accounts", [])])),
    )


def with_mute(names: tuple[str, ...], name: str, muted: bool) -> tuple[str, ...]:
    others = tuple(other for other in names if fold(other) != fold(name))
    return (*others, name) if muted else others


def remember(kind: MuteKind, name: str, muted: bool) -> None:
    """Reads the file again first, since another console may have changed it."""
    stored = _read()
    stored[kind] = list(with_mute(tuple(stored.get(kind, [])), name, muted))
    path = _path().resolve()
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(stored)) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise TrendtopError(f"cannot write {path} ({error.strerror}), so this lasts until you quit") from None
