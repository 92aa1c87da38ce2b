import json

import pytest

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.model.settings import Settings
from trendtop.tui.console.mutes import remember, with_remembered


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("TRENDTOP_HOME", str(tmp_path))
    return tmp_path / "mutes.json"


def test_mutes_join_those_given_and_ignore_case(file):
    remember("mute", "#Ünïcode", True)
    remember("mute", "#spam", True)
    remember("mute", "#SPAM", False)
    assert with_remembered(Settings(mute=("#flag",))).mute == ("#flag", "#Ünïcode")
    assert [path.name for path in file.parent.iterdir()] == ["mutes.json"]


def test_what_others_stored_is_kept(file):
    file.write_text(json.dumps({"mute": ["#theirs"], "later": ["x"]}), encoding="utf-8-sig")
    remember("mute_accounts", "noisy", True)
    assert json.loads(file.read_bytes()) == {"mute": ["#theirs"], "later": ["x"], "mute_accounts": ["noisy"]}


def test_a_damaged_file_is_named_and_left_alone(file):
    file.write_text('{"mute": ["#a",')
    with pytest.raises(SettingsError, match=r"mutes\.json"):
        with_remembered(Settings())
    with pytest.raises(TrendtopError):
        remember("mute", "#b", True)
    assert file.read_text() == '{"mute": ["#a",'
