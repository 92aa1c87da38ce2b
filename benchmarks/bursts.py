"""Measures bursting words on real text: false alarms, and how soon a story is caught.

Usage: TRENDTOP_CORPUS=... python -m benchmarks.bursts

The background is the original posts of the sample captures, in their own order. The stories are the
first posts of each news event, with their hashtags taken out, mixed into the second half of one capture.
"""

import os
import random
import re
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from trendtop.core.common.streams import open_file
from trendtop.core.enrich.topics.bursts import BurstDetector, burst_input_of
from trendtop.core.enrich.topics.terms import terms_of
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.model.events import Post

SHARES = (0.005, 0.02, 0.05)
STORY_POSTS = 60


def originals(paths: list[Path]) -> list[Post]:
    """Return the posts in the files that are not reposts."""
    posts = []
    for path in sorted(paths):
        with open_file(path) as stream:
            events = decode_lines(stream.read()).events
        posts += [event for event in events if isinstance(event, Post) and not event.repost_of]
    return [post for post in posts if not post.text.startswith("RT @")]


def tags_given(posts: list[Post]) -> list[list[str]]:
    """Return the bursting words that a new detector gives each post."""
    return [
        *map(BurstDetector().observe, map(burst_input_of, posts, terms_of([post.text for post in posts])))
    ]


def main() -> None:
    """Print the bursts in ordinary captures, and then when each mixed-in story is caught."""
    streams = Path(os.environ["TRENDTOP_CORPUS"]) / "streams"
    for name in ("sample-2011-09", "sample-2016-01", "sample-2019-07"):
        background = originals(list((streams / name).glob("*.bz2")))
        found = Counter(tag for tags in tags_given(background) for tag in tags)
        print(f"{name}: {len(background):,} posts, {len(found)} bursts", *found)

    background = originals(list((streams / "sample-2011-09").glob("*.bz2")))
    for path in sorted((streams / "events").glob("*.jsonl.gz")):
        # Replies are a conversation about the story, and seldom say what it is.
        news = [post for post in originals([path]) if not post.reply_to][:STORY_POSTS]
        story = [replace(post, text=re.sub(r"#\w+", "", post.text), language="") for post in news]
        for share in SHARES:
            rng, mixed, positions = random.Random(0), [replace(post, language="") for post in background], []
            position = len(mixed) // 2
            for post in story:
                position += 1 + int(rng.expovariate(share))
                mixed.insert(position, post)
                positions.append(min(position, len(mixed) - 1))
            tags = tags_given(mixed)
            first = next((number for number, index in enumerate(positions, 1) if tags[index]), None)
            names = dict.fromkeys(tag for each in tags for tag in each)
            print(
                f"{path.name.partition('.')[0]} at {share:.1%}: caught at post {first} of {len(story)}:",
                ", ".join(names),
            )


if __name__ == "__main__":
    main()
