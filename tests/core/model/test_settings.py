from datetime import timedelta

import pytest

from trendtop.core.common.errors import SettingsError
from trendtop.core.model.settings import parse_duration, parse_window


@pytest.mark.parametrize("parse", [parse_duration, parse_window])
@pytest.mark.parametrize("text", ["1M", "1.5M", " 30 M"])
def test_a_capital_m_is_refused_as_ambiguous(parse, text):
    with pytest.raises(SettingsError, match="ambiguous"):
        parse(text)


@pytest.mark.parametrize("text", ["1,5", "1.000", "500k", "1mo", "0.0000001s"])
def test_a_window_that_could_be_misread_is_refused(text):
    with pytest.raises(SettingsError, match="500000"):
        parse_window(text)


def test_plain_windows_are_read():
    texts = ["500000", "500,000", "1_000_000", "5,00,000", "1m", "2H"]
    expected = [500_000, 500_000, 10**6, 500_000, timedelta(minutes=1), timedelta(hours=2)]
    assert [parse_window(text) for text in texts] == expected
