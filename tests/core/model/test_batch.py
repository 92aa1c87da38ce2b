import random
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch
from trendtop.core.model.events import Account, Delete, Follow, Post
from trendtop.core.model.settings import Settings

enrich = Pipeline(Settings(), remember=False).from_events


def contents(batch):
    words = batch.vocabulary
    return (
        [getattr(batch, name).tobytes() for name in ("posts", "topics", "mentions", "controls")],
        [(at, words[value], weight) for at, value, weight in batch.evidence.tolist()],
        {name: [words[value] for value in column] for name, column in batch.values.items() if column.any()},
        (batch.strings, batch.other, batch.bad),
    )


@given(st.integers(0, 10**6))
def test_splitting_and_joining_lose_nothing(seed):
    rng = random.Random(seed)
    texts = ["#a #b", "go @redsox", "hi @bo and @cy", ""]
    events = [
        rng.choice(
            [
                Post(
                    str(n),
                    1e9 + n,
                    Account("ana"),
                    rng.choice(texts),
                    attributes={rng.choice("pq"): str(n % 3)},
                ),
                Delete(str(n)),
                Follow("ana", str(n)),
            ]
        )
        for n in range(30)
    ]
    whole, cut = replace(enrich(events), other=2, bad=1), rng.randrange(31)
    parts = [replace(enrich(events[:cut]), other=2), replace(enrich(events[cut:]), bad=1)]
    assert contents(Batch.join(parts)) == contents(whole)
    assert contents(Batch.join(whole.split(rng.randint(0, len(whole))))) == contents(whole)
