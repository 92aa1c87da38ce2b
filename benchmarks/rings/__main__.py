"""Measures ring finding on real and planted rings (docs/rings.md).

Usage: TRENDTOP_CORPUS=... python -m benchmarks.rings [--first SEED] [--toolkit PROGRAM] [PART...]

The parts are real, planted, time and toolkit. The last needs `compute_networks`, the program of the package
coordination-network-toolkit. The thresholds were chosen on the real captures, and on seeds from 1000.
"""

import argparse
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.rings import planting, real, toolkit
from benchmarks.storylines import streams
from tools.common import corpus
from trendtop.core import Account, Post
from trendtop.core.analysis.rings import find_rings
from trendtop.core.model.batch import Batch, unpack_strings
from trendtop.fixtures.planted_rings import Planted

BLUESKY = "bluesky-2025-03"


@cache
def capture(name: str) -> Batch:
    """Read a capture once."""
    return streams.capture(corpus(), name)


def real_rings() -> None:
    """Print what is found in the captures as they are."""
    named, truth = planting.named_in(capture(BLUESKY)), real.bluesky_ring(capture(BLUESKY))
    print(f"The Bluesky ring (target: 100 of 104, at 95% precision): {real.share_named(truth, named)} found;")
    print(f"  of all accounts named in the capture, {real.share_named(named, truth)} are its")

    cashtags = real.Cashtags(capture("cashtags"))
    for name in ("$ITUS", "$GRPN"):
        ring, share = cashtags.ring_behind(name)
        print(f"{name}: a ring of {ring.accounts} has {share} of its accounts:", "; ".join(ring.evidence))
    companies = cashtags.largest_companies()
    members = cashtags.members_among_authorities(["$ITUS", "$GRPN", *(topic.topic for topic in companies)])
    print(f"Members among the authorities of those and the 20 largest companies (target: 0): {members}")
    print(
        "Marks on those companies:",
        {topic.topic: topic.marks for topic in companies if topic.marks} or "none",
    )
    marked = sum(bool(topic.marks) for topic in cashtags.topics)
    print(f"Marked topics: {real.Share(marked, len(cashtags.topics))}")

    print("Real accounts that are named (target: under 0.5%)")
    for name in (BLUESKY, "sample-2011-09", "sample-2019-07"):
        for group, share in real.ordinary_people(capture(name), planting.named_in(capture(name))).items():
            print(f"  {name:16} {group:14} {share}")
    events = capture("events")
    everyone = real.share_named(set(events.posts["author"].tolist()), planting.named_in(events))
    print(f"  {'events':16} {'everyone':14} {everyone}")

    print("ira-2015 mixed into sample-2019-07 (no target)")
    for group, share in real.hoaxes(capture("ira-2015"), capture("sample-2019-07")):
        print(f"  {group:42} {share}")


def planted(seeds: range) -> None:
    """Print how many of the planted accounts are named."""
    print("Synthetic rings of 10 to 500 (target: 90% found, at 95% precision), and crowds (under 0.5%)")
    for name in (BLUESKY, "sample-2011-09", "sample-2019-07"):
        rings, crowds = (
            planting.planted_rings(capture(name), seeds),
            planting.planted_crowds(capture(name), seeds),
        )
        print(f"  in {name}: {rings.recall:.1%} found, precision {rings.precision:.1%};", end=" ")
        missed = real.Share(sum(share < 0.5 for share in rings.shares), len(rings.shares))
        print(f"mean share of a ring {np.mean(rings.shares):.1%}; rings mostly missed {missed}")
        for tally in (rings, crowds):
            for kind, size in tally.planted.items():
                print(f"    {kind:24} {real.Share(tally.named[kind], size)}")


def timing() -> None:
    """Print the processor time of one search, as the posts grow, and with widely shared texts."""
    stream = streams.doubled(capture(BLUESKY), np.random.default_rng(0))
    cases = {
        f"{size:,} Bluesky posts": stream.take(np.arange(size))
        for size in (62_500, 125_000, 250_000, 500_000)
    }
    for accounts, texts in ((100_000, 1), (10_000, 3), (100_000, 3)):
        posts = [
            Post(
                f"{who}/{text}",
                stream.times[0] + who / 100,
                Account(f"made_{who}"),
                " ".join(f"w{text}x{at}" for at in range(9)),
            )
            for who in range(accounts)
            for text in range(texts)
        ]
        label = f"125,000, and {accounts:,} accounts with {texts} of the same texts"
        cases[label] = planting.with_planted(cases["125,000 Bluesky posts"], [Planted([], posts)])
    print("Processor time of one search, the best of three")
    for label, case in cases.items():
        taken = []
        for columns in (planting.columns_of(case) for _ in range(3)):
            began = time.process_time()
            found = find_rings(columns)
            taken.append(time.process_time() - began)
        each, named = min(taken) / len(case) * 1e6, len(found.membership.accounts)
        print(f"  {label:58} {min(taken):5.2f} s  {each:.2f} µs a post  {named:,} named")


def compared(program: str, seed: int) -> None:
    """Print the accuracy and processor time of trendtop and of the toolkit, on Bluesky with planted rings."""
    host = capture(BLUESKY)
    rings = planting.rings_for(planting.host_of(host), seed)
    stream = planting.with_planted(host, [*rings.values()])
    keys = real.bluesky_ring(host).union(*map(planting.keys_of, rings.values()))
    rows = np.flatnonzero(np.isin(stream.posts["author"], np.array([*keys], np.uint64)))
    truth = {unpack_strings(stream.strings[row]).author_id for row in rows}
    print(
        f"{len(stream):,} posts, with the real ring and",
        *(f"{kind} ({len(ring.members)});" for kind, ring in rings.items()),
    )
    with tempfile.TemporaryDirectory() as folder:
        toolkit.write_csv(stream, path := Path(folder) / "posts.csv")
        span = stream.times[-1] - stream.times[0]
        for results in ([toolkit.trendtop_on(path)], toolkit.toolkit_on(program, path, span, truth)):
            for way, named, seconds in results:
                right = len(named & truth) if named else 0
                verdict = (
                    f"found {right / len(truth):.1%}, precision {right / len(named):.1%}" if named else ""
                )
                print(
                    f"  {way:44} {seconds:6.1f} s  {'not finished' if named is None else verdict}", flush=True
                )


def main() -> None:
    """Print the measures that are asked for, each beside its target."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["real", "planted", "time", "toolkit"], metavar="PART")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--toolkit", metavar="PROGRAM")
    options = parser.parse_args()
    if "real" in options.parts:
        real_rings()
    if "planted" in options.parts:
        planted(range(options.first, options.first + options.trials))
    if "time" in options.parts:
        timing()
    if "toolkit" in options.parts and options.toolkit:
        compared(options.toolkit, options.first)


if __name__ == "__main__":
    main()
