"""The quick version of benchmarks/rings, on the smaller captures."""

import pytest

from benchmarks.rings import planting, real
from benchmarks.storylines.streams import capture
from trendtop.core import Settings
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.topics import topic_key
from trendtop.fixtures.demo import demo_chunks


@pytest.fixture(scope="module")
def sample(corpus):
    return capture(corpus, "sample-2015-08")


def test_planted_rings_of_each_kind_are_found(sample):
    tally = planting.planted_rings(sample, range(4))
    assert tally.precision >= 0.95 and len(tally.planted) == 7
    assert all(tally.named[kind] >= 0.9 * size for kind, size in tally.planted.items())


def test_planted_crowds_are_not_named(sample):
    assert planting.planted_crowds(sample, range(3)).recall < 0.005


def test_the_hoaxes_are_found_and_the_people_at_news_events_are_not(corpus, sample):
    shares = dict(real.hoaxes(capture(corpus, "ira-2015"), sample))
    assert all(shares[f"accounts that posted {tag}"].named >= 8 for tag in real.HOAXES)
    events = capture(corpus, "events")
    assert len(planting.named_in(events)) < 0.005 * len(set(events.posts["author"].tolist()))


def test_the_two_known_rings_of_the_cashtags(corpus):
    cashtags = real.Cashtags(capture(corpus, "cashtags"))
    (_, itus), (takeover, _) = cashtags.ring_behind("$ITUS"), cashtags.ring_behind("$GRPN")
    assert itus.named >= 25 and takeover.amplified[0].authors >= 800
    assert cashtags.members_among_authorities(["$ITUS", "$GRPN", "$AAPL"]).named == 0
    assert not any(topic.marks for topic in cashtags.largest_companies())


def test_the_demo_has_one_ring():
    stream = Pipeline(Settings()).from_lines(b"".join(demo_chunks()))
    pushers = stream.posts["author"][stream.topics["post"][stream.topics["key"] == topic_key("$DEMOX")]]
    named = planting.named_in(stream)
    assert len(named) > 500 and named <= set(pushers.tolist())
