"""The one class that the console, `report`, cluster tasks and Python programs all feed and query."""

from collections.abc import Iterable
from copy import copy, deepcopy
from functools import cached_property
from typing import Self

import numpy as np
from msgspec.structs import replace

from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.gather import Gatherer
from trendtop.core.analysis.interests.listing import interest_groups
from trendtop.core.analysis.listing import Listing
from trendtop.core.analysis.reference import ReferenceData
from trendtop.core.analysis.rings import RingListing
from trendtop.core.analysis.slow import SlowAnalyses
from trendtop.core.analysis.storylines import StorylineListing, StorylineMemory
from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.analysis.usual import Usual
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch
from trendtop.core.model.events import END_OF_TIME, Event, Post
from trendtop.core.model.population import Population
from trendtop.core.model.posts import FindPosts, PostPage
from trendtop.core.model.rings import RingDetail
from trendtop.core.model.settings import Ranking, Settings
from trendtop.core.model.snapshot import (
    RING_ID,
    STORYLINE_PREFIX,
    Detail,
    Group,
    InterestGroup,
    Ring,
    Snapshot,
    TopicSummary,
    WindowSummary,
)
from trendtop.core.search.late_tracks import LateTracks
from trendtop.core.search.pages import page_of
from trendtop.core.search.rising_words import rising_words
from trendtop.core.window.authors import AuthorAttributes, in_hierarchies
from trendtop.core.window.rows import writers_of
from trendtop.core.window.sliding import Window

FEED_BATCH = 2000
MAX_SUMMARIES = 5
LISTING_SETTINGS = ("top", "rank", "pin", "mute", "mute_accounts", "group")
"""These choose among the findings, and change none."""


