"""The loop of a running analysis: take posts in, handle commands, and make a frame when one is due."""

import math
import time
from collections import deque
from collections.abc import Sequence
from copy import copy

from trendtop.core.common.callbacks import OnProgress, ignore
from trendtop.core.common.errors import TrendtopError
from trendtop.core.engine import Engine
from trendtop.core.enrich.attributes.places import coordinates
from trendtop.core.history.storylines import holder_of
from trendtop.core.model.batch import Batch, ControlEvent
from trendtop.core.model.messages import (
    Command,
    Complete,
    Frame,
    Removed,
    Retune,
    Search,
    Seek,
    Select,
    Unfold,
    chapter_at,
)
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import storyline_key
from trendtop.core.runs.saved_input import read_reference_data, restarting
from trendtop.core.service.alerts import Alerts
from trendtop.core.service.inputs import open_input
from trendtop.core.service.rules import Rule, with_matches_tracked
from trendtop.core.service.silence import Silence
from trendtop.core.service.sources import Source

REFRESH_SECONDS = 1.0
COMPLETE_SECONDS = 10.0
"""Between the frames that have every topic's authorities."""
MAX_ANALYSIS_SHARE = 0.25
"""Refreshes are spaced so that they take at most this much of the time; the rest is for taking posts in."""
STEP_SECONDS = 0.05
MIN_COMPARED_ROWS = 20


