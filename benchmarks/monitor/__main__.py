"""Measures `serve` and `attach` against a loopback Jetstream. Nothing else is contacted.

Usage: python -m benchmarks.monitor kills [--kills 50] [--seed 0]
       python -m benchmarks.monitor restart [--seconds 60] [--lookups]
       python -m benchmarks.monitor week [--days 7] [--seed 0]

`kills` and `week` use synthetic streams. `restart` fills a window with the Bluesky capture under
TRENDTOP_CORPUS, played twice, and times a restart, `attach`, and five consoles.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.monitor import kills, restart, week


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("section", choices=("kills", "restart", "week"))
    for name, default in (("kills", 50), ("seed", 0), ("seconds", 60), ("days", 7)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--lookups", action="store_true", help="record 100 invented look-ups a second too")
    parser.add_argument("--folder", type=Path, help="where to leave the stores; by default they are deleted")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["TRENDTOP_HOME"] = temporary
        folder = given.folder or Path(temporary)
        if given.section == "kills":
            kills.report(kills.run(folder, given.kills, given.seed))
        elif given.section == "restart":
            restart.run(folder, Path(os.environ["TRENDTOP_CORPUS"]), given.seconds, lookups=given.lookups)
        else:
            week.report(week.run(folder, given.days, given.seed))


if __name__ == "__main__":
    main()
