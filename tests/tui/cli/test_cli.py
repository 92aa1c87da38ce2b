"""The commands as scripts meet them: real processes, exit codes and streams."""

import json
import os
import signal
import subprocess
import sys

import pytest

TRENDTOP = [sys.executable, "-m", "trendtop.tui"]
START = 1_700_000_100


def run(*arguments, stdin="", **variables):
    command = [*TRENDTOP, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", env=os.environ | variables
    )


def last_snapshot(*arguments, **options):
    result = run(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def lines(count=600):
    """One post a second. Every tenth is a local's, on #local; the rest share three dull tags."""
    for n in range(count):
        local = n % 10 == 0
        location = ["CA", "Ontario", "Ottawa"] if local else ["US", f"State {n % 7}"]
        text = f"note {n} {'#local' if local else f'#tag{n % 3}'}"
        record = {
            "id": str(n),
            "time": START + n,
            "author": f"a{n}",
            "text": text,
            "attributes": {"location": location},
        }
        yield json.dumps(record) + "\n"


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "posts.jsonl"
    path.write_text("".join(lines()))
    return path


def test_report_as_json_has_the_fixed_names(posts):
    snapshot = last_snapshot("report", posts)
    assert (snapshot["version"], snapshot["window"]["posts"], snapshot["window"]["authors"]) == (1, 600, 600)
    assert snapshot["input"] == dict.fromkeys(
        ["duplicates", "deletes", "other", "late", "bad", "dropped"], 0
    ) | {"posts": 600}
    first = snapshot["topics"][0]
    assert (first["rank"], first["topic"], first["aliases"], first["authorities"]) == (1, "#local", [], [])
    assert first["communities"][0]["values"] == {"location": [["CA", "Ontario", "Ottawa"]]}
    assert {"unknown", "support", "expected", "focus", "p", "rp", "icf"} <= first["communities"][0].keys()


def test_replay_and_a_pipe_end_on_the_reports_window(posts):
    reported = last_snapshot("report", posts, "--window", "5m")
    assert reported["window"]["posts"] == 300
    assert last_snapshot("replay", posts, "--window", "5m") == reported
    assert last_snapshot("report", "-", "--window", "5m", stdin=posts.read_text()) == reported


def test_report_as_a_table_says_when_the_window_is_partial(posts):
    result = run("report", posts, "--window", 400)
    assert "#local" in result.stdout and "Ottawa" in result.stdout
    assert "holds 400 of the 600 posts" in result.stderr


def test_every_gives_each_interval_then_episodes(posts, tmp_path):
    result = run("report", posts, "--every", "5m", "--export", tmp_path / "out.md")
    assert result.stdout.count("300 posts by") == 2
    assert "#local" in result.stdout.partition("Episodes")[2]
    assert "#local" in (tmp_path / "out.md").read_text("utf-8")
    again = run("report", posts, "--export", tmp_path / "out.md")
    assert (again.returncode, again.stdout) == (1, "")


def test_a_baseline_gives_a_keyword_captures_own_topic_a_community(posts, tmp_path):
    keyword = tmp_path / "keyword.jsonl"
    keyword.write_text("".join(line for line in lines() if "#local" in line))
    assert last_snapshot("report", keyword)["topics"][0]["communities"] == []
    community = last_snapshot("report", keyword, "--baseline", posts)["topics"][0]["communities"][0]
    assert community["values"]["location"][0][0] == "CA"


def test_a_baselines_bad_lines_are_named(posts, tmp_path):
    (tmp_path / "other.jsonl").write_text(posts.read_text() + '{"cut\n')
    assert "other.jsonl" in run("report", posts, "--baseline", tmp_path / "other.jsonl").stderr


def test_flags_beat_variables_which_beat_the_file(posts, tmp_path):
    (tmp_path / "config.toml").write_text('top = 3\nmute = ["#local"]\nmin-authors = 5\n')

    def listed(*flags, **variables):
        snapshot = last_snapshot("report", posts, *flags, TRENDTOP_HOME=str(tmp_path), **variables)
        assert "#local" not in [topic["topic"] for topic in snapshot["topics"]]
        return len(snapshot["topics"])

    assert [listed(), listed(TRENDTOP_TOP="2"), listed("--top", 1, TRENDTOP_TOP="2")] == [3, 2, 1]
    (tmp_path / "config.toml").write_text("windw = 5")
    result = run("report", posts, TRENDTOP_HOME=str(tmp_path))
    assert result.returncode == 2 and "did you mean window" in result.stderr


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--window", "soon"], "--window"),
        (["--window", "0"], "--window"),
        (["--window", "1M"], "ambiguous"),
        (["--every", "1M"], "ambiguous"),
        (["--epsilon", "nan"], "--epsilon"),
        (["--from", "2020-01-02", "--to", "2020-01-01"], "--from"),
        (["--weight", "charm=2"], "charm"),
        (["--cluster", "local"], "--every"),
    ],
)
def test_a_wrong_call_exits_2_with_one_line(posts, flags, named):
    result = run("report", posts, *flags)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert named in result.stderr


def test_lists_flags_and_renamed_options_come_from_variables_and_the_file(posts, tmp_path):
    (tmp_path / "config.toml").write_text(
        'mention-topics = true\nlang = "JA"\nweight = { link_rate = 2 }\nfrom = 2020-01-02\nmute = "#a"\n'
    )
    variables = {"TRENDTOP_HOME": str(tmp_path), "TRENDTOP_MUTE_ACCOUNT": "ann, bo"}
    settings = last_snapshot("topic", "local", posts, **variables)["provenance"]["settings"]
    assert (settings["mention_topics"], settings["weights"]) == (True, [["link_rate", 2]])
    assert (settings["start"], settings["mute_accounts"]) == ("2020-01-02T00:00:00Z", ["ann", "bo"])
    run("report", posts, "--export", tmp_path / "out.json", **variables)
    settings = json.loads((tmp_path / "out.json").read_bytes())["provenance"]["settings"]
    assert (settings["group"], settings["mute"]) == (["language", ["ja"]], ["#a"])


def test_the_console_points_to_json_without_a_terminal():
    result = run("demo")
    assert result.returncode == 2 and "--json" in result.stderr


def test_outside_text_cannot_steer_the_terminal(tmp_path):
    hostile = "[/ \x1b[2J\x9b\u202e"
    path = tmp_path / "hostile.jsonl"
    path.write_text("".join(lines()).replace("Ottawa", json.dumps(hostile)[1:-1]))
    table, data = run("report", path).stdout, run("report", path, "--json").stdout
    assert "[/" in table
    assert not set("\x1b\x9b\u202e") & set(table + data)
    assert json.loads(data)["topics"][0]["communities"][0]["values"]["location"][0][2] == hostile


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_json_with_the_final_window(number):
    command = [*TRENDTOP, "replay", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.writelines(lines())
        process.stdin.flush()
        while json.loads(process.stdout.readline())["input"]["posts"] < 600:
            pass
        process.send_signal(number)
        final = process.stdout.readlines()[-1]
        assert (process.wait(), json.loads(final)["window"]["posts"]) == (0, 600)


def test_the_demo_saves_and_never_overwrites(tmp_path):
    path = tmp_path / "demo.jsonl"
    assert run("demo", "--write", path).returncode == 0
    size = path.stat().st_size
    assert run("demo", "--write", path, "--seed", 1).returncode == 1
    assert path.stat().st_size == size > 0
    assert "synthetic" in run("report", path, "--to", "2026-03-02T18:01").stderr
