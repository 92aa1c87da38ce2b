"""Measures `serve` and `attach` against a loopback Jetstream. Nothing else is contacted.

Usage: python -m benchmarks.monitor kills [--kills 50] [--seed 0]
       python -m benchmarks.monitor pace [--seconds 120] [--lookups]
       python -m benchmarks.monitor restart [--seconds 40] [--lookups]
       python -m benchmarks.monitor week [--days 7] [--seed 0]

`kills` and `week` use synthetic streams. The others fill a window with the Bluesky capture under
TRENDTOP_CORPUS, played twice. `pace` measures the service's lag and CPU; `restart` times a restart, `attach`,
and five consoles.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.monitor import kills, pace, restart, week


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("section", choices=("kills", "pace", "restart", "week"))
    for name, default in (("kills", 50), ("seed", 0), ("seconds", 0), ("days", 7)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--lookups", action="store_true", help="add 100 invented look-ups a second")
    parser.add_argument("--folder", type=Path, help="where to leave the stores; by default they are deleted")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["TRENDTOP_HOME"] = temporary
        folder = given.folder or Path(temporary)
        if given.section == "kills":
            kills.report(kills.run(folder, given.kills, given.seed))
        elif given.section in ("pace", "restart"):
            section, seconds = (pace, 120) if given.section == "pace" else (restart, 40)
            corpus = Path(os.environ["TRENDTOP_CORPUS"])
            section.run(folder, corpus, given.seconds or seconds, lookups=given.lookups)
        else:
            week.report(week.run(folder, given.days, given.seed))


if __name__ == "__main__":
    main()
