"""Downloads the WWBP lexica, whose licence does not let trendtop ship them."""

import hashlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.files import atomic_write
from trendtop.core.enrich.attributes.lexica import FILES

ADDRESS = "https://raw.githubusercontent.com/wwbp/lexica/abaff9a1ae90757cfe77770fafbfcd16c92cd992/age_gender"
LICENCE = """\
The age and gender lexica are by the World Well-Being Project: Sap et al. (2014),
"Developing Age and Gender Predictive Lexica over Social Media", EMNLP.

Their licence is Creative Commons Attribution-NonCommercial-ShareAlike 3.0:
  - you may not use them for commercial purposes;
  - you must credit their authors;
  - what you make from them and share must carry the same licence.
The full terms are at https://creativecommons.org/licenses/by-nc-sa/3.0/legalcode"""
MAX_FILE_BYTES = 4 << 20
TIMEOUT_SECONDS = 30


def download(folder: Path, address: str = ADDRESS) -> None:
    """Download both lexica from the web folder at `address` into `folder`.

    Nothing is written unless both have the published checksums. Any failure raises `TrendtopError`.
    """
    if not address.lower().startswith(("http://", "https://")):
        raise SettingsError(
            "--url must start with http:// or https://, and name the folder that holds both files"
        )
    contents = {name: _fetch(address, name, checksum) for name, checksum in FILES.items()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            with atomic_write(folder / name) as file:
                file.write(content)
    except OSError as error:
        raise TrendtopError(
            f"cannot write to {folder}: {error.strerror}; set TRENDTOP_HOME to another folder"
        ) from None


def _fetch(address: str, name: str, checksum: str) -> bytes:
    try:
        with urlopen(f"{address.rstrip('/')}/{name}", timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read(MAX_FILE_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", None) or type(error).__name__
        raise TrendtopError(
            f"cannot download {name}: {reason}; check the network, or name a mirror with --url"
        ) from None
    if hashlib.sha256(content).hexdigest() != checksum:
        raise TrendtopError(
            f"{name} is not the published file (its checksum differs); try another mirror with --url"
        )
    return content
