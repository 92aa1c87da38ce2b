"""Compare the models' top tens on real captures. TRENDTOP_CORPUS names the folder that holds `streams/`.

python -m benchmarks.authority_real
"""

import os
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.authority_models import MODELS, ModelInputs
from trendtop.core import Engine
from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.common.arrays import Indices, locate
from trendtop.core.model.batch import Flag
from trendtop.core.model.settings import Settings
from trendtop.core.runs.saved_input import analyse

TOPICS = {
    "events": ("#ferguson", "#charliehebdo", "Paris", "Parliament Hill", "Ottawa", "#germanwings"),
    "cashtags": ("$AAPL", "$GOOG", "$FB"),
}


def posts_of(engine: Engine, name: str) -> TopicPosts:
    """Return the posts of a topic that must be in the window."""
    topic = engine.topic_posts(name)
    assert topic is not None, name
    return topic


def unnoticed(inputs: ModelInputs, accounts: Indices) -> int:
    """Count those of the accounts that nobody reposted or mentioned."""
    return int((inputs.accounts.interactions.attention.received()[accounts] == 0).sum())


def later_reposters(
    whole: TopicPosts, middle: float, inputs: ModelInputs, accounts: Indices
) -> tuple[int, int]:
    """Count the people who repost these accounts after `middle`, and those with 25 followers or more."""
    posts = whole.posts
    chosen = locate(np.sort(inputs.keys(accounts)), posts["origin_author"]) >= 0
    later = posts[(posts["flags"] & Flag.REPOST != 0) & chosen & (posts["time"] > middle)]
    later = later[later["author"] != later["origin_author"]]
    return len(set(later["author"])), len(set(later["author"][later["followers"] >= 25]))


def report(folder: Path, names: tuple[str, ...]) -> None:
    """Print our top ten for each named topic of a capture, then every model's figures."""
    settings = Settings(follows=tuple(map(str, sorted(folder.glob("*.follows.tsv")))))
    files = sorted(folder.glob("*.jsonl.gz"))
    engine = analyse(files, settings)
    figures: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    for name in names:
        whole = posts_of(engine, name)
        middle = float(np.median(whole.posts["time"]))
        earlier = analyse(files, settings.changed(end=datetime.fromtimestamp(middle, UTC)))
        inputs, early = ModelInputs(whole), ModelInputs(posts_of(earlier, name))
        originals = inputs.accounts.originals
        print(
            f"{name}:",
            *(originals.text_of(post).handle for post in originals.name_sources[inputs.ours()]),
        )
        for model, choose in MODELS.items():
            top = choose(inputs)
            followers = inputs.accounts.stats.followers[top].mean()
            figures[model].append(
                (unnoticed(inputs, top), followers, *later_reposters(whole, middle, early, choose(early)))
            )

    headings = ("unnoticed", "at worst", "followers", "later reposters", "not near-empty")
    print(f"\n{folder.name:24}" + "".join(f"{heading:>17}" for heading in headings))
    for model, rows in figures.items():
        unnoticed_counts, followers, later, established = np.array(rows).T
        cells = (
            unnoticed_counts.sum(),
            unnoticed_counts.max(),
            followers.mean(),
            later.mean(),
            established.mean(),
        )
        print(f"{model:24}" + "".join(f"{cell:17,.0f}" for cell in cells))
    print()


def main() -> None:
    for capture, names in TOPICS.items():
        report(Path(os.environ["TRENDTOP_CORPUS"]) / "streams" / capture, names)


if __name__ == "__main__":
    main()
