"""Measures speed and memory, on synthetic captures made from a real one.

Needs TRENDTOP_CORPUS, Linux and a quiet machine.

python -m benchmarks.speed FOLDER [SECTION ...] [--posts 1000 500000 5000000] [--runs 5] [--capture NAME]
"""

import argparse
import compileall
import os
import platform
import time
from pathlib import Path

from benchmarks.speed import dask_cluster, headlines, inside, sections, templates
from trendtop import core, fixtures, tui

SECTIONS = {
    section.__name__: section
    for section in (
        sections.start,
        headlines.bluesky,
        headlines.tweets,
        headlines.others,
        headlines.small_files,
        sections.console,
        inside.stages,
        sections.compressed,
        dask_cluster.cluster,
        sections.memory,
        sections.linearity,
        sections.formats,
        sections.commands,
        sections.features,
    )
}


def main() -> None:
    """Run the sections that the command line names, and print their figures."""
    listing = "\n".join(f"  {name:<12}{section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"sections:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("folder", type=Path, help="where inputs are made and kept; a tweet takes 6.5 kB")
    parser.add_argument("sections", nargs="*", metavar="section", help="all of them by default")
    parser.add_argument("--posts", type=int, nargs="+", default=[500_000], help="sizes to run (500000)")
    parser.add_argument("--runs", type=int, default=headlines.RUNS, help="runs behind each median (5)")
    parser.add_argument("--capture", default=templates.CAPTURE, help="the tweets to copy (%(default)s)")
    arguments = parser.parse_args()
    folder = arguments.folder.absolute()
    if arguments.capture != templates.CAPTURE:
        folder /= arguments.capture
    headlines.RUNS, templates.CAPTURE = arguments.runs, arguments.capture
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section is called {unknown.pop()}")
    # An installed package has its bytecode. A checkout may not, and every process would then compile it.
    for package in (core, tui, fixtures):
        compileall.compile_dir(package.__path__[0], quiet=1)
    cores = len(os.sched_getaffinity(0))
    print(f"Python {platform.python_version()}, {cores} cores, load {os.getloadavg()[0]:.1f}")
    for posts in arguments.posts:
        for name in arguments.sections or SECTIONS:
            print(f"\n{name}, {posts:,} posts. {SECTIONS[name].__doc__}", flush=True)
            began = time.monotonic()
            SECTIONS[name](folder, posts)
            print(f"  ({time.monotonic() - began:.0f} s in all)")


main()
