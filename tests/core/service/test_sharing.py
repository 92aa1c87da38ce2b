"""Consoles that share one analysis, and the memory of what is usual."""

import numpy as np
import pytest

from tests.core.service.test_replay_alerts import stream
from trendtop.core import Engine, Settings
from trendtop.core.analysis.usual import SpanCounts, Usual
from trendtop.core.model.messages import Join, Removed, Retune, Status
from trendtop.core.service import viewers
from trendtop.core.service.pace import RefreshPace
from trendtop.core.service.viewers import Viewer, Views

STATUS = Status(mode="live", source="test")


def filled(settings):
    engine = Engine(settings)
    engine.feed(stream())
    return engine


def told(storyline):
    return storyline.rank, storyline.topics, storyline.authors, storyline.communities, storyline.authorities


@pytest.fixture(scope="module")
def shared():
    return filled(Settings())


@pytest.mark.parametrize(
    "changes",
    [
        {"rank": "popularity", "top": 1, "pin": ("#always",)},
        {"mute": ("#BridgeClosed",), "mute_accounts": tuple(f"demo_{n}" for n in range(3600, 5000))},
        {"mute": ("#BridgeClosed",)},
        {"group": ("language", ("en",))},
        {"min_authors": 200},
    ],
)
def test_a_console_sees_what_an_engine_of_its_own_would_show_and_changes_no_other(shared, changes):
    before, viewer, settings = shared.snapshot(), Viewer(snapshots_only=True), Settings(**changes)
    viewer.adjust(Retune(settings), shared.settings)
    views = Views()
    assert views.of(shared, viewer.settings) is views.of(shared, settings)
    seen, own = views.of(shared, settings).snapshot(), filled(settings).snapshot()
    assert seen.topics == own.topics != before.topics
    assert [*map(told, seen.storylines)] == [*map(told, own.storylines)]
    assert not {each.headline.handle for each in seen.storylines if each.headline} & {*settings.mute_accounts}
    shared.advance(shared.window.clock.latest)
    assert shared.snapshot() == before


def test_a_users_mutes_come_on_top_of_the_services():
    viewer = Viewer()
    viewer.adjust(Join(mute=("#always",)), Settings(mute=("#other",)))
    assert viewer.settings.mute == ("#other", "#always")


def test_a_console_that_misses_too_many_deletes_is_told_to_forget_its_past(shared, monkeypatch):
    monkeypatch.setattr(viewers, "MAX_WAITING_REMOVALS", 3)
    viewer = Viewer()
    for keys, wanted in (([1, 2, 3], Removed([1, 2, 3])), ([1, 2, 3, 4], Removed(unknown=True))):
        viewer.tell(removed=Removed(keys))
        assert viewer.frame(shared, STATUS, complete=False).removed == wanted


@pytest.mark.parametrize(("shared", "own", "wait"), [(0.2, 0, 1), (0.5, 0, 2), (0.2, 0.1, 1), (0.2, 1, 2.4)])
def test_only_slow_refreshes_or_very_many_consoles_space_the_refreshes(shared, own, wait):
    wall = [0.0]
    pace = RefreshPace(lambda: wall[0])
    pace.begin()
    for seconds, is_shared in ((shared, True), (own, False)):
        with pace.timing(shared=is_shared):
            wall[0] += seconds
    for wall[0] in (wait - 0.01, wait + 0.01):
        assert pace.is_due() == (wall[0] > wait)


@pytest.mark.parametrize(
    ("busy", "known", "is_usual"),
    [({1}, {1}, True), ({1}, {1, 2}, False), ({1, 4}, {1, 2, 3, 4}, True), ({7}, {1, 2, 7}, True)],
)
def test_what_happened_twice_or_a_week_ago_is_usual(busy, known, is_usual):
    def spans(people):
        return [SpanCounts(1000, np.array([5], np.uint64), np.array([people]))] * bool(people) + [
            SpanCounts(1000, np.zeros(0, np.uint64), np.zeros(0, np.int64))
        ] * 39

    usual = Usual.of({ago: spans(100 * (ago in busy)) for ago in known})
    assert usual.shares.tolist() == [0.08] * is_usual
