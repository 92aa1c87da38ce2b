"""Moving through time: pausing, speed, history, seeking, break-outs and the demo's chapters."""

import math
import re
from datetime import UTC, datetime

from msgspec.structs import replace

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import Chapter, Pause, Seek, SetSpeed
from trendtop.core.model.settings import parse_duration
from trendtop.tui.console.view import View

SPEEDS = (0.25, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 43_200, 86_400, math.inf)
SECONDS_A_STEP = 5
"""Of playing time, where there is no kept frame to step to."""
INSTANT = 0.001
CHAPTER_KEYS = "1234567890"


def span(view: View) -> tuple[float, float] | None:
    """The times that can be reached."""
    status = view.live.status
    ends = [status.clock, *view.history.times[:1], *view.history.times[-1:]]
    if status.seekable:
        ends += [status.first, status.last]
    known = [time for time in ends if time is not None]
    return (min(known), max(known)) if known else None


def toggle_freeze(view: View) -> None:
    view.hold(None if view.held else view.live)


def toggle_pause(view: View) -> None:
    """A live source cannot wait, so there it is the view that stops."""
    status = view.live.status
    if view.held or status.mode == "live":
        toggle_freeze(view)
    elif status.state == "ended":
        view.say("The input has ended: ← steps back" + (", t goes to a time" if status.seekable else ""))
    else:
        paused = status.state != "paused"
        view.session.send(Pause(paused))
        # Shown at once, and a second press must not wait for the answer to the first.
        view.live = replace(view.live, status=replace(status, state="paused" if paused else "playing"))


def change_speed(view: View, direction: int) -> None:
    status = view.live.status
    if status.speed is None:
        view.say("The source sets the pace")
        return
    faster = [speed for speed in SPEEDS if speed > status.speed]
    slower = [speed for speed in reversed(SPEEDS) if speed < status.speed]
    speed = next(iter(faster if direction > 0 else slower), status.speed)
    view.session.send(SetSpeed(speed))
    view.live = replace(view.live, status=replace(status, speed=speed))


def step(view: View, steps: int) -> None:
    """Through the kept frames; beyond them, a replay seeks."""
    status, shown = view.live.status, view.frame.status.clock
    if shown is None or status.clock is None:
        return
    kept = view.history.step(shown, steps)
    if status.mode == "saved" and abs(steps) == 1:
        _seek(view, shown + steps * INSTANT)
    elif kept is not None and kept < status.clock:
        view.hold(view.history.at(kept))
    elif steps > 0 and view.held:
        view.hold(None)
    elif status.seekable:
        first, last = span(view) or (shown, shown)
        paced = status.speed is not None and math.isfinite(status.speed) and status.mode != "saved"
        stride = (status.speed or 0) * SECONDS_A_STEP if paced else (last - first) / 100
        _seek(view, shown + steps * stride)
    else:
        view.say("This is the present" if steps > 0 else "Nothing earlier has been kept")


def go_to(view: View, time: float) -> None:
    status = view.live.status
    if status.seekable:
        _seek(view, time)
    elif not view.history.times or time >= (status.clock or 0):
        view.hold(None)
    else:
        view.hold(view.history.at(time))


def jump_to_breakout(view: View, direction: int) -> None:
    shown = view.frame.status.clock or 0.0
    # A kept frame may lie a little before the moment that it stands for.
    ahead = [moment for moment in view.moments if moment.time > shown and moment != view.visited]
    behind = [moment for moment in reversed(view.moments) if moment.time < shown and moment != view.visited]
    moment = next(iter(ahead if direction > 0 else behind), None)
    if moment is None:
        view.say(f"No {'later' if direction > 0 else 'earlier'} break-out")
        return
    kept = moment.time in view.history.times and moment.time <= (view.live.status.clock or 0)
    if kept:
        view.hold(view.history.at(moment.time))
    else:
        go_to(view, moment.time)
    view.visited = moment
    view.choose(moment.topic)
    view.say(f"{moment.title} {moment.caption}")


def open_chapter(view: View, index: int) -> None:
    chapters: list[Chapter] = view.live.status.chapters
    if 0 <= index < len(chapters):
        _seek(view, chapters[index].time)
        view.choose(None)


def turn_page(view: View, direction: int) -> None:
    """To the next or previous chapter in the demo, and break-out elsewhere."""
    if chapter := view.chapter:
        chapters = view.frame.status.chapters
        open_chapter(view, (chapters.index(chapter) + direction) % len(chapters))
    else:
        jump_to_breakout(view, direction)


def read_time(view: View, text: str) -> float:
    """Read "14:30", "2014-10-22 14:30", "-15m", "+2h" or "50%". What is left out is as on screen."""
    from dateutil import parser

    shown = view.frame.status.clock or 0.0
    first, last = span(view) or (shown, shown)
    text = text.strip()
    if text.startswith(("+", "-")):
        return shown + parse_duration(text[1:]).total_seconds() * (1 if text[0] == "+" else -1)
    if share := re.fullmatch(r"(\d+(?:\.\d+)?) ?%", text):
        return first + (last - first) * min(float(share[1]) / 100, 1)
    midnight = datetime.fromtimestamp(shown, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        return parser.parse(text, default=midnight).timestamp()
    except (ValueError, OverflowError):
        raise TrendtopError("That is not a time; write 14:30, 2014-10-22 14:30, -15m or 50%") from None


def _seek(view: View, time: float) -> None:
    view.hold(None)
    view.session.send(Seek(max(time, view.live.status.first or -math.inf)))
