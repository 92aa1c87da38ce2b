"""On a replay, rules run on stream time."""

import json
import random
import subprocess
from datetime import UTC, datetime
from itertools import islice

import pytest

from benchmarks.terminal import trendtop
from trendtop.core import Account, Engine, Post, Settings
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.history.removals import only_showing
from trendtop.core.model.messages import Status
from trendtop.core.service import alerts as alerting
from trendtop.core.service.alerts import Alerts
from trendtop.core.service.delivery import AlertSender, chat_fields
from trendtop.core.service.rules import parse_rules, with_matches_tracked

START, BREAKS = 1_800_000_000, 1_800_001_200
REPORTS = (
    "Police have closed Kestrel Bridge after a barge crashed into it this morning",
    "A barge has hit the bridge and police are turning traffic away #BridgeClosed",
    "Long delays as police close Kestrel Bridge because of the barge crash #BridgeClosed",
)


def stream(silence=0):
    """Twenty minutes of chatter, and then ten in which a tenth of the posts tell of a crash."""
    chance = random.Random(0)
    words = ["".join(chance.choices("bdklmnaeiou", k=6)) for _ in range(400)]
    for n in range(5400):
        time, text = START + n / 3, " ".join(chance.choices(words, k=6))
        if time >= BREAKS and chance.random() < 0.1:
            text = f"{chance.choice(REPORTS)}, {chance.choice(words)}"
        elif chance.random() < 0.1:
            text += " #always"
        yield Post(str(n + 1), time + silence * (n >= 900), Account(str(n), f"demo_{n}"), text, "x", "en")


@pytest.fixture
def replayed(monkeypatch):
    def replayed(tables, posts, size=500):
        sent, rules, status = [], parse_rules(tables), Status(mode="replay", source="test", progress=0)
        monkeypatch.setattr(AlertSender, "send", lambda _, alert, *to: sent.append(alert))
        engine, alerts = Engine(settings := with_matches_tracked(Settings(), rules)), Alerts(rules, print)
        posts, enrich = list(posts), Pipeline(settings, remember=False).from_events
        for at in range(0, len(posts), size):
            alerts.add(engine, enrich(posts[at : at + size]), status)
        assert engine.window.counts.posts == len(posts)
        assert len(alerts.check(engine, status)) == len(sent)
        return sent

    return replayed


def test_only_a_storyline_that_rises_is_worth_a_snapshot(replayed, monkeypatch):
    monkeypatch.setattr(Engine, "snapshot", None)
    assert not replayed([{"when": "breaking"}, {"when": "stall"}], (p for p in stream() if p.time < BREAKS))


def test_a_storyline_breaks_once_with_its_headline_and_at_its_own_time(replayed):
    [alert] = replayed([{"when": "breaking", "cooldown": "1s"}], stream())
    headline = alert["storyline"].headline
    assert BREAKS < alert["time"].timestamp() <= BREAKS + 180
    assert alert["text"].startswith("Breaking: ") and "barge" in headline.text
    assert alert["text"].endswith(f"{headline.text} https://x.com/{headline.handle}/status/{headline.id}")


def test_a_story_that_ends_a_long_gap_is_told_once(replayed, monkeypatch):
    # A check then comes while the clock still doubts the posts after the gap.
    monkeypatch.setattr(alerting, "THRESHOLDS", alerting.AlertThresholds(min_check_posts=14))
    posts = list(islice(stream(), 0, 2900, 100))
    for n in range(60):
        text, time = f"{REPORTS[n % 2 + 1]} {n}", START + 40 * 86_400 + 5 * n
        posts.append(Post(f"s{n}", time, Account(f"s{n}"), text, "x", "en"))
    sent = replayed([{"when": "volume"}], posts)
    assert sum("#BridgeClosed" in alert["storyline"].topics for alert in sent) == 1


def test_the_alerts_do_not_depend_on_how_fast_the_posts_come(replayed):
    tables = [{"when": "breaking"}, {"when": "top", "top": 1}, {"when": "volume", "match": "barge"}]
    slow, fast = (
        [(each["time"], each["text"]) for each in replayed(tables, stream(), size)] for size in (37, 6000)
    )
    assert slow == fast and len(slow) >= 3


@pytest.mark.parametrize(("match", "rise", "fires"), [("BARGE", 3, 1), ("barge", 10**4, 0), ("always", 3, 0)])
def test_volume_needs_its_phrase_and_its_rise(replayed, match, rise, fires):
    assert len(replayed([{"when": "volume", "match": match, "rise": rise}], stream())) == fires


@pytest.mark.parametrize(("silence", "fires"), [(119, False), (120, True)])
def test_a_gap_in_a_replay_is_a_stall(replayed, silence, fires):
    sent = replayed([{"when": "stall", "after": "2m"}], stream(silence))
    assert [each["time"] for each in sent] == [datetime.fromtimestamp(START + 899 / 3 + 120, UTC)] * fires


def test_a_chat_shows_the_text_as_it_is_and_pings_nobody():
    fields = chat_fields("<!channel> @everyone *a* [b](c) " + "x" * 3000, "https://example.org/a_b")
    assert fields["text"].startswith("‹!channel› @everyone *a*") and fields["mrkdwn"] is False
    assert fields["content"].startswith(r"\<!channel\> @everyone \*a\* \[b\](c)")
    assert len(fields["content"]) == 2000 and fields["content"].endswith(" https://example.org/a_b")
    assert fields["allowed_mentions"] == {"parse": []}


def test_the_command_tries_rules_on_an_archive(tmp_path, monkeypatch):
    records = ({"time": post.time, "author": post.author.handle, "text": post.text} for post in stream())
    (path := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, records)))
    saved, config = tmp_path / "alert.json", tmp_path / "config.toml"
    config.write_text(f'[[alerts]]\nwhen = "breaking"\ncommand = ["tee", "-a", "{saved}"]\n')
    monkeypatch.setenv("TRENDTOP_CONFIG", str(config))
    done = subprocess.run(trendtop("replay", path, "--json"), capture_output=True, text=True, check=True)
    alert = json.loads(saved.read_text())
    assert "#BridgeClosed" in alert["storyline"]["topics"] and alert["time"].startswith("2027-01-15T08:2")
    assert done.stderr.count("alert: 2027-01-15 08:2") == 1


@pytest.mark.parametrize(("cleared_after", "quoted"), [(10, True), (12, False)])
def test_a_live_alert_waits_a_little_for_its_headline_to_be_cleared(cleared_after, quoted):
    def review(frame):
        return only_showing(frame, lambda _: now[0] >= cleared_after)

    now, engine, status = [0], Engine(), Status(mode="live", source="test", state="playing")
    engine.feed(post for post in stream() if post.time < BREAKS + 120)
    alerts, shown = Alerts(parse_rules([{"when": "breaking"}]), print, lambda: now[0], review=review), []
    for now[0] in range(14):
        shown += [(now[0], "@demo_" in text) for text in alerts.check(engine, status)]
    assert shown == [(min(cleared_after, 11), quoted)]
