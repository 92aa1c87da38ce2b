"""Decides when the rules are checked against a running analysis, and which of their findings are news."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from math import inf, nextafter
from typing import Protocol

import numpy as np
from msgspec import Struct, structs

from trendtop.core.common.callbacks import OnNote
from trendtop.core.common.text import key_of
from trendtop.core.engine import Engine
from trendtop.core.history.courses import Courses
from trendtop.core.model.batch import Batch
from trendtop.core.model.clock import Clock
from trendtop.core.model.messages import Frame, Status
from trendtop.core.model.settings import parse_duration
from trendtop.core.service.delivery import AlertSender, chat_fields
from trendtop.core.service.rules import ON_STORYLINES, WATCHED_ROWS, Finding, Rule, findings_of, may_hold
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.numerals import stamp
from trendtop.core.wording.rings import only_amplifying


class AlertThresholds(Struct, frozen=True):
    """How often a replay's rules are checked, and for how long a storyline is old news."""

    min_check_seconds: float = 30.0
    """Of stream time between checks: well within the minutes over which a story breaks."""
    min_check_posts: int = 5
    """Between checks, so that a sparse archive is not analysed once for every post."""
    min_check_share: float = 0.002
    """The same as a share of the window, since a check costs in proportion to its size."""
    min_quiet_seconds: float = 6 * 3600.0
    """A storyline that surges again sooner is the same news; after this long, it is another day's."""
    max_headline_wait: float = 10.0
    """Seconds that a live alert waits for the look-up which says whether its headline may be shown."""


THRESHOLDS = AlertThresholds()
MAX_REMEMBERED = 100_000
"""Pairs of a rule and a topic or storyline."""
LOG_SECONDS = 60.0
"""How often the log hears of news that still holds."""


class AlertLog(Protocol):
    """Remembers across restarts what has been told."""

    def alerts_told(self) -> dict[str, float]:
        """Return when each subject was last told, or last held."""

    def note_alerts(self, subjects: Sequence[str], time: float) -> None:
        """Note subjects at a Unix time."""


