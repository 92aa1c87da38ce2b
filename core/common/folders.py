"""Where the user's settings and downloads live. `TRENDTOP_HOME` puts them all in one folder."""

import os
from pathlib import Path

import platformdirs


def config_folder() -> Path:
    """Return the folder of `config.toml` and `mutes.json`."""
    return Path(os.environ.get("TRENDTOP_HOME") or platformdirs.user_config_dir("trendtop"))


def data_folder() -> Path:
    """Return the folder for downloads, such as the lexica."""
    return Path(os.environ.get("TRENDTOP_HOME") or platformdirs.user_data_dir("trendtop"))
