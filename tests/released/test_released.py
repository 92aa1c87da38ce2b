"""Whatever a release stored still opens whole, and the programs that its manual showed still run."""

import gzip
import json
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from tests.examples import examples_in
from trendtop.core import Settings, analyse
from trendtop.core.history.snapshot_files import holds_snapshots, read_snapshots
from trendtop.core.service.rules import parse_rules
from trendtop.tui.cli.config import read_config
from trendtop.tui.cli.main import trendtop
from trendtop.tui.console.mutes import with_remembered

RELEASE = Path(__file__).with_name("0.1.0")
COUNTS = json.loads((RELEASE / "counts.json").read_text())


def holds(whole, part):
    """Later releases may add fields, and change none."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", COUNTS)
def test_recordings(name):
    snapshot = analyse(RELEASE / name, Settings(track=("earthquake",))).snapshot()
    found = {"input": msgspec.to_builtins(snapshot.input), "authors": snapshot.window.authors}
    assert holds(found, COUNTS[name])
    assert next(topic for topic in snapshot.topics if topic.tracked).authors >= 8


@pytest.mark.parametrize("name", ["live-snapshots.jsonl", "interval-snapshots.jsonl.gz"])
def test_snapshots(name):
    path, notes = RELEASE / name, []
    written = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    opened = json.loads(msgspec.json.encode(list(read_snapshots(path, notes.append))))
    assert holds_snapshots(path)
    assert holds(opened, [json.loads(line) for line in written.splitlines()])
    assert opened[-1]["topics"] and not notes


def test_config_and_mutes(monkeypatch):
    monkeypatch.setenv("TRENDTOP_HOME", str(RELEASE / "home"))
    shown = []
    monkeypatch.setattr(
        "trendtop.tui.cli.launch.show", lambda _, *given, **look: shown.extend([*given, look])
    )
    CliRunner().invoke(trendtop, ["demo"], catch_exceptions=False)
    settings, look = with_remembered(shown[0]), shown[1]
    assert (settings.span, settings.track, look["theme"]) == (900, ("oil spill",), "terminal")
    assert settings.weights == (("topical_signal", 2),)
    assert (settings.mute, settings.mute_accounts) == (("#nowplaying", "Café Ünique"), ("demo_loudspeaker",))
    rules = parse_rules(read_config()["alerts"])
    assert [rule.when for rule in rules] == ["top", "tracked", "community", "stall"]
    assert rules[2].values == {"location": ["CA", "Ontario"], "sentiment": "negative"}


def test_the_manuals_examples(example_folder, capsys):
    from_files, from_posts, from_batches, exporting = examples_in(RELEASE / "examples.md")
    exec(from_files, {})
    assert capsys.readouterr().out == "#expo []\n"
    exec(from_posts, {})
    exec(from_batches, names := {})
    assert names["engine"].snapshot().window.posts == 10
    exec(exporting, {})
    assert "Driver(" in capsys.readouterr().out
    assert "#AuroraStorm" in (example_folder / "demo.html").read_text("utf-8")
