"""What is on show: the present or a kept frame, the selection, pins and the search. No Textual here."""

from collections import deque
from typing import Any, NamedTuple

from msgspec.structs import replace

from trendtop.core.common.text import fold
from trendtop.core.history.breakouts import Breakouts
from trendtop.core.history.frames import History, Trails
from trendtop.core.history.ranks import Row, SteadyRanks, ranks_of, rows_against
from trendtop.core.model.messages import Chapter, Frame, Retune, Search, Select, Session, Status
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Detail, InputCounts, Snapshot, Topic, WindowSummary

KEPT_MESSAGES = 500
EARLY = 2.0
"""Stream seconds. After a seek the clock stands at the last post, a little short of the chapter."""
KEEP_EVERY = 3
"""Frames, between those that are complete."""


class Notice(NamedTuple):
    text: str
    role: str
    clock: float | None


def _blank_frame() -> Frame:
    window = WindowSummary(posts=0, authors=0, start=None, end=None)
    snapshot = Snapshot(window=window, input=InputCounts(), topics=[])
    return Frame(status=Status(mode="replay", source=""), settings=Settings(), snapshot=snapshot)


class View:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.live = _blank_frame()
        """The newest frame."""
        self.started = False
        self.held: Frame | None = None
        """Shown instead of the newest while the view is frozen or looks back."""
        self.last_complete = self.live
        self.history = History()
        self.trails = Trails()
        self.breakouts = Breakouts()
        self.visited: Chapter | None = None
        """The break-out last jumped to, until the view moves on."""
        self.chosen: str | None = None
        """The key that the selection follows. None follows the demo's chapter, or else the first row."""
        self.pins: list[str] = []
        self.search = ""
        self.numbers = False
        """Whether ε, rp and icf are shown beside the words."""
        self.notice: Notice | None = None
        self.messages: deque[Notice] = deque(maxlen=KEPT_MESSAGES)
        self.rows: list[Row] = []
        self._changes: dict[str, Any] = {}
        self._ranks = SteadyRanks()
        self._live_rows: list[Row] = []
        self._held_rows: list[Row] = []
        self._last_seen: dict[str, Topic] = {}
        self._kept_for: Settings | None = None
        self._unkept = 0
        self._followed: str | None = None
        self._asked: str | None = None

    # What the panes read

    @property
    def frame(self) -> Frame:
        return self.held or self.live

    @property
    def settings(self) -> Settings:
        """With the changes asked for, which the analysis may not have answered yet."""
        return replace(self.live.settings, **self._changes)

    @property
    def chapter(self) -> Chapter | None:
        status = self.frame.status
        begun = [chapter for chapter in status.chapters if chapter.time <= (status.clock or 0) + EARLY]
        return begun[-1] if begun else next(iter(status.chapters), None)

    @property
    def moments(self) -> list[Chapter]:
        return self.live.status.breakouts or self.breakouts.moments

    @property
    def selected(self) -> str | None:
        listed = [row.topic.key for row in self.rows]
        return self._followed if self._followed in listed else next(iter(listed), None)

    @property
    def topic(self) -> Topic | None:
        """The selected topic, with authorities from the freshest frame that has them."""
        key = self.selected
        topic = next((row.topic for row in self.rows if row.topic.key == key), None)
        return topic if topic is None or self.held else self._with_authorities(topic, self.live.detail)

    @property
    def detail(self) -> Detail | None:
        """A kept frame has the detail of one topic only; for any other, the present's stands in."""
        details = (self.frame.detail, self.live.detail)
        return next((detail for detail in details if detail and detail.topic.key == self.selected), None)

    # What changes it

    def accept(self, frame: Frame) -> None:
        before, self.live, self.started = self.live, frame, True
        then, now = before.status.clock or 0.0, frame.status.clock or 0.0
        if now < then or frame.settings != before.settings or frame.status.state == "seeking":
            self._ranks = SteadyRanks()
        exact = frame.status.state != "playing" or frame.status.mode == "saved" or bool(self.search)
        self._live_rows = self._ranks.update(frame.snapshot.topics, advanced=now > then, exact=exact)
        if frame.complete:
            self.last_complete = frame
        self._unkept += now > then
        if frame.complete or self._unkept >= KEEP_EVERY:
            self._keep(frame)
        news = [Notice(text, "alarm", frame.status.clock) for text in frame.alerts]
        news += [Notice(text, "warn", frame.status.clock) for text in frame.notes]
        self.messages += news
        if news:
            self.say(news[0].text + (f" (a shows {len(news) - 1} more)" if news[1:] else ""), news[0].role)
        self._arrange()

    def hold(self, frame: Frame | None) -> None:
        """Show this frame while intake goes on; None returns to the present."""
        self.held, self.visited = frame, None
        if frame is self.live:
            self.held = self._filled(frame)
            topics = {topic.key: topic for topic in self.held.snapshot.topics}
            self._held_rows = [row._replace(topic=topics[row.topic.key]) for row in self._live_rows]
        elif frame is not None:
            time = self.history.step(frame.status.clock or 0.0, -1)
            earlier = None if time is None else self.history.at(time)
            alike = earlier and earlier.settings == frame.settings
            ranks = ranks_of(earlier.snapshot.topics) if earlier and alike else None
            self._held_rows = rows_against(frame.snapshot.topics, ranks)
        self._arrange()

    def choose(self, key: str | None) -> None:
        self.chosen = key
        self._arrange()

    def set_search(self, text: str) -> None:
        self.search = text.strip()
        self.session.send(Search(self.search))
        self._ranks = SteadyRanks()
        self.choose(None)

    def toggle_pin(self, key: str) -> None:
        self.pins = [pin for pin in self.pins if pin != key] if key in self.pins else [*self.pins, key]
        self.chosen = key
        self.retune(pin=tuple(self.pins))

    def retune(self, **changes: Any) -> None:
        self._changes |= changes
        self.session.send(Retune(self.settings))
        self._arrange()

    def say(self, text: str, role: str = "text") -> None:
        self.notice = Notice(text, role, self.live.status.clock)

    def _keep(self, frame: Frame) -> None:
        status = frame.status
        passing = status.state in ("starting", "sorting", "seeking") or (self.search and not frame.complete)
        if status.clock is None or passing or not frame.snapshot.window.posts:
            self._kept_for = None
            return
        self._unkept = 0
        self.trails.add(
            status.clock, [*frame.snapshot.topics, *([frame.detail.topic] if frame.detail else [])]
        )
        if status.mode != "saved":
            comparable, self._kept_for = self._kept_for == frame.settings, frame.settings
            landmark = self.breakouts.add(status.clock, frame.snapshot, comparable=comparable)
            self.history.add(status.clock, self._filled(frame), landmark=landmark)

    def _filled(self, frame: Frame) -> Frame:
        """A frame that can stand alone: each topic has the authorities that it was last known to have."""
        topics = [self._with_authorities(topic, frame.detail) for topic in frame.snapshot.topics]
        return replace(frame, snapshot=replace(frame.snapshot, topics=topics), groups=[], notes=[], alerts=[])

    def _with_authorities(self, topic: Topic, detail: Detail | None) -> Topic:
        if not (topic.authorities or topic.authority_note):
            for other in [*([detail.topic] if detail else []), *self.last_complete.snapshot.topics]:
                if other.key == topic.key:
                    return replace(topic, authorities=other.authorities, authority_note=other.authority_note)
        return topic

    def _arrange(self) -> None:
        """Pins come first. A pinned or chosen topic keeps a row after it has left the list."""
        muted = {fold(name) for name in self.settings.mute}
        wanted = fold(self.search)
        rows = {
            row.topic.key: row
            for row in (self._held_rows if self.held else self._live_rows)
            if row.topic.key not in muted
            and any(wanted in fold(name) for name in (row.topic.topic, *row.topic.aliases))
        }
        # The present's figures must not pass for those of a kept frame.
        elsewhere = [*self._last_seen.values(), *([self.live.detail.topic] if self.live.detail else [])]
        here = [
            *([self.frame.detail.topic] if self.frame.detail else []),
            *(row.topic for row in rows.values()),
        ]
        known = {topic.key: topic for topic in (*map(_faded, elsewhere), *here)}
        snapshot, chapter = self.frame.snapshot, self.chapter
        in_sight = {*rows, *(headline.key for headline in (*snapshot.largest, *snapshot.rising))}
        told = chapter.topic if chapter and chapter.topic in in_sight and not self.search else None
        self._followed = self.chosen or told
        kept = [key for key in (*self.pins, self._followed) if key and key in known and key not in muted]
        self._last_seen = {key: known[key] for key in kept}
        for key in kept:
            rows.setdefault(key, Row(known[key], known[key].rank))
        self.rows = sorted(rows.values(), key=lambda row: row.topic.key not in self.pins)

        asked = self._followed or self.selected
        if asked != self._asked:
            self._asked = asked
            self.session.send(Select(asked))


def _faded(topic: Topic) -> Topic:
    """A topic of which only the name is still true."""
    return Topic(
        rank=0, topic=topic.topic, key=topic.key, aliases=[], posts=0, authors=0, score=0.0, communities=[]
    )
