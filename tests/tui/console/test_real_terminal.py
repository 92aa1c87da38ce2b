"""The whole program on a pseudo-terminal."""

import json
import os
import signal
import subprocess
import sys

import pytest

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

from benchmarks.terminal import Terminal, trendtop

NASTY = "[/]\x1b]0;owned\x07\u202e"


def posts(start, count, tag):
    records = (
        {"id": str(n), "time": 1_800_000_000 + n, "author": f"u{n}", "text": f"{NASTY} note {n} {tag}"}
        for n in range(start, start + count)
    )
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.fixture
def capture(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_bytes(posts(0, 60, "#harbor") + posts(60, 40, "#quilts"))
    return path


def replay(*arguments, **options):
    return Terminal(trendtop("replay", *arguments, "--speed", "max"), **options)


def opened(terminal, text="#quilts"):
    terminal.wait_for(text)
    return terminal.family()


def leaves_no_process(terminal):
    terminal.wait_for(lambda: not terminal.survivors())


def test_keys_work_while_posts_come_down_a_pipe():
    with replay("-", "--rank", "popularity", stdin=subprocess.PIPE) as terminal:
        pipe = terminal.process.stdin
        pipe.write(posts(0, 60, "#harbor"))
        pipe.flush()
        opened(terminal, "Community #harbor")
        pipe.write(posts(60, 40, "#quilts"))
        pipe.flush()
        terminal.wait_for("2 .*#quilts")
        terminal.press("down")
        terminal.wait_for(r"(?s)Community #quilts.*\[/\] \]0;owned  ?note 99")
        terminal.resize(80, 24)
        terminal.wait_for(lambda: "? help" in terminal.text.splitlines()[23])
        terminal.press("q")
        assert terminal.wait_for_exit() == 0
        assert terminal.restored()
        assert b"\x1b]0;owned" not in terminal.output and "\u202e".encode() not in terminal.output
        leaves_no_process(terminal)
        pipe.close()


def test_text_can_be_typed_ahead_pasted_and_edited(capture, tmp_path):
    with replay(capture) as terminal:
        opened(terminal)
        terminal.press("/qui\r")  # As commands, q would quit.
        terminal.wait_for(r"(?s)Topics /qui .*Community #quilts.*esc clear")
        pasted = f"\x1b[200~{tmp_path}/q.jsn\x1b[201~"
        terminal.press("e", "ctrl+u", pasted, "left", "o", "enter")
        terminal.wait_for("Wrote ")
        assert json.loads((tmp_path / "q.json").read_bytes())["snapshots"]
        terminal.press("\x1b[200~q\x1b[201~", "?")  # Pasted text is never a command.
        terminal.wait_for("Reading the screen")


def test_a_keyboard_that_does_not_send_utf8_is_reported_in_one_line(capture):
    with replay(capture) as terminal:
        opened(terminal)
        terminal.press("\udce9ab")
        assert terminal.wait_for_exit() == 1
        last_words = terminal.output.rpartition(b"\x1b[?1049l")[2]
        assert b"UTF-8" in last_words and last_words.count(b"\n") == 1


@pytest.mark.parametrize("how", ["ctrl+c", signal.SIGTERM])
def test_interruption_restores_the_terminal(capture, how):
    with replay(capture) as terminal:
        opened(terminal)
        if how == "ctrl+c":
            terminal.press("/", how)
        else:
            terminal.process.send_signal(how)
        assert terminal.wait_for_exit() == 0
        assert terminal.restored() and b"Traceback" not in terminal.output
        leaves_no_process(terminal)


def test_the_whole_screen_is_painted_again_after_a_suspension(capture):
    with replay(capture) as terminal:
        console = opened(terminal, "(?s)ended.*Posts.*note [59]9")[0]
        terminal.press("\x1a")
        terminal.wait_for(lambda: console.status() == "stopped" and terminal.restored())
        terminal.wait_for(lambda: not terminal.read(0) and terminal.text)
        terminal.screen.reset()
        console.resume()
        terminal.wait_for(r"(?s)trendtop.*Topics.*Posts.*\? help")


def test_a_hang_up_leaves_no_process(capture):
    with replay(capture) as terminal:
        opened(terminal)
        terminal.hang_up()
        assert terminal.wait_for_exit(20) == 0
        leaves_no_process(terminal)


def test_drawing_after_a_hang_up_does_not_block_the_exit():
    script = (
        "from tests.tui.console.fakes import FakeSession\n"
        "from trendtop.tui.console import terminal\n"
        "leave = terminal.ConsoleApp.exit\n"
        "def ring_then_leave(self, **options):\n"
        "    for _ in range(1000):\n"
        "        self.bell()\n"
        "    leave(self, **options)\n"
        "terminal.ConsoleApp.exit = ring_then_leave\n"
        "terminal.run_console(FakeSession())\n"
    )
    with Terminal([sys.executable, "-c", script]) as terminal:
        opened(terminal, r"\? help")
        terminal.hang_up()
        assert terminal.wait_for_exit(20) == 0


def test_a_killed_worker_is_reported_in_one_line(capture):
    with replay(capture) as terminal:
        worker = next(process for process in opened(terminal) if "spawn_main" in " ".join(process.cmdline()))
        worker.kill()
        assert terminal.wait_for_exit() == 1
        assert terminal.restored()
        last_words = terminal.output.rpartition(b"\x1b[?1049l")[2]
        assert b"stopped unexpectedly" in last_words and last_words.count(b"\n") == 1
        leaves_no_process(terminal)


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {"LC_ALL": "", "LC_CTYPE": "", "LANG": "C"}])
def test_a_locale_without_utf8_gets_ascii_and_no_color_is_obeyed(capture, locale):
    with replay(capture, environment={**locale, "NO_COLOR": "1"}) as terminal:
        opened(terminal, r"(?s)\+- Topics.*#quilts")
        assert terminal.output.isascii()
        assert b"38;5" not in terminal.output and b"38;2" not in terminal.output


