import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.core.live.harness import wait_until
from trendtop.core import Engine
from trendtop.core.common.errors import SettingsError
from trendtop.core.model.events import Account, Delete, Post
from trendtop.core.model.messages import Status
from trendtop.core.model.settings import Settings
from trendtop.core.service import delivery
from trendtop.core.service.alerts import Alerts
from trendtop.core.service.rules import parse_rules

PLAYING = Status(mode="live", source="test", state="playing")


def wave(name, text, place):
    given = {"location": place}
    return [
        Post(f"{name}{n}", 1e9, Account(f"{name}{n}"), f"{n} {text}", attributes=given) for n in range(40)
    ]


class Watch:
    def __init__(self, *tables):
        self.now, self.notes = 0.0, []
        self.engine = Engine(Settings(track=("oil spill",)))
        for state in range(8):
            self.engine.feed(wave(f"crowd{state}_", "", ["US", f"State {state}"]))
        self.alerts = Alerts(parse_rules(list(tables)), self.notes.append, lambda: self.now)

    def check(self, events=(), later=0):
        self.now += later
        self.engine.feed(events)
        return self.alerts.check(self.engine, PLAYING)


def test_a_rule_fires_on_entry_and_then_cools_down():
    watch = Watch({"when": "top", "top": 1, "cooldown": "10m"})
    assert watch.check() == []
    for name, later, expected in [
        ("a", 0, ["#news entered the top 1"]),
        ("b", 60, []),
        ("c", 600, ["#news entered the top 1"]),
    ]:
        posts = wave(name, "#news", ["FR"])
        assert watch.check(posts, later) == expected
        assert watch.check() == []
        assert watch.check([Delete(post.id) for post in posts]) == []


def test_communities_and_tracked_phrases():
    watch = Watch({"when": "tracked"}, {"when": "community", "values": {"location": "ontario"}})
    assert watch.check(wave("a", "#other", ["FR"])) == []
    [alert] = watch.check(wave("b", "an oil spill", ["MX"]))
    assert alert.startswith("oil spill has a community") and "Mexico" in alert
    [alert] = watch.check(wave("c", "#local", ["CA", "Ontario", "Ottawa"]))
    assert alert.startswith("#local has a community")


def test_a_stall_rings_once():
    watch = Watch({"when": "stall", "after": "30s"})
    assert [len(watch.check(later=later)) for later in (0, 29, 2, 5000)] == [0, 0, 1, 0]


def test_delivery_to_a_webhook_and_a_command(tmp_path):
    received = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(500)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        saved = tmp_path / "alert.json"
        command = [
            sys.executable,
            "-c",
            "import sys; open(sys.argv[1], 'wb').write(sys.stdin.buffer.read())",
            str(saved),
        ]
        watch = Watch(
            {"when": "top", "webhook": f"http://127.0.0.1:{server.server_port}/s3cret", "command": command}
        )
        watch.check(wave("a", "#news", ["FR"]))
        watch.alerts.close()
    assert received == [json.loads(saved.read_bytes())]
    assert received[0]["topic"]["topic"] == "#news"
    assert "500" in watch.notes[0] and "s3cret" not in watch.notes[0]


@pytest.mark.parametrize(
    "table",
    [
        {"when": "never"},
        {"when": "community"},
        {"when": "top", "cooldown": "soon"},
        {"when": "top", "webhook": "file:///x"},
    ],
)
def test_bad_rules_are_refused(table):
    with pytest.raises(SettingsError):
        parse_rules([table])


def test_a_hung_webhook_holds_up_no_other_rule(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as hung:
        saved = tmp_path / "alert.json"
        watch = Watch(
            {"when": "top", "webhook": f"http://127.0.0.1:{hung.getsockname()[1]}/hook"},
            {"when": "top", "command": ["tee", str(saved)]},
        )
        monkeypatch.setattr(delivery, "TIMEOUT", 1000)
        watch.check(wave("a", "#news", ["FR"]))
        wait_until(lambda: saved.exists() and saved.read_bytes())
        monkeypatch.setattr(delivery, "TIMEOUT", 0.5)
        watch.alerts.close()
        assert watch.notes == ["1 of the alerts had not reached 127.0.0.1 when the run ended"]
