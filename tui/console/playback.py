"""Moves the view through time: pausing, speed, history, seeking, break-outs and the demo's chapters."""

import math
import re

from msgspec.structs import replace

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import Pause, Seek, SetSpeed
from trendtop.core.model.settings import parse_duration
from trendtop.core.wording.zones import zoned
from trendtop.tui.console.view import View

SPEEDS = (0.25, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 43_200, 86_400, math.inf)
STEP_SECONDS = 5
"""The playing time that one step covers, where there is no kept frame to step to."""
STORED_STEP_SECONDS = 60
"""As far as a store's snapshots are apart."""
SNAPSHOT_STEP_SECONDS = 0.001
"""A seek among saved snapshots goes on to the next one, however short it is."""


class TimeActions:
    """These are the app's actions that move through time. A `direction` is 1 for later or faster, else -1."""

    view: View

    def action_now(self) -> None:
        """Return to the present."""
        self.view.hold(None)
        if self.view.live.status.store and self.view.saved:
            self.view.session.send(Seek(math.inf))

    def action_freeze(self) -> None:
        """Freeze the view while intake goes on, or let it go again."""
        self.view.hold(None if self.view.held else self.view.live)

    def action_pause(self) -> None:
        """Pause or resume a replay. A live source cannot wait, so there the view freezes."""
        view, status = self.view, self.view.live.status
        if view.held or status.mode == "live":
            self.action_freeze()
        elif status.state == "ended":
            view.say("The input has ended: ← steps back" + (", t goes to a time" if status.seekable else ""))
        else:
            paused = status.state != "paused"
            view.session.send(Pause(paused))
            # Shown at once, and a second press must not wait for the answer to the first.
            view.live = replace(view.live, status=replace(status, state="paused" if paused else "playing"))

    def action_change_speed(self, direction: int) -> None:
        """Play at the next of `SPEEDS`."""
        view, status = self.view, self.view.live.status
        if status.speed is None:
            raise TrendtopError("The source sets the pace")
        beyond = (speed for speed in SPEEDS[::direction] if speed * direction > status.speed * direction)
        speed = next(beyond, status.speed)
        view.session.send(SetSpeed(speed))
        view.live = replace(view.live, status=replace(status, speed=speed))

    def action_step(self, steps: int) -> None:
        """Step through the kept frames, backwards if `steps` is negative. Beyond them, a replay seeks."""
        view, status, shown = self.view, self.view.live.status, self.view.frame.status.clock
        if shown is None or status.clock is None:
            return
        kept = view.history.step(shown, steps)
        if view.saved and abs(steps) == 1:
            _seek(view, shown + steps * SNAPSHOT_STEP_SECONDS)
        elif kept is not None and kept < status.clock and not view.saved:
            view.hold(view.history.at(kept))
        elif steps > 0 and view.held:
            view.hold(None)
        elif status.store and status.seekable:
            _seek(view, shown + steps * STORED_STEP_SECONDS)
        elif status.seekable:
            first, last = time_range(view)
            speed = math.inf if status.speed is None or view.saved else status.speed
            _seek(view, shown + steps * (speed * STEP_SECONDS if speed < math.inf else (last - first) / 100))
        else:
            view.say("This is the present" if steps > 0 else "Nothing earlier has been kept")

    def action_open_chapter(self, index: int) -> None:
        """Go to the start of one of the demo's chapters, counted from 0."""
        for chapter in self.view.live.status.chapters[index : index + 1]:
            _seek(self.view, chapter.time)
            self.view.choose(None)

    def action_jump(self, direction: int) -> None:
        """Go to the next or previous chapter in the demo, and break-out elsewhere."""
        if chapter := self.view.chapter:
            chapters = self.view.frame.status.chapters
            self.action_open_chapter((chapters.index(chapter) + direction) % len(chapters))
        else:
            _jump_to_breakout(self.view, direction)


def time_range(view: View) -> tuple[float, float]:
    """Return the first and last stream times that can be reached, or zeros before any is known."""
    status = view.live.status
    ends = [status.clock, *view.history.times[:1], *view.history.times[-1:]]
    if status.seekable:
        ends += [status.first, status.last]
    known = [time for time in ends if time is not None]
    return min(known, default=0), max(known, default=0)


def go_to(view: View, time: float) -> None:
    """Show a stream time: by seeking if the source can, and else from the kept frames."""
    status = view.live.status
    # A kept frame has posts, which a store's snapshots do not.
    is_kept = status.store and not view.saved and time >= min(view.history.times[:1], default=math.inf)
    if status.seekable and not is_kept:
        _seek(view, time)
    else:
        view.hold(view.history.at(time) if view.history.times and time < (status.clock or 0) else None)


def read_time(view: View, text: str) -> float:
    """Read "14:30", "2014-10-22 14:30", "-15m", "+2h" or "50%" as a stream time in Unix seconds.

    A date that is left out is the one on screen. Other text raises `TrendtopError`.
    """
    from dateutil import parser

    first, last = time_range(view)
    text = text.strip()
    if text.startswith(("+", "-")):
        return view.clock + parse_duration(text[1:]).total_seconds() * (1 if text[0] == "+" else -1)
    if share := re.fullmatch(r"(\d+(?:\.\d+)?) ?%", text):
        return first + (last - first) * min(float(share[1]) / 100, 1)
    midnight = zoned(view.clock).replace(hour=0, minute=0, second=0, microsecond=0)
    try:
        return parser.parse(text, default=midnight).timestamp()
    except (ValueError, OverflowError):
        raise TrendtopError("That is not a time; write 14:30, 2014-10-22 14:30, -15m or 50%") from None


def _jump_to_breakout(view: View, direction: int) -> None:
    beyond = [moment for moment in view.moments[::direction] if (moment.time - view.clock) * direction > 0]
    # A kept frame may lie a little before the break-out that it stands for.
    moment = next((moment for moment in beyond if moment != view.visited), None)
    if moment is None:
        raise TrendtopError(f"No {'later' if direction > 0 else 'earlier'} break-out")
    if moment.time in view.history.times and moment.time <= (view.live.status.clock or 0):
        view.hold(view.history.at(moment.time))
    else:
        go_to(view, moment.time)
    view.visited = moment
    view.choose(moment.topic)
    view.say(f"{moment.title} {moment.caption}")


def _seek(view: View, time: float) -> None:
    view.hold(None)
    if view.live.status.store and not view.saved and time < (view.live.status.clock or 0):
        view.say("The store's snapshot of that time: n returns to the present")
    view.session.send(Seek(max(time, view.live.status.first or -math.inf)))
