"""Holds what is on show: the present or a kept frame, the selection, pins and the search."""

import time
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from trendtop.core.common.text import fold
from trendtop.core.history.breakouts import Breakouts
from trendtop.core.history.frames import History, Trails, self_contained, with_authorities
from trendtop.core.history.ranks import Row, SteadyRanks, ranks_of, rows_against
from trendtop.core.history.removals import Shown, account_id_of, keys_in
from trendtop.core.history.storylines import (
    as_topic,
    everything_listed,
    holder_of,
    storylines_in,
)
from trendtop.core.model import snapshot as results
from trendtop.core.model.events import Gap
from trendtop.core.model.gaps import joined_gaps
from trendtop.core.model.messages import (
    Chapter,
    Command,
    Frame,
    Retune,
    Search,
    Select,
    Session,
    Status,
    Unfold,
    chapter_at,
)
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import (
    Detail,
    InputCounts,
    Snapshot,
    Storyline,
    Topic,
    WindowSummary,
    storyline_key,
)
from trendtop.core.wording.accounts import account_name
from trendtop.tui.console.arrangement import Arrangement, detailed
from trendtop.tui.console.briefing import Briefing
from trendtop.tui.console.post_search import PostSearch
from trendtop.tui.console.storylines import StorylineChoices

MAX_MESSAGES = 500
MAX_GAPS = 1000
MESSAGE_SECONDS = {"alarm": 30, "warn": 8, "accent": 60, "good": 4, "text": 4}
"""How long a status message stays on screen, by its role."""
KEEP_EVERY_FRAMES = 3
"""History keeps one frame in so many, and every complete one."""

Item = TypeVar("Item", bound=Shown)


def identity_of(item: Shown) -> str:
    """Return what tells an account or a post from the others. Some inputs give their posts no ids."""
    if isinstance(item, results.ShownPost | results.HeadlinePost) and not item.id:
        return f"{item.author_id} {item.time} {item.text}"
    return item.id


def name_of(item: Shown) -> str:
    """Return the name to show for an authority, a driver or a post's author."""
    return account_name(item.handle, account_id_of(item))


class StatusMessage(NamedTuple):
    """A message for the user has its text, the role that colours it, and the stream time when it came."""

    text: str
    role: str
    clock: float | None


def _blank_frame() -> Frame:
    window = WindowSummary(posts=0, authors=0, start=None, end=None)
    snapshot = Snapshot(window=window, input=InputCounts(), topics=[])
    return Frame(status=Status(mode="replay", source=""), settings=Settings(), snapshot=snapshot)