class Engine:
    """A sliding window of posts, and what can be said about it. It does no input or output.

    `window` and `topics` in a snapshot depend on the posts in the window and the settings alone: not on how
    the posts were batched, nor on when earlier snapshots were taken. So do `storylines`, but for their `id`,
    `since` and the choice among equally good headlines. An engine is not thread-safe.
    `reference` holds the follows and the baseline that the settings name.

    Some analyses take seconds in a large window. With `background`, they run in a thread at ticks of stream
    time, and a snapshot has their latest result rather than waiting. After `finish`, a snapshot is the same
    as without it once the engine `is_settled`.

    >>> from trendtop.core import Account, Delete, Engine, Post
    >>> engine = Engine()
    >>> engine.feed(Post(str(n), 1_800_000_000 + n, Account(f"user{n}"), "at #expo") for n in range(12))
    >>> engine.feed([Delete("0")])
    >>> [(topic.topic, topic.authors) for topic in engine.snapshot().topics]
    [('#expo', 11)]
    >>> engine.detail("expo").latest[0].id
    '11'
    """

    _interest_turnover = 0.0

    def __init__(
        self,
        settings: Settings | None = None,
        reference: ReferenceData | None = None,
        *,
        background: bool = False,
    ) -> None:
        self.settings, self.background = (settings or Settings()).changed(), background
        self.window = Window(self.settings.capacity, self.settings.span)
        self.finder = CommunityFinder(self.settings)
        self.reference = reference or ReferenceData()
        self._attributes = AuthorAttributes(self.window)
        self._late_tracks = LateTracks(self.window, self.settings.track)
        self._waiting: list[Event] = []
        self._listing: Listing | None = None
        self._baseline: Population | None = None
        self._memory = StorylineMemory(self.window)
        self._storylines: StorylineListing | None = None
        self._slow = SlowAnalyses(self.window, self._attributes, self.settings)
        self._ring_listing: RingListing | None = None
        self._finished = False

    @property
    def is_settled(self) -> bool:
        """Tell whether the last snapshot had the exact results of the background analyses."""
        return self._slow.is_exact

    @property
    def is_busy(self) -> bool:
        """Tell whether a background analysis is under way."""
        return self._slow.is_running

    @property
    def has_news(self) -> bool:
        """Tell whether a background analysis has a result that the next snapshot will take up."""
        return self._slow.is_ready

    def feed(self, events: Iterable[Event]) -> None:
        """Take `Post`, `Delete`, `Follow` and `Like` events in order of arrival, one or many at a time.

        Raises `TrendtopError` for a post with no author, or with a time that is not in Unix seconds.
        """
        for event in events:
            if type(event) is Post and not (
                0 <= event.time < END_OF_TIME and (event.author.id or event.author.handle)
            ):
                raise TrendtopError(f"post {event.id!r} needs an author, and a time in Unix seconds")
            self._waiting.append(event)
            if len(self._waiting) >= FEED_BATCH:
                self._flush()

    def add(self, batch: Batch) -> None:
        """Take posts that are already enriched, as `read_batches` gives them."""
        self._flush()
        self._listing, self._finished = None, False
        self.window.add(batch)

    def add_all(self, batches: Iterable[Batch]) -> Self:
        """Add a whole input's batches, `finish`, and return this engine."""
        for batch in batches:
            self.add(batch)
        self.finish()
        return self

    def emptied(self) -> Self:
        """Make an engine with the same settings and reference data, and no posts."""
        engine = type(self)(self._intake_settings, self.reference, background=self.background)
        engine.retune(self.settings)
        return engine

    def advance(self, time: float) -> None:
        """Let stream time pass with no post, so that a time window slides."""
        self._flush()
        self._listing = None
        self.window.clock.advance(time)

    def finish(self) -> None:
        """Say that the input has ended, so that a last post after a long gap counts as the present."""
        self._flush()
        self.advance(self.window.clock.latest)
        self._finished = True

    def remember_window(self) -> None:
        """Let later storylines break against the posts since the last call, once those have left."""
        self._flush()
        self.window.evict()
        self._listing = None
        self._late_tracks.count_words([])  # Only a snapshot finds them, and a cluster remembers without one.
        self._memory.past.add(self.window)

    def retune(self, settings: Settings) -> None:
        """Change rankings, thresholds, mutes, the group or what is tracked.

        A query that is added to `track` counts the posts already in the window too. Inferred values stay as
        they are. Raises `SettingsError` if the size of the window differs, or a query is malformed.
        """
        if settings.window != self.settings.window:
            raise SettingsError("the window cannot change size; make a new Engine")
        self._late_tracks.want(settings.track)
        if not self._finds_alike(settings):
            self.finder = CommunityFinder(settings)
            self._memory.finders.clear()
        self.settings, self._listing = settings, None

    def view(self, settings: Settings, earlier: Self | None = None) -> Self:
        """Return an engine that shows this window under other settings, as `retune` would.

        It is only for reading, until this one changes. If the settings differ only in what is listed, it
        shares this one's analysis. Otherwise it makes its own, with the caches of an `earlier` view.
        """
        if settings == self.settings:
            return self
        storylines, view = self._read_storylines(), copy(self)
        view.settings = settings
        if self._finds_alike(settings):
            analysis = storylines.listing.analysis.relisted(settings)
            ours, theirs = (
                (each.mute_accounts, analysis.rings.named(each.mute).tolist(), each.group)
                for each in (self.settings, settings)
            )
            shared = storylines.listing if ours == theirs else None
            view._listing = Listing(analysis, shared.gatherer if shared else view._gatherer(), shared)
            view._storylines = storylines.relisted(view._listing)
        elif earlier and earlier.window is self.window and earlier._finds_alike(settings):
            view._listing, view.finder, view._memory = None, earlier.finder, earlier._memory
        else:
            view._listing, view.finder = None, CommunityFinder(settings)
            view._memory = StorylineMemory(self.window)
            view._memory.identities = deepcopy(self._memory.identities)
        return view

    def snapshot(self, *, authorities: bool = True, search: str = "", top: int | None = None) -> Snapshot:
        """Rank the window's topics and storylines, and list `top` of each (0: all; None: the setting).

        With `search`, only topics whose name or alias holds that text are listed, and their storylines.
        Leaving out `authorities` is quicker.
        """
        if self.has_news:
            self._listing = None
        listing, top = self._read(), self.settings.top if top is None else top
        storylines = self._read_storylines().storylines(top, search, authorities=authorities)
        if days := self.reference.earlier_days:
            storylines = days.with_yesterday(storylines, self.window.clock.now)
        return Snapshot(
            window=listing.analysis.summary(),
            input=copy(self.window.counts),
            topics=listing.topics(top, search, authorities=authorities),
            storylines=storylines,
            rings=self.rings(top),
            largest=self.summaries("popularity", MAX_SUMMARIES),
            rising=listing.rising(MAX_SUMMARIES),
        )

    def summary(self) -> WindowSummary:
        """Return the window's size, span and coverage, as in a snapshot."""
        return self._read().analysis.summary()

    def rings(self, top: int = 0) -> list[Ring]:
        """Return the `top` largest sets of accounts that act as one, or with 0 all of them."""
        return self._read_rings().rings(top)

    def settle_rings(self) -> None:
        """Wait for the rings of the window as it is, rather than using those of the last tick."""
        self._settle()
        self._slow.rings.periodic.exact()
        self._listing = None

    def ring(self, ring_id: str, most: int | None = None, *, posts: bool = False) -> RingDetail | None:
        """Describe a ring, with up to `most` of its accounts and, if asked, their posts; None if unknown."""
        return self._read_rings().detail(ring_id, most, posts=posts)

    def any_risen(self, min_rise: float) -> bool:
        """Tell whether any storyline is breaking or has at least this `rise`, without making a snapshot."""
        if self.has_news:
            self._listing = None
        return self._read_storylines().any_risen(min_rise)

    def summaries(self, ranking: Ranking, most: int) -> list[TopicSummary]:
        """Return the names and sizes of the first `most` topics under a ranking."""
        analysis = self._read().analysis
        return [analysis.summary_of(row) for row in analysis.order(ranking)[:most].tolist()]

    def compared(self, ranking: Ranking, most: int) -> list[TopicSummary]:
        """Return `summaries`, each with its community, for showing two rankings side by side."""
        analysis = self._read().analysis
        rows = analysis.order(ranking)[:most].tolist()
        return [
            replace(analysis.summary_of(row), community=analysis.findings.best_values(row)) for row in rows
        ]

    def groups(self, most: int = 120) -> list[Group]:
        """Return, for each attribute, the `most` values that the most authors in the window share."""
        return self._read().analysis.groups(most)

    def interests(self) -> list[InterestGroup]:
        """Describe the window's interest groups, largest first, each followed by its subgroups."""
        storylines = self._read_storylines()
        listing = storylines.listing
        return interest_groups(self._slow.interests, listing.analysis, listing.gatherer, storylines.title_of)

    def population(self) -> Population:
        """Return everyone in the window, to serve as the baseline of another engine."""
        self._flush()
        self.window.evict()
        count = self._attributes.posts if self.settings.count == "posts" else self._attributes.authors
        return count(self.settings.without)

    def topic_posts(self, name: str) -> TopicPosts | None:
        """Return a topic's posts as columns, for analyses of your own; None if no post has it."""
        return self._read().topic_posts(name)

    def detail(self, name: str) -> Detail | None:
        """Describe any topic in the window, listed or not; None if no post has it.

        The name may be in any case, and needs no # or $. Given `storyline_key(id)`, it describes that
        storyline, or the one that it has merged into.
        """
        if name.startswith(STORYLINE_PREFIX):
            return self._read_storylines().detail(name, running=self.background and not self._finished)
        return self._read().detail(name)

    def find_posts(self, request: FindPosts | str) -> PostPage:
        """Search the window's posts with a query, or a `FindPosts`, and return a page of the originals.

        Hidden, adult, muted and deleted posts are left out. Raises `SettingsError` for a malformed query.

        >>> from trendtop.core import Account, Engine, Post
        >>> engine = Engine()
        >>> engine.feed(Post(text, 1_800_000_000, Account("ana"), text) for text in ("Delays", "No delay"))
        >>> [post.text for post in engine.find_posts("delay* -no").posts]
        ['Delays']
        """
        request = FindPosts(request) if isinstance(request, str) else request
        self._settle()
        rows = np.arange(len(self.window.posts))
        if request.within is not None:
            listing = self._read_storylines() if request.within.startswith(STORYLINE_PREFIX) else self._read()
            rows = listing.rows_of(request.within)
        if any(map(RING_ID.fullmatch, self.settings.mute)):
            rings = self._read().analysis.rings
            rows = rows[~np.isin(rings.of(writers_of(self.window, rows)), rings.named(self.settings.mute))]
        return page_of(self.window, request, rows, self.settings)

    def _settle(self) -> None:
        self._flush()
        if self._listing is None:
            self.window.evict()
            self._late_tracks.catch_up()

    def _finds_alike(self, settings: Settings) -> bool:
        listing = {name: getattr(self.settings, name) for name in LISTING_SETTINGS}
        return replace(settings, **listing) == self.settings

    def _flush(self) -> None:
        if self._waiting:
            events, self._waiting = self._waiting, []
            self.add(self._pipeline.from_events(events))

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self._intake_settings)

    @property
    def _intake_settings(self) -> Settings:
        return self.settings.changed(track=self._late_tracks.at_intake)

    def _read(self) -> Listing:
        self._settle()
        if self._listing is None:
            # They hold the last analysis, which need not lie beside the new one.
            self._storylines = self._ring_listing = None
            self._memory.start_refresh()
            words = self._late_tracks.count_words(rising_words(self.window, self._memory.post_words))
            if self.background:
                self._slow.apply_latest(final=self._finished)
            else:
                self._slow.apply_exact(self._memory.read_ahead, self._interest_turnover)
            baseline = self.reference.baseline
            self._baseline = baseline = baseline and in_hierarchies(baseline, self.window.hierarchies)
            rings = self._slow.rings.found.membership
            days = self.reference.earlier_days
            usual = days.usual(self.window.clock.now) if days else Usual()
            analysis = Analysis(
                self.window, self._attributes, self.finder, baseline, self.settings, usual, rings, words
            )
            self._listing = Listing(analysis, self._gatherer())
        return self._listing

    def _gatherer(self) -> Gatherer:
        settings, rings = self.settings, self._slow.rings.found.membership
        return Gatherer(self.window, self.reference.follows, settings.mute_accounts, rings, settings.mute)

    def _read_rings(self) -> RingListing:
        listing = self._read()
        if not (self._ring_listing and self._ring_listing.is_for(listing.analysis)):
            self._ring_listing = RingListing(self._slow.rings.found, listing.analysis, listing.gatherer)
        return self._ring_listing

    def _read_storylines(self) -> StorylineListing:
        listing = self._read()
        if self._storylines is None or self._storylines.listing is not listing:
            self._storylines = StorylineListing(listing, self._attributes, self._baseline, self._memory)
        return self._storylines