class Runner:
    """Feeds a source to an engine, a `step` at a time, and makes the frames that show it.

    `interactive` says that a console is watching. Otherwise every frame is complete, and none has a detail.
    `on_opening` hears how far the source has been unpacked and sorted, until the runner is made.
    """

    def __init__(
        self,
        source: Source,
        settings: Settings,
        rules: Sequence[Rule],
        *,
        interactive: bool,
        on_opening: OnProgress = ignore,
    ) -> None:
        self.ended = False
        self._interactive = interactive
        self._notes: deque[str] = deque()
        settings = with_matches_tracked(settings, rules)
        reference = read_reference_data(settings, self._notes.append)
        self._input = open_input(source, settings, self._notes.append, on_opening, interactive=interactive)
        self._player = self._input.player
        self.engine = Engine(self._input.settings, reference)
        self._alerts = Alerts(rules, self._notes.append, review=self._input.review, quoting=not interactive)
        self._silence, self._removed = Silence(), Removed()
        self._selected: str | None = None
        self._unfolded: frozenset[str] = frozenset()
        self._search = ""
        self._frame_wanted = self._complete_wanted = False
        self._rate_since = (time.monotonic(), 0)
        self._frame_due = time.monotonic() + REFRESH_SECONDS / 2
        self._complete_due = 0.0

    @property
    def idle(self) -> bool:
        """Whether nothing will happen until a command comes."""
        return not self._frame_wanted and (self.ended or (self._paused and not self._seeking))

    @property
    def _paused(self) -> bool:
        return bool(self._player and self._player.paused)

    @property
    def _seeking(self) -> bool:
        return bool(self._player and self._player.seeking)

    def handle(self, command: Command) -> None:
        """Apply a command. The next step answers it with a frame."""
        match command:
            case Select(key):
                self._selected = key
            case Unfold(keys):
                self._unfolded = keys
            case Search(text):
                self._search = text
            case Retune(settings):
                self.engine.retune(settings.changed(window=self.engine.settings.window))
            case Complete():
                self._complete_wanted = True
            case Seek(target) if self._player:
                if target < self._player.position and self._input.status.seekable:
                    self._start_again()
                self._player.seek(target)
            case _ if self._player:
                self._player.handle(command)
        self._frame_wanted = True

    def step(self) -> tuple[Frame | None, float]:
        """Do a little work. Return a frame if one is due, and the seconds for which the caller may rest."""
        was_seeking, rest = self._seeking, 0.0
        if not self.ended and (was_seeking or not self._paused):
            self._take_in()
            rest = STEP_SECONDS if self._player and self._player.waiting else 0
        self._frame_wanted |= was_seeking and not self._seeking
        if not self._frame_wanted and (self.idle or time.monotonic() < self._frame_due):
            return None, rest
        return self._frame(), rest

    def finish(self) -> Frame:
        """Stop receiving, and return the last frame, with all that was received."""
        self.engine.add_all(self._input.drain())
        self.ended = True
        return self._frame()

    def close(self) -> list[str]:
        """Close the source, and return the notes that no frame has carried."""
        self._input.close()
        self._alerts.close()
        return list(self._notes)

    def _take_in(self) -> None:
        try:
            batch = restarting(lambda: self._input.poll(STEP_SECONDS), self._start_again_sorted)
        except TrendtopError as error:
            if not self.engine.window.counts.posts:
                raise
            # What was read so far is still worth looking at.
            self._input.status.error = str(error)
            self.ended = self._frame_wanted = True
            return
        if batch is not None:
            self._add(batch)
        if self._input.finished and self._input.loops:
            self._start_again()
        elif self._input.finished:
            self.engine.finish()
            self.ended = self._frame_wanted = True

    def _add(self, batch: Batch) -> None:
        self._alerts.add(self.engine, batch, self._input.status)
        if len(batch):
            self._silence.heard(self.engine.window.clock.latest)
        if self._interactive:
            kinds, keys = batch.controls["kind"], batch.controls["key"]
            self._removed.posts += keys[kinds == ControlEvent.DELETE].tolist()
            self._removed.accounts += keys[kinds == ControlEvent.ACCOUNT_GONE].tolist()
            profiles = batch.controls[kinds == ControlEvent.PROFILE][["key", "other"]].tolist()
            self._removed.accounts += [key for key, index in profiles if batch.profiles[index].hidden]

    def _start_again_sorted(self) -> None:
        self._notes.append("The input turned out not to be in time order: sorting it and starting again.")
        self._start_again()

    def _start_again(self) -> None:
        if self._player:
            self._player.rewind()
        self.engine = self.engine.emptied()
        self._rate_since, self._complete_due, self.ended = (time.monotonic(), 0), 0.0, False

    def _frame(self) -> Frame:
        began, engine = time.monotonic(), self.engine
        self._update_status(began)
        status = copy(self._input.status)
        steady = status.state not in ("starting", "sorting", "seeking")
        due = self.ended or self._paused or 0 < self._complete_due <= began
        complete = not self._interactive or self._complete_wanted or (steady and due and not self._search)
        snapshot = engine.snapshot(authorities=complete, search=self._search)
        frame = Frame(status=status, settings=engine.settings, snapshot=snapshot, complete=complete)
        if self._interactive:
            self._add_console_parts(frame)
        frame = self._input.review(frame)
        if steady:
            frame.alerts = self._alerts.check(engine, status)
            # The first screen must not wait for every topic's authorities; the second frame has them.
            self._complete_due = began + COMPLETE_SECONDS if complete else self._complete_due or began
        frame.notes = [self._notes.popleft() for _ in range(len(self._notes))]
        self._frame_wanted = self._complete_wanted = False
        self._frame_due = began + max(REFRESH_SECONDS, (time.monotonic() - began) / MAX_ANALYSIS_SHARE)
        return frame

    def _add_console_parts(self, frame: Frame) -> None:
        engine, storylines = self.engine, frame.snapshot.storylines
        chapter = chapter_at(frame.status)
        if chapter and chapter.topic and not self._search and not holder_of(chapter.topic, storylines):
            # The demo's caption speaks of it, however low it ranks.
            matching = engine.snapshot(authorities=frame.complete, search=chapter.topic, top=0).storylines
            storylines += filter(None, [holder_of(chapter.topic, matching)])
        selected = self._selected or (storyline_key(storylines[0].id) if storylines else None)
        frame.detail = engine.detail(selected) if selected else None
        unfolded = filter(None, map(engine.detail, self._unfolded))
        frame.unfolded = [topic for detail in unfolded for topic in detail.members]
        places = frame.detail.places if frame.detail else []
        frame.coordinates = [
            (*point, place.authors) for place in places if (point := coordinates(place.path))
        ]
        rows = max(MIN_COMPARED_ROWS, engine.settings.top)
        frame.by_community = engine.compared("community", rows)
        frame.by_popularity = engine.compared("popularity", rows)
        frame.groups = engine.groups()
        frame.removed, self._removed = self._removed, Removed()

    def _update_status(self, now: float) -> None:
        status, window = self._input.status, self.engine.window
        if self.ended:
            status.state = "failed" if status.error else "ended"
        elif self._seeking:
            status.state = "seeking" if status.clock else "starting"
        else:
            status.state = "paused" if self._paused else "playing"
        status.clock = window.clock.latest if window.clock.latest > -math.inf else None
        self._input.update_status()
        if status.health and window.span and not self.ended:
            later = self._silence.stream_time(connected=status.health.state == "live")
            if later is not None:
                self.engine.advance(later)
                status.clock = later
        (since, earlier), posts = self._rate_since, window.counts.posts
        if status.state != "playing":
            status.rate, self._rate_since = 0.0, (now, posts)
        elif now - since >= REFRESH_SECONDS * 0.9:
            status.rate, self._rate_since = (posts - earlier) / (now - since), (now, posts)