class View:
    """The view holds all the state that the panes draw, and passes the user's choices on to the session.

    It knows nothing of Textual. `theme` is a name from `THEMES`, and `storylines` says to open on those.
    """

    def __init__(
        self, session: Session, theme: str = "dark", ascii_only: bool = False, *, storylines: bool = True
    ) -> None:
        self.session, self.theme, self.ascii_only = session, theme, ascii_only
        self.live = _blank_frame()
        """The newest frame."""
        self.started = False
        self.held: Frame | None = None
        """Shown instead of the newest while the view is frozen or looks back."""
        self.last_complete = self.live
        self.history = History()
        self.trails = Trails()
        self.breakouts = Breakouts()
        self.storylines = StorylineChoices(wanted=storylines)
        self.posts, self.briefing = PostSearch(session), Briefing()
        self.gaps: list[Gap] = []
        """The spans from which posts are missing, in all the windows seen so far."""
        self.visited: Chapter | None = None
        """The break-out last jumped to, until the view moves on."""
        self.chosen: str | None = None
        """The key that the selection follows. None follows the demo's chapter, or else the first row."""
        self.pins: list[str] = []
        self.search = ""
        self.numbers = False
        """Whether ε, rp and icf are shown beside the words."""
        self.message: StatusMessage | None = None
        """Shown over the timeline until the next key, or until `message_expiry` by `time.monotonic`."""
        self.message_expiry = 0.0
        self.messages: deque[StatusMessage] = deque(maxlen=MAX_MESSAGES)
        self.rows: list[Row] = []
        self.bytes_written = 0
        """An estimate of all that the panes have sent to the terminal."""
        self._changes: dict[str, Any] = {}
        self._ranks = SteadyRanks()
        self._live_rows: list[Row] = []
        self._held_rows: list[Row] = []
        self._arrangement = Arrangement(self.storylines)
        self._authorities: dict[str, Topic] = {}
        self._kept_settings: Settings | None = None
        self._frames_since_kept = 0
        self._requested: dict[type, Command] = {Select: Select(None), Unfold: Unfold(frozenset())}

    # What the panes read

    @property
    def frame(self) -> Frame:
        """Return the frame on show."""
        return self.held or self.live

    @property
    def clock(self) -> float:
        """Return the stream time on show in Unix seconds, or 0 before the first post."""
        return self.frame.status.clock or 0.0

    @property
    def saved(self) -> bool:
        """Tell whether the source is a file of snapshots, which hold no posts and cannot be retuned."""
        return self.live.status.mode == "saved"

    @property
    def settings(self) -> Settings:
        """Return the settings with the changes asked for, which the analysis may not have answered yet."""
        return replace(self.live.settings, **self._changes)

    @property
    def chapter(self) -> Chapter | None:
        """Return the demo's chapter at the time on show, or None outside the demo."""
        return chapter_at(self.frame.status)

    @property
    def moments(self) -> list[Chapter]:
        """Return the break-outs in time order: the source's if it knows them, else those seen so far."""
        return self.live.status.breakouts or self.breakouts.moments

    @property
    def lists_storylines(self) -> bool:
        """Tell whether the list is of storylines. Snapshots that have none are listed by topic."""
        return self._arrangement.by_storyline(self.frame)

    @property
    def selected(self) -> str | None:
        """Return the key of the selected storyline or topic, or None if nothing is listed."""
        listed = [row.topic.key for row in self.rows]
        return (
            self._arrangement.followed if self._arrangement.followed in listed else next(iter(listed), None)
        )

    @property
    def row(self) -> Row | None:
        """Return the selected row."""
        key = self.selected
        return next((row for row in self.rows if row.topic.key == key), None)

    @property
    def storyline(self) -> Storyline | None:
        """Return the selected storyline, or None if a topic is selected."""
        return row.storyline if (row := self.row) else None

    @property
    def topic(self) -> Topic | None:
        """Return the selected row's figures, with authorities from the freshest frame that has them."""
        topic = row.topic if (row := self.row) else None
        return with_authorities(topic, self._authorities.get(topic.key)) if topic and not self.held else topic

    @property
    def detail(self) -> Detail | None:
        """Return the selected topic's detail. The present's stands in where a kept frame lacks it."""
        details = (self.frame.detail, self.live.detail)
        return next((detail for detail in details if detail and detail.topic.key == self.selected), None)

    def unmuted(self, items: Iterable[Item]) -> dict[str, Item]:
        """Return the items by identity, without those of muted accounts, which older frames still have."""
        muted = {fold(name.removeprefix("@")) for name in self.settings.mute_accounts}
        return {
            identity_of(item): item
            for item in items
            if not muted & {fold(item.handle), fold(account_id_of(item))}
        }

    # What changes it

    def accept(self, frame: Frame) -> None:
        """Take the session's newest frame: list its topics, add it to history, and announce its messages."""
        self._forget(frame)
        frame = self.posts.accept(self.history.removals.applied(frame))
        before, self.live, self.started = self.live, frame, True
        if frame.settings.track != before.settings.track:
            self._changes.pop("track", None)  # The other consoles of a store change it too.
        self.gaps = joined_gaps([*self.gaps, *frame.snapshot.window.gaps])[-MAX_GAPS:]
        then, now = before.status.clock or 0.0, frame.status.clock or 0.0
        if now < then or frame.settings != before.settings or frame.status.state == "seeking":
            self._ranks = SteadyRanks()
        self._rank(advanced=now > then)
        if frame.complete:
            self.last_complete = frame
        self._index_authorities()
        self._frames_since_kept += now > then
        if frame.complete or self._frames_since_kept >= KEEP_EVERY_FRAMES:
            self._keep(frame)
        news = [StatusMessage(text, "alarm", frame.status.clock) for text in frame.alerts]
        news += [StatusMessage(text, "warn", frame.status.clock) for text in frame.notes]
        self.messages += news
        if offer := self.briefing.accept(frame.status):
            self.say(offer, "accent")
        elif news:
            self.say(news[0].text + (f" (a shows {len(news) - 1} more)" if news[1:] else ""), news[0].role)
        self._arrange()

    def hold(self, frame: Frame | None) -> None:
        """Show this frame while intake goes on. None returns to the present."""
        self.held, self.visited = frame, None
        if frame is self.live:
            self.held = self_contained(frame, self._authorities)
            self._held_rows = self._refreshed(self._live_rows, self.held)
        elif frame is not None:
            before = self.history.step(self.clock, -1)
            earlier = None if before is None else self.history.at(before)
            alike = earlier and earlier.settings == frame.settings
            ranks = ranks_of(self._listed(earlier)) if earlier and alike else None
            self._held_rows = rows_against(self._listed(frame), ranks)
        self._arrange()

    def choose(self, key: str | None) -> None:
        """Make the selection follow the storyline or topic with this key, or with None no particular one."""
        self.chosen = key
        self._arrange()

    def list_storylines(self, wanted: bool) -> None:
        """List the present's storylines, or its topics. A chosen topic gives way to its storyline."""
        if wanted != self.storylines.wanted:
            self.storylines.wanted, self._ranks, self._kept_settings = wanted, SteadyRanks(), None
            self._rank(advanced=False)
            if wanted and (holder := holder_of(self.chosen or "", self.live.snapshot.storylines)):
                self.chosen = storyline_key(holder.id)
        self.hold(None)

    def set_search(self, text: str) -> None:
        """List only the rows with a name or alias that holds `text`, ignoring case."""
        self.search = text.strip()
        self.session.send(Search(self.search))
        self._ranks = SteadyRanks()
        self.choose(None)

    def toggle_pin(self, key: str) -> None:
        """Pin or unpin the storyline or topic with this key, and select it."""
        self.pins = [pin for pin in self.pins if pin != key] if key in self.pins else [*self.pins, key]
        self.chosen = key
        self.retune(pin=tuple(self.pins))

    def retune(self, **changes: Any) -> None:
        """Ask the analysis to change these fields of its `Settings`."""
        self._changes |= changes
        self.posts.expire()
        self.session.send(Retune(self.settings))
        self._arrange()

    def say(self, text: str, role: str = "text") -> None:
        """Show a status message for a few seconds. `role` is a key of `MESSAGE_SECONDS`."""
        self.message = StatusMessage(text, role, self.live.status.clock)
        self.message_expiry = time.monotonic() + MESSAGE_SECONDS[role]

    def _index_authorities(self) -> None:
        """Note, by key, the freshest figures that have authorities: the detail's, or the last complete."""
        freshest = (*everything_listed(self.last_complete.snapshot), *detailed(self.live))
        self._authorities = {topic.key: topic for topic in freshest}

    def _rank(self, *, advanced: bool) -> None:
        exact = self.live.status.state != "playing" or self.saved or bool(self.search)
        self._live_rows = self._ranks.update(self._listed(self.live), advanced=advanced, exact=exact)

    def _forget(self, newest: Frame) -> None:
        """Take what the newest frame says has gone out of the frames that came before it."""
        if newest.removed.unknown:
            self.history, self.held, self.last_complete = History(), None, newest
        if not (newest.removed.posts or newest.removed.accounts):
            return
        removals, in_hand = self.history.removals, (self.live, self.last_complete, self.frame)
        time = max(frame.status.clock or 0.0 for frame in (newest, *in_hand))
        if removals.add(
            newest.removed,
            time,
            self.history.keys,
            self.posts.keys | self.briefing.keys,
            set().union(*map(keys_in, in_hand)),
        ):
            self.last_complete = removals.applied(self.last_complete)
            if self.held:
                self.held = removals.applied(self.held)
                self._held_rows = self._refreshed(self._held_rows, self.held)

    def _keep(self, frame: Frame) -> None:
        status = frame.status
        transient = status.state in ("starting", "sorting", "seeking") or (self.search and not frame.complete)
        if status.clock is None or transient or not frame.snapshot.window.posts:
            self._kept_settings = None
            return
        self._frames_since_kept = 0
        self.trails.add(status.clock, [*everything_listed(frame.snapshot), *detailed(frame)])
        if not self.saved:
            comparable, self._kept_settings = self._kept_settings == frame.settings, frame.settings
            listed = frame.snapshot if self.storylines.wanted else replace(frame.snapshot, storylines=[])
            landmark = self.breakouts.add(status.clock, listed, comparable=comparable)
            self.history.add(status.clock, self_contained(frame, self._authorities), landmark=landmark)

    def _listed(self, frame: Frame) -> list[Topic]:
        """Return what a frame's list is made of: its storylines, as topics, or else its topics."""
        snapshot = frame.snapshot
        return (
            [*map(as_topic, snapshot.storylines)]
            if self._arrangement.by_storyline(frame)
            else snapshot.topics
        )

    def _refreshed(self, rows: list[Row], frame: Frame) -> list[Row]:
        topics = {topic.key: topic for topic in self._listed(frame)}
        return [row._replace(topic=topics[row.topic.key]) for row in rows]

    def _arrange(self) -> None:
        """Work out `rows`, and ask the session for the details that they need."""
        self._follow_merges()
        ranked, mutes = self._held_rows if self.held else self._live_rows, self.settings.mute
        self._arrangement.update(
            self.frame, ranked, self.live, chosen=self.chosen, pins=self.pins, mutes=mutes, search=self.search
        )
        self.rows = self._arrangement.rows
        for command in (
            Select(self._arrangement.followed or self.selected),
            Unfold(frozenset(self.storylines.unfolded)),
        ):
            if command != self._requested[type(command)]:
                self._requested[type(command)] = command
                self.session.send(command)

    def _follow_merges(self) -> None:
        """Move the selection and the pins from a storyline that has gone to the one that took its topics."""
        moved = self.storylines.successors(filter(None, (self.chosen, *self.pins)), storylines_in(self.frame))
        self.chosen = moved.get(self.chosen or "", self.chosen)
        if moved.keys() & self.pins:
            self.pins = list(dict.fromkeys(moved.get(pin, pin) for pin in self.pins))
            self._changes["pin"] = tuple(self.pins)
            self.session.send(Retune(self.settings))
