"""Time the authorities of a synthetic topic as large as Pal and Counts's largest, beside scikit-learn.

python -m benchmarks.authority_speed [--authors 430000]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.authority_models import ModelInputs, standardised
from trendtop.core import Engine
from trendtop.core.analysis.authorities import find_authorities
from trendtop.core.analysis.authorities.mixture import fit_mixture
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.common.arrays import Floats
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings

TOPIC = "#handset"
ORIGINALS, REPLIES, REPOSTS, ELSEWHERE = 1.53, 0.56, 0.30, 0.5
"""These are posts for each author. The first three are those of Pal and Counts's topic "iphone"."""
SCIKIT_FLOOR = 1e-6

Result = TypeVar("Result")


def posts(authors: int, seed: int = 0) -> Iterator[Post]:
    """Yield a synthetic topic in which everybody posts, and activity and attention have heavy tails."""
    random = np.random.default_rng(seed)
    followers, lifetime = (random.lognormal(mean, 1.6, authors).astype(int).tolist() for mean in (5, 7.5))
    words = ["".join(letters) for letters in random.choice(list("abdeiklmnorstu"), (5000, 6))]

    def draw(tail: float, count: float) -> list[int]:
        chances = random.pareto(tail, authors)
        drawn: list[int] = random.choice(authors, int(count), p=chances / chances.sum()).tolist()
        return drawn

    def account(number: int) -> Account:
        return Account(
            str(number), f"made_{number}", followers=followers[number], lifetime_posts=lifetime[number]
        )

    def write(key: str, number: int, ending: str, **references: Post) -> Post:
        text = " ".join(words[index] for index in random.integers(len(words), size=6).tolist())
        return Post(key, 1.7e9 + 86_400 * random.random(), account(number), f"{text} {ending}", **references)

    endings = [TOPIC, f"{TOPIC} https://example.org/a", f"{TOPIC} #launch", TOPIC + " @made_{}"]
    writers = [*range(authors), *draw(1.5, (ORIGINALS - 1) * authors)]
    named = draw(1.1, len(writers))
    originals = [
        write(f"o{at}", writer, endings[random.integers(len(endings))].format(named[at]))
        for at, writer in enumerate(writers)
    ]
    yield from originals
    appeal = random.pareto(1.1, authors)[writers]
    for kind, share in (("reply", REPLIES), ("repost", REPOSTS)):
        subjects = random.choice(len(originals), int(share * authors), p=appeal / appeal.sum()).tolist()
        for at, (subject, actor) in enumerate(zip(subjects, draw(2, share * authors), strict=True)):
            reference = {"reply_to" if kind == "reply" else "repost_of": originals[subject]}
            yield write(f"{kind}{at}", actor, TOPIC, **reference)
    for at, writer in enumerate(draw(2, ELSEWHERE * authors)):
        yield write(f"e{at}", writer, "")


def timed(job: Callable[[], Result]) -> tuple[Result, float]:
    """Run a job, and return its result and its seconds."""
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def compare(rows: Floats, floor: float) -> tuple[float, float, float, float]:
    """Fit two components, and return seconds and mean log likelihood: scikit-learn's, then ours."""
    theirs, their_seconds = timed(lambda: GaussianMixture(2, reg_covar=floor, random_state=0).fit(rows))
    limits = replace(LIMITS, components=(2,), min_variance=floor)
    ours, our_seconds = timed(lambda: fit_mixture(rows, limits=limits))
    return their_seconds, theirs.score(rows), our_seconds, ours.likelihood


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--authors", type=int, default=430_000)
    authors = parser.parse_args().authors
    settings = Settings(window=4 * authors)
    engine = Engine(settings)
    engine.feed(posts(authors))
    topic = engine.topic_posts(TOPIC)
    assert topic is not None
    gathering = timed(lambda: engine.topic_posts(TOPIC))[1]
    (found, _), seconds = timed(lambda: find_authorities(topic, settings))
    print(f"{authors:,} authors, {len(topic.posts):,} posts, gathered from the window in {gathering:.2f} s")
    print(f"trendtop, from the topic's posts to its {len(found)} authorities: {seconds:.2f} s")

    rows = standardised(ModelInputs(topic).features)
    print(f"The mixture alone, on all {len(rows):,} rows of {rows.shape[1]} features:")
    for floor in (SCIKIT_FLOOR, LIMITS.min_variance):
        their_seconds, their_likelihood, our_seconds, our_likelihood = compare(rows, floor)
        print(f"  variance floor {floor:g}")
        print(f"    scikit-learn {their_seconds:6.2f} s, log likelihood {their_likelihood:8.4f} a row")
        print(f"    trendtop     {our_seconds:6.2f} s, log likelihood {our_likelihood:8.4f} a row")
        alone, whole = their_seconds / our_seconds, their_seconds / seconds
        print(f"    the mixture is {alone:.1f} times as fast, and the whole job {whole:.1f} times")


if __name__ == "__main__":
    main()
