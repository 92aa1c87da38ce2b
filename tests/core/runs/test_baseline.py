import json

import pytest

from trendtop.core import Account, Delete, Engine, Post
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model import settings as settings_module
from trendtop.core.model.settings import Settings
from trendtop.core.runs import baseline
from trendtop.core.runs.saved_input import read_reference_data


@pytest.fixture
def capture(tmp_path):
    """3,000 authors with two posts each: the first third on the free plan, and the rest on the pro plan."""
    path = tmp_path / "baseline.jsonl"
    posts = (
        {"id": n, "time": 1_700_000_000 + n, "author": n // 2, "text": "hi"}
        | {"attributes": {"plan": "free" if n < 2000 else "pro"}}
        for n in range(6000)
    )
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return path


def plans(path, notes, **settings):
    settings = Settings(baseline=(str(path),), workers=0, **settings)
    population = read_reference_data(settings, notes.append).baseline
    hierarchy = population.hierarchies["plan"]
    return [int(population.counts["plan"][hierarchy.node((plan,))]) for plan in ("free", "pro")]


def test_all_of_a_baseline_counts_however_long_the_default_window(capture, monkeypatch):
    monkeypatch.setattr(settings_module, "DEFAULT_WINDOW", 1000)
    assert (plans(capture, notes := []), notes) == ([1000, 2000], [])


def test_past_the_limit_a_sample_of_authors_stands_for_start_and_end_alike(capture, monkeypatch):
    monkeypatch.setattr(baseline, "MAX_BASELINE_POSTS", 2000)
    free, pro = plans(capture, notes := [])
    assert 500 < free + pro <= 1000 and free / (free + pro) == pytest.approx(1 / 3, abs=0.05)
    assert "one in 4" in notes[0]
    assert plans(capture, [], count="posts") == [2 * free, 2 * pro]


@pytest.mark.parametrize("limit", [500, 10_000])
@pytest.mark.parametrize("size", [70, 5000])
def test_deleted_posts_leave_a_baseline_however_it_is_batched(monkeypatch, limit, size):
    monkeypatch.setattr(baseline, "MAX_BASELINE_POSTS", limit)
    posts = [Post(str(n), 1_700_000_000 + n, Account(f"a{n}"), "hi") for n in range(1500)]

    def authors(events):
        batches = (Pipeline(Settings()).from_events(events[at : at + size]) for at in range(0, 3000, size))
        return set(Engine().add_all(baseline.BaselineSample(batches).drain()).population().keys.tolist())

    deletes = [Delete(post.id) for post in posts[:700]]
    first = set(Pipeline(Settings()).from_events(posts[:700]).posts["author"].tolist())
    assert authors(posts[:1000] + deletes + posts[1000:]) == authors(posts) - first != authors(posts)
