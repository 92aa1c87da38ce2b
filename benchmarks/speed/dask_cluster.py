"""A dask scheduler in a process of its own, on loopback."""

import subprocess
import sys
from pathlib import Path


def start_scheduler(address_file: Path) -> subprocess.Popen[bytes]:
    options = ["--host", "127.0.0.1", "--port", "0", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [
        sys.executable,
        "-m",
        "distributed.cli.dask_scheduler",
        *options,
        "--scheduler-file",
        str(address_file),
    ]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
