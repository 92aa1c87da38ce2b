"""Measures the storylines on real posts (docs/storylines.md).

Usage: TRENDTOP_CORPUS=... python -m benchmarks.storylines [SEED]

Every other crisis was used to choose the thresholds, and the rest were held out. The rules for a stream that
holds one story were worked out on `events`, so its results are not held out.
"""

import sys

import numpy as np

from benchmarks.storylines import measures, streams
from tools.common import corpus
from trendtop.core import Settings
from trendtop.core.model.batch import Batch

Halves = dict[str, list[str]]
NAMELESS_SHARE = 0.03
REPLAY_WINDOW = 20_000
"""The window that the console chooses for `events`."""


def grouping(bluesky: Batch, crises: dict[str, list[str]], halves: Halves, seed: int) -> None:
    """Print B-cubed scores for storylines, for Louvain at its best cut on the tuning half, and for topics."""
    overlap = measures.Overlap(bluesky, crises, np.random.default_rng(seed))
    louvains = [overlap.louvain(cut, seed) for cut in (0.01, 0.02, 0.05, 0.1, 0.2)]
    methods = {
        "storylines": overlap.storylines(),
        "Louvain on shared posts": max(
            louvains, key=lambda groups: overlap.score(groups, halves["tuning"]).f
        ),
        "ungrouped topics": [[name] for name in overlap.people],
    }
    print(f"Grouping of {len(overlap.truth)} topics about crises (target: F and precision 0.95)")
    for method, groups in methods.items():
        for half, names in (halves | {"all": list(crises)}).items():
            precision, recall, f = overlap.score(groups, names)
            print(f"  {method:24} {half:9} F {f:.3f}  precision {precision:.3f}  recall {recall:.3f}")


def breaking(windows: dict[str, Batch], crises: dict[str, list[str]], halves: Halves, seed: int) -> None:
    """Print how soon each crisis breaks."""
    print("Seconds until a story at 0.3% of posts is breaking (target: 90% within 180)")
    for window, stream in windows.items():
        for half, names in halves.items():
            found = [
                measures.seconds_to_break(stream, crises[name], np.random.default_rng(seed)) for name in names
            ]
            print(f"  {window:24} {half:9} {sum(map(bool, found))} of {len(found)}:", *found)


def nameless(tweets: Batch, crises: dict[str, list[str]], halves: Halves, seed: int) -> None:
    """Print how soon each crisis breaks among tweets, once its tags and capitals are gone."""
    print(f"Seconds until a story with no tag or name, at {NAMELESS_SHARE:.0%} of tweets, is breaking")
    for half, names in halves.items():
        stories = ([text.replace("#", "").lower() for text in crises[name]] for name in names)
        rng = np.random.default_rng(seed)
        found = [measures.seconds_to_break(tweets, texts, rng, NAMELESS_SHARE) for texts in stories]
        print(f"  {half:9} {sum(map(bool, found))} of {len(found)}:", *found)


def events(stream: Batch) -> None:
    """Print how the stories of `events` are listed."""
    for command, settings in {"replay": Settings(window=REPLAY_WINDOW), "report": Settings()}.items():
        print(f"events, in the window of `{command}` (target: one row each, first within 10 minutes)")
        for name, minutes, first, rows in measures.event_results(stream, settings):
            print(
                f"  {name}: first after {minutes} minutes; rows:",
                *(f"{row.title} ({row.authors});" for row in rows),
            )
            if first:
                text = first.headline.text if first.headline else "no headline"
                print(f"    {'breaking: ' * first.breaking}{first.title}: {text}")


def main(seed: int) -> None:
    """Print every measure beside its target."""
    bluesky, crises = streams.capture(corpus(), "bluesky-2025-03"), streams.crises(corpus())
    halves = {"tuning": list(crises)[::2], "held out": list(crises)[1::2]}
    full = streams.doubled(bluesky, np.random.default_rng(seed))
    grouping(bluesky, crises, halves, seed)
    young = streams.between(bluesky, 0, bluesky.times[0] + 900)
    breaking({"after 12 minutes": young, "in a full window": full}, crises, halves, seed)
    nameless(streams.capture(corpus(), "sample-2011-09"), crises, halves, seed)
    false = measures.ever_breaking(streams.shuffled(bluesky, np.random.default_rng(seed)), 30)
    print(f"Breaking at any time in shuffled posts (target: at most 1): {len(false)}")
    print("Breaking at any time in the real posts:")
    for row in measures.ever_breaking(bluesky, 30).values():
        print(f"  {row.title} ({row.authors}): {row.headline.text[:80] if row.headline else 'no headline'}")
    events(streams.capture(corpus(), "events"))
    steady = measures.steadiness(full, 120)
    print(f"Ids in the top ten that change at a refresh (target: under 1%): {steady.ids:.2%}")
    print(f"  with merges and splits: {steady.ids_with_merges:.2%}; headlines: {steady.headlines:.2%}")
    print(f"Refresh of a full Bluesky window, 95th percentile (target: 250 ms): {steady.milliseconds:.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
