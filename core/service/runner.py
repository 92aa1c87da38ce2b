"""The loop of a running analysis: take posts in, obey commands, and make a frame when one is due."""

import math
import time
from collections import deque
from collections.abc import Sequence
from copy import copy

from trendtop.core.common.errors import TrendtopError
from trendtop.core.engine import Engine
from trendtop.core.enrich.attributes.places import coordinates
from trendtop.core.model.messages import (
    Command,
    Complete,
    Frame,
    Pause,
    Retune,
    Search,
    Seek,
    Select,
    SetSpeed,
)
from trendtop.core.model.settings import Settings
from trendtop.core.runs.saved_input import read_reference_data
from trendtop.core.service.alerts import Alerts, Rule
from trendtop.core.service.intake import open_intake
from trendtop.core.service.sources import Source
from trendtop.core.sources.reading import Disordered

REFRESH_SECONDS = 1.0
COMPLETE_SECONDS = 10.0
ANALYSIS_SHARE = 0.25
"""Refreshes are spaced so that they take at most this much of the time; the rest is for intake."""
STEP_SECONDS = 0.05
SIDE_BY_SIDE = 20


class Runner:
    def __init__(self, source: Source, settings: Settings, rules: Sequence[Rule], *, watched: bool) -> None:
        """Without a console (`watched`), every frame is complete, and none has a detail."""
        self._watched = watched
        self._notes: deque[str] = deque()
        self._intake = open_intake(source, settings, self._notes.append, watched=watched)
        try:
            self.engine = Engine(
                self._intake.settings, reference=read_reference_data(settings, self._notes.append)
            )
        except BaseException:
            self._intake.close()
            raise
        self._alerts = Alerts(rules, self._notes.append)
        self._selected: str | None = None
        self._search = ""
        self._paused = self._ended = self._asked = self._complete_asked = False
        self._rate_since = (time.monotonic(), 0)
        self._frame_due = time.monotonic() + REFRESH_SECONDS / 2
        self._complete_due = 0.0
        if self._intake.player:
            self._intake.player.target = self._intake.opening_time

    @property
    def ended(self) -> bool:
        return self._ended

    @property
    def idle(self) -> bool:
        """Whether nothing will happen until a command comes."""
        player = self._intake.player
        return not self._asked and (self._ended or (self._paused and not (player and player.rushing)))

    def obey(self, command: Command) -> None:
        player = self._intake.player
        match command:
            case Select(key):
                self._selected = key
            case Search(text):
                self._search = text
            case Retune(settings):
                self.engine.retune(settings.changed(window=self.engine.settings.window))
            case Pause(paused) if player:
                self._paused = paused
                player.resume()
            case SetSpeed(speed) if player:
                player.speed = speed
            case Seek(target) if player:
                if target < player.position and self._intake.status.seekable:
                    self._start_again()
                player.target = max(target, self._intake.opening_time or target)
            case Complete():
                self._complete_asked = True
        self._asked = True

    def step(self) -> tuple[Frame | None, float]:
        """A little work: a frame if one is due, and how long the caller may then rest."""
        player = self._intake.player
        was_rushing = bool(player and player.rushing)
        rest = 0.0
        if not self._ended and (was_rushing or not self._paused):
            rest = self._take_in()
        rushing = bool(player and player.rushing)
        self._asked |= was_rushing and not rushing
        if not self._asked and (self.idle or time.monotonic() < self._frame_due):
            return None, rest
        return self._frame(), rest

    def finish(self) -> Frame:
        """The last frame, with all that was received."""
        for batch in self._intake.drain():
            self.engine.add(batch)
        self.engine.finish()
        self._ended = True
        return self._frame()

    def close(self) -> list[str]:
        """Returns the notes that no frame has carried."""
        self._intake.close()
        self._alerts.close()
        return list(self._notes)

    def _take_in(self) -> float:
        intake, player = self._intake, self._intake.player
        try:
            batch = intake.poll(STEP_SECONDS)
        except Disordered:
            self._notes.append("The input turned out not to be in time order: sorting it and starting again.")
            self._start_again()
            return 0
        except TrendtopError as error:
            if not self.engine.window.counts.posts:
                raise
            # What was read so far is still worth looking at.
            intake.status.error = str(error)
            self._ended = self._asked = True
            return 0
        if batch is not None:
            self.engine.add(batch)
        if intake.finished:
            if intake.loops:
                self._start_again()
            else:
                self.engine.finish()
                self._ended = self._asked = True
        return STEP_SECONDS if player and player.waiting else 0

    def _start_again(self) -> None:
        if self._intake.player:
            self._intake.player.rewind()
            self._intake.player.target = self._intake.opening_time
        self.engine = Engine(self.engine.settings, reference=self.engine.reference)
        self._rate_since = (time.monotonic(), 0)
        self._ended = False
        self._complete_due = 0.0

    def _frame(self) -> Frame:
        began, engine = time.monotonic(), self.engine
        self._update_status(began)
        status = copy(self._intake.status)
        settled = status.state not in ("starting", "sorting", "seeking")
        complete = (
            not self._watched
            or self._complete_asked
            or (
                settled
                and not self._search
                and (self._ended or self._paused or 0 < self._complete_due <= began)
            )
        )
        snapshot = engine.snapshot(authorities=complete, search=self._search)
        frame = Frame(status=status, settings=engine.settings, snapshot=snapshot, complete=complete)
        if self._watched:
            self._add_console_parts(frame)
        self._intake.review(frame)
        if settled:
            frame.alerts = self._alerts.check(engine, status)
            # The first screen must not wait for every topic's authorities; the second frame has them.
            self._complete_due = began + COMPLETE_SECONDS if complete else self._complete_due or began
        frame.notes = [self._notes.popleft() for _ in range(len(self._notes))]
        self._asked = self._complete_asked = False
        self._frame_due = began + max(REFRESH_SECONDS, (time.monotonic() - began) / ANALYSIS_SHARE)
        return frame

    def _add_console_parts(self, frame: Frame) -> None:
        engine, topics = self.engine, frame.snapshot.topics
        selected = self._selected or (topics[0].key if topics else None)
        frame.detail = engine.detail(selected) if selected else None
        places = frame.detail.places if frame.detail else []
        frame.coordinates = [
            (*point, place.authors) for place in places if (point := coordinates(place.path))
        ]
        rows = max(SIDE_BY_SIDE, engine.settings.top)
        frame.by_community = engine.compared("community", rows)
        frame.by_popularity = engine.compared("popularity", rows)
        frame.groups = engine.groups()

    def _update_status(self, now: float) -> None:
        status, player, window = self._intake.status, self._intake.player, self.engine.window
        if self._ended:
            status.state = "failed" if status.error else "ended"
        elif player and player.rushing:
            status.state = "seeking" if status.clock else "starting"
        else:
            status.state = "paused" if self._paused else "playing"
        status.clock = window.clock.latest if window.clock.latest > -math.inf else None
        self._intake.update_status()
        since, posts = self._rate_since
        if status.state != "playing":
            status.rate, self._rate_since = 0.0, (now, window.counts.posts)
        elif now - since >= REFRESH_SECONDS * 0.9:
            status.rate, self._rate_since = (
                (window.counts.posts - posts) / (now - since),
                (now, window.counts.posts),
            )
