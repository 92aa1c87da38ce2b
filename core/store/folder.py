"""What a store's folder holds, and how it is kept within its size. It loads no NumPy."""

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct, field

from trendtop.core.common.errors import TrendtopError, unreadable
from trendtop.core.common.files import atomic_write
from trendtop.core.model.settings import Settings

STORE_VERSION = 1
MANIFEST = "trendtop-store.json"
LEDGER = "spent"
"""The file that says how much of X's budget has gone."""
DEFAULT_KEEP = timedelta(days=7)
DEFAULT_MAX_BYTES = 20 * 10**9
MAX_SPARE_BYTES = 10**9
SPARE_SHARE = 0.05
"""A store leaves this share of its disk free, or `MAX_SPARE_BYTES` if that is less."""
MAX_PART_BYTES = 10 * 10**6
MIN_PARTS = 20
"""A small cap gets smaller parts, so that removing one loses little."""
MAX_PART_AGE = timedelta(minutes=15)
"""Deletes are carried out when their part ends."""

_PART_NAME = re.compile(r"stream(?:_part(\d{4,}))?\.jsonl\.zst")


class Manifest(Struct, kw_only=True):
    """Marks a folder as a store, and says what was last run on it."""

    version: int = STORE_VERSION
    service: str
    looks_up: bool = False
    """Whether a post may be shown only once its author has been looked up."""
    settings: Settings = field(default_factory=Settings)
    tracked: tuple[str, ...] = ()
    """What consoles asked to track, beside `settings.track`."""


class _Versioned(Struct):
    version: int


class Part(NamedTuple):
    """Names one file of a store's recording, and the files that are made from it."""

    number: int
    store: Path

    @property
    def path(self) -> Path:
        """The posts, named as any rotated recording's are."""
        suffix = f"_part{self.number:04}" if self.number > 1 else ""
        return self.store / "recording" / f"stream{suffix}.jsonl.zst"

    @property
    def index_file(self) -> Path:
        """Says where each post and account is in the part. It exists once the part has been sealed."""
        return self.store / "index" / f"{self.number}.npy"

    @property
    def cached(self) -> Path:
        """The part as it was analysed. It exists for as long as a restart would need it."""
        return self.store / "cache" / f"{self.number}.bin"

    def remove(self) -> None:
        """Delete all three."""
        for path in (self.cached, self.index_file, self.path):
            path.unlink(missing_ok=True)


def is_store(path: Path) -> bool:
    """Tell whether a path is a store's folder."""
    return (path / MANIFEST).is_file()


def parts_in(store: Path) -> list[Part]:
    """Return the parts of a store's recording, oldest first."""
    matches = (_PART_NAME.fullmatch(path.name) for path in store.glob("recording/*"))
    return sorted(Part(int(match[1] or 1), store) for match in matches if match)


def read_manifest(store: Path) -> Manifest:
    """Read a store's manifest. Raises `TrendtopError` if this is no store, or one of a later version."""
    try:
        written = (store / MANIFEST).read_bytes()
        check_version(store, msgspec.json.decode(written, type=_Versioned).version)
        return msgspec.json.decode(written, type=Manifest)
    except (FileNotFoundError, NotADirectoryError):
        raise TrendtopError(f"{store} is not a store; `trendtop serve ... --store DIR` makes one") from None
    except OSError as error:
        raise unreadable(str(store), error) from None
    except msgspec.DecodeError as error:
        raise TrendtopError(
            f"{store / MANIFEST} is damaged ({error}); delete it, and `trendtop serve` will write it again"
        ) from None


def write_manifest(store: Path, manifest: Manifest) -> None:
    """Replace a store's manifest."""
    with atomic_write(store / MANIFEST, mode=0o600) as file:
        file.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def check_version(store: Path, version: int) -> None:
    """Refuse a store that a later release has written."""
    if version > STORE_VERSION:
        raise TrendtopError(
            f"{store} is a store of version {version}, and this trendtop reads up to {STORE_VERSION};"
            " upgrade trendtop. Nothing was changed"
        )


@dataclass(frozen=True)
class StorePlan:
    """Says where a store is, and how much it keeps."""

    folder: Path
    keep: timedelta = DEFAULT_KEEP
    """Of stream time, back from the newest post."""
    max_bytes: int = DEFAULT_MAX_BYTES

    @property
    def part_bytes(self) -> int:
        """The size at which a part of the recording ends."""
        return min(MAX_PART_BYTES, self.max_bytes // MIN_PARTS)

    def make_room(self) -> str:
        """Remove the oldest parts while the store is over its cap, or its disk is nearly full.

        Returns why, in words, if any went. The part that is being written always stays.
        """
        disk = shutil.disk_usage(self.folder)
        over_cap = size_of(*self.folder.rglob("*")) + self.part_bytes - self.max_bytes
        short = min(MAX_SPARE_BYTES, int(disk.total * SPARE_SHARE)) - disk.free
        excess, reason = max(over_cap, short), ""
        for part in parts_in(self.folder)[:-1] if excess > 0 else ():
            excess -= size_of(part.path, part.index_file, part.cached)
            part.remove()
            reason = "its disk is nearly full" if short > over_cap else "it has reached --max-size"
            if excess <= 0:
                break
        return reason

    def remove_oldest(self) -> bool:
        """Remove the oldest part, and return whether there was one besides the newest."""
        earlier = parts_in(self.folder)[:-1]
        if earlier:
            earlier[0].remove()
        return bool(earlier)


def size_of(*paths: Path) -> int:
    """Return the bytes in these files. One that has gone counts for nothing."""
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total
