"""What a running analysis keeps for each console, and how it makes that console's frames."""

from collections import deque
from collections.abc import Iterable

from trendtop.core.engine import Engine
from trendtop.core.enrich.attributes.places import coordinates
from trendtop.core.history.storylines import holder_of
from trendtop.core.model.messages import (
    Ask,
    Command,
    Complete,
    Frame,
    Join,
    ListInterests,
    OpenRing,
    Removed,
    Retune,
    Search,
    Select,
    Status,
    Unfold,
    chapter_at,
)
from trendtop.core.model.posts import FindPosts, PostPage
from trendtop.core.model.query import QueryError
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import storyline_key

MIN_COMPARED_ROWS = 20
MAX_RING_MEMBERS = 200
MAX_WAITING_MESSAGES = 500
MAX_WAITING_REMOVALS = 200_000
"""A console that has been suspended for longer than these take to come is told to forget its past."""
_MUTES = ("mute", "mute_accounts")


class Viewer:
    """One console's selection and search, and the news that it has not had yet.

    With `snapshots_only` it is a reader of snapshots: every frame is complete, and none has a detail.
    """

    def __init__(self, *, snapshots_only: bool = False) -> None:
        self.snapshots_only = snapshots_only
        self.is_log = False
        """Whether only the news is read, so that its frames need no analysis."""
        self.is_due = False
        """Whether it has yet to be given the latest refresh, or the answer to a command."""
        self.tracked: tuple[str, ...] | None = None
        """What it takes to be tracked: as in its last frame, or as it has asked since."""
        self.settings: Settings | None = None
        """Its own, where others share the engine."""
        self._selected: str | None = None
        self._unfolded: frozenset[str] = frozenset()
        self._search = ""
        self._ring = OpenRing(None)
        self._complete_wanted = self._lists_interests = False
        self._notes: deque[str] = deque(maxlen=MAX_WAITING_MESSAGES)
        self._alerts: deque[str] = deque(maxlen=MAX_WAITING_MESSAGES)
        self._removed = Removed()
        self._request: FindPosts | None = None
        """Only the latest waits, since earlier ones were typed over."""

    def handle(self, command: Command) -> None:
        """Apply what a command changes for this viewer alone."""
        match command:
            case Select(key):
                self._selected = key
            case Unfold(keys):
                self._unfolded = keys
            case Search(text):
                self._search = text
            case Ask(request):
                self._request = request
            case OpenRing():
                self._ring = command
            case ListInterests(wanted):
                self._lists_interests = wanted
            case Complete():
                self._complete_wanted = True

    def adjust(self, command: Command, shared: Settings) -> None:
        """Take settings of its own from a `Join` or a `Retune`, where others share the engine."""
        match command:
            case Retune(settings):
                self.settings, self.tracked = settings, settings.track
            case Join(settings=None):
                mutes = {name: (*getattr(shared, name), *getattr(command, name)) for name in _MUTES}
                self.settings = shared.changed(**{name: tuple(dict.fromkeys(mutes[name])) for name in _MUTES})
                self.snapshots_only = command.snapshots_only
            case Join(settings=Settings() as settings):
                self.settings, self.tracked = settings, settings.track

    def tell(
        self, *, notes: Iterable[str] = (), alerts: Iterable[str] = (), removed: Removed | None = None
    ) -> None:
        """Keep news for the next frame."""
        self._notes += notes
        self._alerts += alerts
        if removed and not self.snapshots_only:
            self._removed.posts += removed.posts
            self._removed.accounts += removed.accounts
            if len(self._removed.posts) + len(self._removed.accounts) > MAX_WAITING_REMOVALS:
                self._removed = Removed(unknown=True)

    def frame(self, engine: Engine, status: Status, *, complete: bool) -> Frame:
        """Make the next frame. `complete` says that one with every row's authorities is due."""
        complete = self.snapshots_only or self._complete_wanted or (complete and not self._search)
        snapshot = engine.snapshot(authorities=complete, search=self._search)
        frame = Frame(status=status, settings=engine.settings, snapshot=snapshot, complete=complete)
        if not self.snapshots_only:
            self._add_console_parts(frame, engine)
        frame.answers = [answer(self._request, engine)] if self._request else []
        self._request = None
        self.tracked, self._complete_wanted = engine.settings.track, False
        return self.with_news(frame)

    def with_news(self, frame: Frame) -> Frame:
        """Put into a frame the news that has been kept for it."""
        frame.notes, frame.alerts, frame.removed = list(self._notes), list(self._alerts), self._removed
        self._notes.clear()
        self._alerts.clear()
        self._removed, self.is_due = Removed(), False
        return frame

    def _add_console_parts(self, frame: Frame, engine: Engine) -> None:
        storylines, chapter = frame.snapshot.storylines, chapter_at(frame.status)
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
        frame.interests = engine.interests() if self._lists_interests else None
        if self._ring.id:
            whole = self._ring.whole
            frame.ring = engine.ring(self._ring.id, None if whole else MAX_RING_MEMBERS, posts=whole)


def answer(request: FindPosts, engine: Engine) -> PostPage:
    """Search the engine that has a console's own settings. A malformed query gets a page that says why."""
    try:
        return engine.find_posts(request)
    except QueryError as error:
        return PostPage(request=request, problem=str(error))


class Views:
    """Makes one view of a shared engine for each of the settings that consoles have, as they are needed."""

    def __init__(self) -> None:
        self._current: dict[Settings, Engine] = {}
        self._earlier: dict[Settings, Engine] = {}

    def outdate(self) -> None:
        """Say that the engine has changed."""
        if self._current:
            self._earlier, self._current = self._current, {}

    def of(self, engine: Engine, settings: Settings | None) -> Engine:
        """Return the engine as a console with these settings sees it. Its window and tracks are shared."""
        if settings is None:
            return engine
        settings = settings.changed(window=engine.settings.window, track=engine.settings.track)
        if settings not in self._current:
            self._current[settings] = engine.view(settings, self._earlier.get(settings))
        return self._current[settings]
