"""What has been deleted leaves everything that the console holds."""

import json
import math
from contextlib import closing

import pytest
from msgspec.structs import replace

from tests.tui.console.fakes import NOON, FakeSession, frame
from trendtop.core.common.hashing import key_of
from trendtop.core.history.frames import History
from trendtop.core.model.messages import Pause, Removed, Seek, SetSpeed
from trendtop.core.model.settings import Settings
from trendtop.core.service.runner import Runner
from trendtop.core.service.sources import Replay
from trendtop.tui.console.view import View


def event(number, second, **fields):
    return {"did": f"did:web:u{number}.example", "time_us": int(NOON + second) * 10**6, **fields}


def commit(number, second, operation, **fields):
    about = {"operation": operation, "collection": "app.bsky.feed.post", "rkey": str(number), **fields}
    return event(number, second, kind="commit", commit=about)


@pytest.mark.parametrize(
    "removal",
    [commit(29, 99, "delete"), event(29, 99, kind="account", account={"active": False, "status": "deleted"})],
)
def test_a_post_that_goes_after_leaving_the_window_leaves_the_past(tmp_path, removal):
    events = [commit(n, n, "create", record={"text": f"note {n} on #harbor"}) for n in range(100)]
    (path := tmp_path / "posts.jsonl").write_text(
        "".join(json.dumps(one) + "\n" for one in [*events, removal])
    )
    view = View(FakeSession())

    def play(*commands, until):
        for command in commands:
            runner.handle(command)
        while not ((made := runner.step()[0]) and (view.accept(made) or made.status.state == until)):
            pass

    def newest(shown):
        return shown.detail.latest[0].text

    with closing(Runner(Replay([str(path)], speed=1), Settings(window=30), [], interactive=True)) as runner:
        play(Pause(True), Seek(NOON + 29), until="paused")
        view.hold(view.live)
        assert newest(view.held) == newest(view.history.at(NOON + 29)) == "note 29 on #harbor"
        play(SetSpeed(math.inf), Pause(False), until="ended")
        assert newest(view.held) == newest(view.history.at(NOON + 29)) == "note 28 on #harbor"
        play(Pause(True), Seek(NOON + 29), until="paused")
        assert newest(view.live) == "note 28 on #harbor"


async def test_a_closed_account_leaves_a_frozen_view_its_dialog_and_its_export(console, tmp_path):
    async with console() as user:
        await user.press("f", "tab", "enter")
        await user.sees("Authority @desk_harbor", "The bridge is closed")
        await user.give(
            replace(frame(["#other"], clock=NOON + 9), removed=Removed([], [key_of("1desk_harbor")]))
        )
        await user.sees("its account closed")
        await user.press("escape")
        await user.sees("9s ago", "@second_voice")
        assert "desk_harbor" not in user.text and "The bridge is closed" not in user.text
        await user.type(["e", "ctrl+u", *f"{tmp_path}/a.json", "enter"])
        await user.sees("Wrote")
        written = (tmp_path / "a.json").read_text()
        assert "desk_quilts" in written and "desk_harbor" not in written


def test_an_account_that_opens_again_is_shown_again():
    view = View(FakeSession())
    view.accept(frame())
    view.accept(replace(frame(["#other"], clock=NOON + 1), removed=Removed([], [key_of("1desk_harbor")])))
    view.accept(frame(clock=NOON + 2))
    assert view.detail.latest and not view.history.at(NOON).detail.latest


def test_history_forgets_the_keys_of_frames_that_it_gives_up():
    history = History(max_frames=3)
    for second, name in enumerate("abcdefgh"):
        history.add(second, frame([f"#{name}"]))
    assert sum(key_of(f"1desk_{name}") in history.keys for name in "abcdefgh") == 3
