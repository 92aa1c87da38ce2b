import pytest

from tests.core.analysis.rings.scenes import Scene
from trendtop.core import Engine, Settings
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.messages import Status
from trendtop.core.service.alerts import Alerts
from trendtop.core.service.delivery import AlertSender
from trendtop.core.service.rules import parse_rules


@pytest.fixture
def alerts_for(monkeypatch):
    scene = Scene(2300)
    for account in scene.accounts("ring", 30, followers=0):
        scene.post(
            account, "Buy this fine coin before it is too late #coin", at=3300 + 300 * scene.random.random()
        )
    posts = scene.events()

    def alerts_for(rule, size=500):
        sent, status = [], Status(mode="replay", source="test", progress=0)
        monkeypatch.setattr(AlertSender, "send", lambda _, alert, *to: sent.append(alert))
        engine, alerts = Engine(background=True), Alerts(parse_rules([{"when": "ring", **rule}]), print)
        for at in range(0, len(posts), size):
            alerts.add(
                engine, Pipeline(Settings(), remember=False).from_events(posts[at : at + size]), status
            )
        engine.finish()
        status.state = "ended"
        alerts.check(engine, status)
        return sent

    return alerts_for


def test_a_ring_alerts_once_and_alike_at_any_speed(alerts_for):
    (alert,) = alerts_for({"accounts": 20, "topic": "coin"})
    assert 20 <= alert["ring"].accounts < 30 and "on #coin: " in alert["text"]
    assert alerts_for({"accounts": 20, "topic": "coin"}, size=3000) == [alert]


def test_a_smaller_ring_does_not_alert(alerts_for):
    assert alerts_for({"accounts": 31}) == []
