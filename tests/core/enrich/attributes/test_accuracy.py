"""The accuracy targets, on the labelled sets."""

import pytest

from benchmarks import attributes

pytestmark = pytest.mark.usefixtures("corpus")


def test_location():
    countries, cities = attributes.location_scores(attributes.location_sample())
    assert countries.precision >= 0.97
    assert countries.recall >= 0.85
    assert cities.precision >= 0.95


def test_sentiment():
    polar, _ = attributes.sentiment_scores(*attributes.tweeteval())
    assert polar.precision >= 0.7
    assert polar.coverage >= 0.3


def test_gender():
    result = attributes.gender_score({"female", "male"}, with_bio=False)
    assert result.precision >= 0.92
    assert result.coverage >= 0.15