def test_a_crash_prints_no_local_variables():
    script = (
        "from tests.tui.console.fakes import FakeSession\n"
        "from trendtop.tui.console import terminal, widgets\n"
        "def crash(self, width, height):\n"
        "    token = 'hush' + 'hush'\n"
        "    raise RuntimeError('broken')\n"
        "widgets.topics.TopicsPane.draw = crash\n"
        "terminal.run_console(FakeSession())\n"
    )
    with Terminal([sys.executable, "-c", script]) as terminal:
        assert terminal.wait_for_exit() == 1
        assert terminal.restored()
        assert b"RuntimeError: broken" in terminal.output and b"hushhush" not in terminal.output


def test_the_first_screen_loads_no_numpy():
    modules = "trendtop.tui.console.terminal, trendtop.core.service.saved"
    script = f"import sys, {modules}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_saved_snapshots_open(capture, tmp_path):
    saved = tmp_path / "saved.jsonl"
    saved.write_bytes(subprocess.check_output(trendtop("report", capture, "--every", "1m", "--json")))
    with Terminal(trendtop("replay", saved)) as terminal:
        terminal.wait_for("(?s)saved saved.jsonl.*Community #harbor")
        terminal.press("right")
        terminal.wait_for("Community #quilts")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0


def test_the_demo_fills_its_panes_and_turns_its_chapters():
    with Terminal(trendtop("demo"), size=(80, 24)) as terminal:
        terminal.wait_for(
            r"(?s)synthetic demo.* 1/\d+ .*Topics.*Community Kestrel.*Authorities.*@\w+ +\d+ reposters"
        )
        terminal.press("space", "]")
        terminal.wait_for(r"(?s)paused.* 2/\d+ ")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0


def test_the_output_of_a_command_can_be_named_as_a_file(capture):
    with Terminal(["bash", "-c", 'exec "$@" <(cat "$0")', str(capture), *trendtop("replay")]) as terminal:
        terminal.wait_for("(?s)replay pipe.*ended.*#harbor")


@pytest.mark.parametrize("how", ["not", "flag", "variable", "config"])
def test_the_console_opens_on_storylines_unless_a_ranking_was_given(capture, tmp_path, how):
    (tmp_path / "config.toml").write_text('rank = "community"' * (how == "config"))
    environment = {
        "TRENDTOP_HOME": str(tmp_path),
        **({"TRENDTOP_RANK": "community"} if how == "variable" else {}),
    }
    with replay(capture, *["--rank", "community"] * (how == "flag"), environment=environment) as terminal:
        opened(terminal, "(?s)ended.*Community #")
        assert ("Topics by storyline" if how == "not" else "Topics by community") in terminal.text


def test_a_slow_opening_shows_its_progress(capture, tmp_path):
    os.mkfifo(slow := tmp_path / "baseline")
    with replay(capture, "--baseline", slow) as terminal:
        terminal.wait_for("Opening")
        slow.write_bytes(capture.read_bytes())
        terminal.wait_for("Community #")
