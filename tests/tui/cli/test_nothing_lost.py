"""What a run leaves out, or could lose, with real processes and pipes."""

import csv
import json
import os
import signal
import subprocess

import pytest

from tests.tui.cli.test_cli import TRENDTOP, lines, run

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX pipes and signals")


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "posts.jsonl"
    path.write_text("".join(lines()))
    return path


def into_a_closed_pipe(*arguments, stdin=None):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        call = [*TRENDTOP, *map(str, arguments)]
        return subprocess.run(call, input=stdin, stdout=closed, stderr=closed).returncode


@posix
@pytest.mark.parametrize("flags", [[], ["--json", "--every", "1m"]])
@pytest.mark.parametrize("piped", [False, True])
def test_exports_are_whole_when_nobody_reads_the_output(posts, tmp_path, flags, piped):
    exports = ["--export", tmp_path / "a.csv", "--export", tmp_path / "a.json"]
    stdin = posts.read_bytes() if piped else None
    assert into_a_closed_pipe("report", "-" if piped else posts, *flags, *exports, stdin=stdin) == 0
    assert "#tag1" in (tmp_path / "a.csv").read_text("utf-8")
    assert json.loads((tmp_path / "a.json").read_bytes())["snapshots"][-1]["input"]["posts"] == 600


@posix
def test_a_figure_is_drawn_when_nobody_reads_the_output(posts, tmp_path):
    assert into_a_closed_pipe("topic", "local", posts, "--figure", tmp_path / "f.svg") == 0
    assert "#local" in (tmp_path / "f.svg").read_text("utf-8")


def window_sizes(result):
    return [json.loads(line)["window"]["posts"] for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("window", "sizes"), [("1m", [300, 300]), ("100", [300, 300]), ("10m", [300, 600]), ("400", [300, 400])]
)
def test_a_standing_window_leaves_no_post_between_intervals(posts, window, sizes):
    result = run("report", posts, "--every", "5m", "--json", TRENDTOP_WINDOW=window)
    assert (window_sizes(result), result.stderr) == (sizes, "")


def test_nor_does_the_config_files_window_on_a_pipe(posts, tmp_path):
    (tmp_path / "config.toml").write_text("window = 100")
    call = ["report", "-", "--every", "5m", "--json"]
    assert window_sizes(run(*call, stdin=posts.read_text(), TRENDTOP_HOME=str(tmp_path))) == [300, 300]


@pytest.mark.parametrize("window", ["1m", "60"])
def test_a_short_window_given_as_a_flag_is_obeyed_and_says_what_it_leaves_out(posts, window):
    result = run("report", posts, "--every", "5m", "--window", window, "--json")
    assert window_sizes(result) == [60, 60]
    assert "480 of the 600 posts" in result.stderr


def interrupted(*arguments):
    """Run on a pipe that stays open, and stop the run once it has taken more than a pipe can hold."""
    call = [*TRENDTOP, *map(str, arguments), "--workers=0"]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.writelines(lines(60_000))
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        return json.loads(process.stdout.readlines()[-1])


@posix
@pytest.mark.parametrize("flags", [[], ["--every", "12h"]])
def test_an_interrupted_report_says_so_everywhere(tmp_path, flags):
    exports = [f"--export={tmp_path / 'a'}.{suffix}" for suffix in ("json", "csv", "md", "html")]
    assert interrupted("report", "-", "--json", *flags, *exports)["interrupted"] is True
    assert json.loads((tmp_path / "a.json").read_bytes())["snapshots"][-1]["interrupted"] is True
    rows = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert {row["interrupted"] for row in rows} == {"True"}
    assert all("Stopped early" in (tmp_path / name).read_text("utf-8") for name in ("a.md", "a.html"))


@posix
def test_an_interrupted_story_and_inspection_say_so(tmp_path):
    assert interrupted("topic", "local", "-", "--json", "--figure", tmp_path / "f.svg")["interrupted"] is True
    assert "Stopped early" in (tmp_path / "f.svg").read_text("utf-8")
    assert interrupted("inspect", "-", "--json")["interrupted"] is True
