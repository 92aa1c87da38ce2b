import csv
import json

import networkx
import pytest
from click.testing import CliRunner

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.tui.cli.commands import report
from trendtop.tui.cli.commands.rings import command

TEXTS = [
    f"=cmd|{n} <b>[red]\x1b[31m" + " ".join(f"w{n}x{at}" for at in range(9)) + " #buynow" for n in range(3)
]


def write_posts(path, rings=1):
    posts = [{"author": f"person{n}", "text": f"note {n}"} for n in range(40)]
    for ring in range(rings):
        members = [f"<&ring{ring}_{n}" for n in range(12)]
        posts += [
            {"author": name, "text": text.replace("w", f"{ring}w")} for name in members for text in TEXTS
        ]
        posts += [
            {"author": name, "text": "", "repost_of": {"id": "x", "author": "boss", "text": "hi"}}
            for name in members
        ]
    lines = (json.dumps(post | {"id": str(n), "time": 1_700_000_000 + n}) for n, post in enumerate(posts))
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def posts(tmp_path):
    return write_posts(tmp_path / "posts.jsonl")


def rings(*arguments, using=command):
    return CliRunner().invoke(using, [*map(str, arguments), "--workers=0"], catch_exceptions=False)


def test_the_text_gives_the_evidence_harmlessly(posts):
    text = rings(posts).stdout
    assert "12 accounts posted the same 3 texts 36 times" in text and "Amplifies: @boss (12)" in text
    assert "<b>[red]" in text and "\x1b" not in text and "and 6 more" in text


def test_json_lists_every_ring_with_all_its_accounts(tmp_path):
    path = write_posts(tmp_path / "many.jsonl", 22)
    found = [*map(json.loads, rings(path, "--json").stdout.splitlines())]
    assert [(len(ring["accounts"]), ring["posts"]) for ring in found] == [(12, 48)] * 22
    assert {"id", "handle"} <= found[0]["accounts"][0].keys() and found[0]["topics"] and found[0]["evidence"]
    assert all(ring["id"] in rings(path).stdout for ring in found[-1:])
    assert len(rings(path, "--json", "--top=2").stdout.splitlines()) == 2
    one = rings(path, "--ring", found[3]["id"]).stdout
    assert all(account["handle"] in one for account in found[3]["accounts"]) and found[0]["id"] not in one


def test_finding_none_is_a_result(tmp_path):
    path = write_posts(tmp_path / "none.jsonl", 0)
    assert (rings(path).exit_code, rings(path, "--json").stdout) == (0, "")
    assert "No accounts were found to act together." in rings(path).stdout


def test_a_window_that_leaves_posts_out_says_so(posts):
    assert "holds 60 of the 88 posts" in rings(posts, "--window=60").stderr


def test_exports_hold_the_accounts_the_posts_and_the_network(posts, tmp_path):
    files = [tmp_path / name for name in ("a.csv", "a.posts.csv", "a.json", "a.graphml")]
    rings(posts, *(f"--export={path}" for path in files))
    accounts, rows = (list(csv.DictReader(path.open(encoding="utf-8-sig"))) for path in files[:2])
    assert len(accounts) == 12 and len(rows) == 48 and rows[0]["text"].startswith("'=cmd")
    whole = json.loads(files[2].read_bytes())
    assert (len(whole["rings"]), len(whole["posts"])) == (1, 48)
    graph = networkx.read_graphml(files[3])
    kinds = [kind for _, kind in graph.nodes(data="kind")]
    assert (kinds.count("member"), kinds.count("text"), kinds.count("amplified account")) == (12, 3, 1)
    assert graph.size("weight") == 48 and networkx.is_weakly_connected(graph)


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_a_report_lists_the_rings(posts, tmp_path, suffix):
    text = rings(posts, "--export", path := tmp_path / f"report.{suffix}", using=report.command).stdout
    assert "Rings: 12 accounts on #buyno" in text
    assert "12 accounts posted the same 3 texts 36 times" in path.read_text()


@pytest.mark.parametrize(
    ("option", "error", "words"),
    [
        ("--export=a.docx", SettingsError, "which format"),
        ("--ring=r1", SettingsError, "not a ring's id"),
        ("--ring=r00000000", SettingsError, "no ring r00000000"),
        ("--export=/nowhere/a.csv", TrendtopError, "no folder"),
    ],
)
def test_wrong_calls_are_refused(posts, option, error, words):
    with pytest.raises(error, match=words):
        rings(posts, option)
