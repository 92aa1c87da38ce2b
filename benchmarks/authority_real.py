"""Each model's top ten on real captures. TRENDTOP_CORPUS names the folder that holds `streams/`.

python -m benchmarks.authority_real
"""

import os
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.authority_models import MODELS, Contest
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
    topic = engine.topic_posts(name)
    assert topic is not None, name
    return topic


def unnoticed(contest: Contest, accounts: Indices) -> int:
    """How many of these accounts nobody reposted or mentioned."""
    return int((contest.field.interactions.attention.received()[accounts] == 0).sum())


def later_reposters(whole: TopicPosts, middle: float, contest: Contest, accounts: Indices) -> tuple[int, int]:
    """The people who repost these accounts after `middle`; and those of them with 25 followers or more."""
    posts = whole.posts
    chosen = locate(np.sort(contest.keys(accounts)), posts["origin_author"]) >= 0
    later = posts[(posts["flags"] & Flag.REPOST != 0) & chosen & (posts["time"] > middle)]
    later = later[later["author"] != later["origin_author"]]
    return len(set(later["author"])), len(set(later["author"][later["followers"] >= 25]))


def report(folder: Path, names: tuple[str, ...]) -> None:
    settings = Settings(follows=tuple(map(str, sorted(folder.glob("*.follows.tsv")))))
    files = sorted(folder.glob("*.jsonl.gz"))
    engine = analyse(files, settings)
    figures: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    for name in names:
        whole = posts_of(engine, name)
        middle = float(np.median(whole.posts["time"]))
        earlier = analyse(files, settings.changed(end=datetime.fromtimestamp(middle, UTC)))
        contest, early = Contest(whole), Contest(posts_of(earlier, name))
        writings = contest.field.writings
        print(
            f"{name}:",
            *(writings.byline(writing).handle for writing in writings.signatures[contest.ours()]),
        )
        for model, choose in MODELS.items():
            top = choose(contest)
            followers = contest.field.standing.followers[top].mean()
            figures[model].append(
                (unnoticed(contest, top), followers, *later_reposters(whole, middle, early, choose(early)))
            )

    headings = ("unnoticed", "at worst", "followers", "later reposters", "not near-empty")
    print(f"\n{folder.name:24}" + "".join(f"{heading:>17}" for heading in headings))
    for model, rows in figures.items():
        nobodies, followers, later, established = np.array(rows).T
        cells = (nobodies.sum(), nobodies.max(), followers.mean(), later.mean(), established.mean())
        print(f"{model:24}" + "".join(f"{cell:17,.0f}" for cell in cells))
    print()


def main() -> None:
    for capture, names in TOPICS.items():
        report(Path(os.environ["TRENDTOP_CORPUS"]) / "streams" / capture, names)


if __name__ == "__main__":
    main()
