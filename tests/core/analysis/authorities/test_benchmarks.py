"""Quick versions of the benchmarks."""

from collections import Counter

import pytest

from benchmarks import authority_speed
from benchmarks.authority_models import ModelInputs, standardised
from benchmarks.authority_planted import roles_listed
from benchmarks.authority_weights import PRIOR, fit_weights
from trendtop.core import Engine
from trendtop.core.analysis.authorities import find_authorities
from trendtop.core.model.authority_weights import FEATURES
from trendtop.core.model.settings import Settings
from trendtop.core.runs.saved_input import analyse
from trendtop.fixtures.planted_authorities import scenario


def test_planted_experts_beat_the_baselines():
    experts = Counter()
    for seed in range(10):
        experts.update({model: roles["expert"] for model, roles in roles_listed(scenario(seed)).items()})
    assert experts["trendtop"] >= 87
    assert max(found for model, found in experts.items() if not model.startswith(("trendtop", " "))) < 65


def test_a_scenario_is_its_seed():
    assert scenario(3) == scenario(3) != scenario(13)


def test_the_fit_learns_what_gives_spammers_away():
    weights = dict(zip(FEATURES, fit_weights(range(1000, 1006)), strict=True))
    assert sum(weights.values()) == pytest.approx(1)
    assert max(weights, key=weights.get) == "topical_signal"
    assert weights["self_similarity"] > 1.5 * PRIOR[FEATURES.index("self_similarity")]


def test_the_mixture_is_as_likely_as_scikit_learns_on_a_whole_topic():
    engine = Engine()
    engine.feed(authority_speed.posts(3000))
    rows = standardised(ModelInputs(engine.topic_posts(authority_speed.TOPIC)).features)
    _, theirs, _, ours = authority_speed.compare(rows, floor=0.05)
    assert ours >= theirs


def listed(engine, name):
    found, note = find_authorities(engine.topic_posts(name), Settings())
    assert all(one.metrics["RT3"] + one.metrics["M4"] >= 3 for one in found)
    return [one.handle for one in found], note


def test_news_outlets_lead_a_real_event(corpus):
    engine = analyse(corpus / "streams/events/ottawashooting.jsonl.gz", Settings(workers=0))
    handles, _ = listed(engine, "Parliament Hill")
    assert len(handles) == 10
    assert {"CBCAlerts", "CBCOttawa", "CTVNews"} <= set(handles)


def test_real_bought_reposts_make_no_authority(corpus):
    engine = analyse(corpus / "streams/cashtags", Settings(without=("location", "sentiment"), workers=0))
    for name in ("$AAPL", "$GOOG", "$FB"):
        handles, note = listed(engine, name)
        assert len(handles) == 10
        assert "WSJ" in handles[:5]
        assert not {"NewYorkCittyy", "PennyStockGang"} & set(handles)
        assert "left out" in note