class Alerts:
    """Checks rules against a running analysis, and delivers their alerts.

    On a live stream, rules run on the `wall` clock, at each `check`. On a replay they run on stream time, as
    posts pass through `add`, so that the same alerts fire at any speed.

    `review` takes out of a frame what may not be shown yet. Unless `quoting`, the words that `check` returns
    leave the headline out, since a console keeps them after the post has been deleted.
    """

    def __init__(
        self,
        rules: Sequence[Rule],
        on_note: OnNote,
        wall: Callable[[], float] = time.time,
        *,
        review: Callable[[Frame], Frame] = lambda frame: frame,
        quoting: bool = True,
        log: AlertLog | None = None,
    ) -> None:
        self._rules, self._wall, self._review, self._quoting = rules, wall, review, quoting
        self._awaited: Courses[None] = Courses(max_keys=MAX_REMEMBERED)
        """When each storyline's headline was first withheld."""
        self._is_waiting = False
        """Whether the last check held an alert back for its headline."""
        self._sender = AlertSender(on_note)
        self._holding: set[str] = set()
        self._told: Courses[None] = Courses(max_keys=MAX_REMEMBERED)
        self._log = log
        self._logged: Courses[None] = Courses(max_keys=MAX_REMEMBERED)
        for subject, told in log.alerts_told().items() if log else ():
            self._told.add(subject, told, None)
        self._unshown: list[str] = []
        self._last_arrival = (-1, wall())
        self._engine: Engine | None = None
        self._unchecked = 0
        """A replay's posts since the last check. The next is due at the posts and the time in `_due`."""

    def add(self, engine: Engine, batch: Batch, status: Status) -> None:
        """Add a batch to the engine, stopping in a replay wherever the rules are due."""
        if self._rules and status.mode != "live":
            if engine is not self._engine:  # The replay has started, or started again.
                self._engine, self._clock = engine, Clock(engine.settings.span)
                self._unchecked, self._due = 0, (THRESHOLDS.min_check_posts, -inf)
            clocks = np.append(self._clock.now, self._clock.observe(batch.times).clocks)
            for rule in self._rules:
                silent = (clocks[:-1] > -inf) & (clocks[:-1] + _seconds(rule.after) <= clocks[1:])
                for since in clocks[:-1][silent].tolist() if rule.when == "stall" else ():
                    self._stall(rule, status, since)
            while (
                count := max(self._due[0] - self._unchecked, int(clocks.searchsorted(self._due[1])))
            ) <= len(batch):
                before, batch = batch.split(count)
                clocks = clocks[count:]
                engine.add(before)
                self._check(engine, status, float(clocks[0]))
            self._unchecked += len(batch)
        engine.add(batch)

    def needs_analysis(self, is_due: bool) -> bool:
        """Tell whether a live stream's next `check` should be whole, given whether one `is_due` anyway."""
        return self._is_waiting or (is_due and any(rule.when != "stall" for rule in self._rules))

    def check(self, engine: Engine, status: Status, *, stalls_only: bool = False) -> list[str]:
        """Return, in words, the alerts since the last call, checking first if the stream is live or over."""
        if status.mode == "live":
            if not stalls_only:
                self.check_live(engine, status)
        elif self._unchecked and status.state == "ended":
            self._check(engine, status, engine.window.clock.now)
        now, posts = self._wall(), engine.window.counts.posts
        if posts != self._last_arrival[0] or status.state != "playing":
            self._last_arrival = (posts, now)
        for rule in self._rules:
            # A live stream, a pipe or a followed file is silent in wall time.
            waiting = status.progress is None and now >= self._last_arrival[1] + _seconds(rule.after)
            if rule.when == "stall" and waiting:
                self._stall(rule, status, self._last_arrival[1])
        return self.unshown()

    def check_live(self, engine: Engine, status: Status) -> None:
        """Check a live stream's rules now. The next `check` returns their alerts."""
        if self._rules:
            self._check(engine, status, self._wall())

    def unshown(self) -> list[str]:
        """Return, in words, the alerts that have not been returned yet."""
        shown, self._unshown = self._unshown, []
        return shown

    def close(self) -> None:
        """Give the alerts that are waiting a moment to go out."""
        self._sender.close()

    def _stall(self, rule: Rule, status: Status, since: float) -> None:
        """Tell, once, of a silence that began at `since` and has lasted long enough."""
        due, subject = since + _seconds(rule.after), _subject(rule, "")
        if not self._told.of(subject, nextafter(due - _seconds(rule.cooldown), inf)):
            self._told.add(subject, due, None)
            self._fire(rule, Finding(f"The stream has stalled: no post for {rule.after}"), status, due)

    def _check(self, engine: Engine, status: Status, now: float) -> None:
        depth = max(
            rule.top if rule.when in ("top", "tracked", "stall") else WATCHED_ROWS for rule in self._rules
        )
        if status.mode != "live" and any(rule.when == "ring" for rule in self._rules):
            engine.settle_rings()
        engine.window.evict()
        posts = max(THRESHOLDS.min_check_posts, int(len(engine.window.posts) * THRESHOLDS.min_check_share))
        self._unchecked, self._due = 0, (posts, now + THRESHOLDS.min_check_seconds)
        self._is_waiting = False
        if not may_hold(self._rules, engine.any_risen):
            return
        snapshot, holding = engine.snapshot(authorities=False, top=depth), set()
        stream_time = snapshot.window.end.timestamp() if snapshot.window.end else now
        if status.mode != "live":  # After a long gap, a story can rise before the clock believes its posts.
            now = max(now, stream_time)
        for rule in self._rules:
            for finding in findings_of(rule, snapshot):
                if lasting := _lasting_names(rule, finding):
                    names = [_subject(rule, name) for name in lasting]
                    since = now - max(THRESHOLDS.min_quiet_seconds, _seconds(rule.cooldown))
                    is_news = not any(self._told.of(name, since) for name in names[:2])
                else:
                    names = [_subject(rule, finding.topic.key if finding.topic else "")]
                    holding.update(names)
                    cooling = self._told.of(names[0], nextafter(now - _seconds(rule.cooldown), inf))
                    is_news = names[0] not in self._holding and not cooling
                    names *= is_news
                if is_news and (storyline := finding.storyline):
                    alone = structs.replace(snapshot, topics=[], storylines=[storyline])
                    frame = self._review(Frame(status=status, settings=engine.settings, snapshot=alone))
                    finding = finding._replace(storyline=frame.snapshot.storylines[0])
                    withheld = storyline.headline and not frame.snapshot.storylines[0].headline
                    if withheld and rule.when in ON_STORYLINES and self._may_wait(storyline.id, now):
                        self._is_waiting = True
                        continue
                for name in names:
                    self._told.add(name, now, None)
                if self._log and names and (is_news or not self._logged.of(names[0], now - LOG_SECONDS)):
                    self._logged.add(names[0], now, None)
                    self._log.note_alerts(names, now)
                if is_news:
                    self._fire(rule, finding, status, stream_time)
        self._holding = holding

    def _may_wait(self, storyline_id: str, now: float) -> bool:
        if not self._awaited.of(storyline_id):
            self._awaited.add(storyline_id, now, None)
        return bool(self._awaited.of(storyline_id, now - THRESHOLDS.max_headline_wait))

    def _fire(self, rule: Rule, finding: Finding, status: Status, time: float) -> None:
        text, link = finding.text, ""
        if rule.when in ON_STORYLINES and finding.storyline and (post := finding.storyline.headline):
            text, link = f"{text}. {account_name(post.handle, post.author_id)}: {post.text}", post.link
        alert = {"alert": rule.when, "time": datetime.fromtimestamp(time, UTC), "source": status.source}
        details = {"synthetic": status.mode == "demo", "topic": finding.topic, "storyline": finding.storyline}
        ring = {"ring": finding.ring and only_amplifying(finding.ring, [])}
        self._sender.send(alert | chat_fields(text, link) | details | ring, rule.webhook, rule.command)
        when = "" if status.mode == "live" else stamp(time, "%Y-%m-%d %H:%M:%S ")
        self._unshown.append(when + (f"{text} {link}".rstrip() if self._quoting else finding.text))


def _lasting_names(rule: Rule, finding: Finding) -> list[str]:
    """Name news that is told once by its id, and by its topics, since the same news can get another id."""
    if ring := finding.ring:
        return [ring.id, *[" ".join(sorted(ring.topics[:2]))] * bool(ring.topics)]
    storyline = finding.storyline
    return [storyline.id, *storyline.topics] if storyline and rule.when in ON_STORYLINES else []


def _subject(rule: Rule, name: str) -> str:
    """Name a rule's news of one topic or storyline. It is a hash, since a rule holds its webhook."""
    return f"{key_of(f'{rule!r} {name}'):x}"


def _seconds(duration: str) -> float:
    return parse_duration(duration).total_seconds()
