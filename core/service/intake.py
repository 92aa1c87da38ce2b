"""One interface over the three kinds of source, for the runner."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from trendtop.core.common.callbacks import Stage
from trendtop.core.model.batch import Batch
from trendtop.core.model.messages import Frame, Status
from trendtop.core.model.settings import DEFAULT_WINDOW, Settings
from trendtop.core.model.snapshot import Authority, ShownPost
from trendtop.core.service.player import Player
from trendtop.core.service.sources import Demo, Live, Replay, Source

REPLAY_SECONDS = 150
"""How long a replay should take, when nobody chose a speed."""
SLOWEST_RATE, FASTEST_RATE = 20, 5000
SPARSE_SPAN = 2 * 86_400
WINDOWS_IN_A_REPLAY = 2
"""Few, since a window that holds one event alone has nobody to compare its people with."""
SMALLEST_WINDOW = 2000


class Intake:
    """`player` is None where the source cannot be paced."""

    player: Player | None = None
    loops = False
    opening_time: float | None = None
    """Where playing starts; what comes before is read at once."""

    def __init__(self, status: Status, settings: Settings) -> None:
        self.status, self.settings = status, settings
        self._cleanup = ExitStack()

    @property
    def finished(self) -> bool:
        return self.player is None or self.player.finished

    def poll(self, timeout: float) -> Batch | None:
        return self.player.poll(timeout) if self.player else None

    def update_status(self) -> None:
        if self.player:
            self.status.speed = self.player.apparent_speed
            if self.player.position > -math.inf:
                self.status.clock = self.player.position

    def review(self, frame: Frame) -> None:
        """Add to a frame, or take out of it, what only the source knows about."""

    def drain(self) -> Iterator[Batch]:
        """Stop receiving, and give what had already been received."""
        yield from ()

    def close(self) -> None:
        self._cleanup.close()


class ReplayIntake(Intake):
    def __init__(
        self, source: Replay, settings: Settings, note: Callable[[str], None], *, watched: bool
    ) -> None:
        from trendtop.core.sources.reading import Reading

        names = [Path(path).name or path for path in source.paths]
        shown = names[0] if len(names) == 1 else f"{names[0]} +{len(names) - 1}"
        super().__init__(
            Status(mode="replay", source="pipe" if shown == "-" else shown, inputs=list(source.paths)),
            settings,
        )
        self.sorting: float | None = None
        reading = Reading(
            source.paths, settings, on_note=note, on_progress=self._progressed, follow=source.follow
        )
        self._reading = self._cleanup.enter_context(reading)
        first, last, posts = reading.first_time, reading.last_time, reading.estimated_posts
        self.status.first, self.status.last, self.status.seekable = first, last, reading.rereadable
        self._source_sets_pace = source.speed is None and (source.follow or not posts)

        if watched and posts and settings.window is None and first and last and last - first > SPARSE_SPAN:
            window = round(posts // WINDOWS_IN_A_REPLAY, 1 - len(str(posts // WINDOWS_IN_A_REPLAY)))
            if SMALLEST_WINDOW <= window < DEFAULT_WINDOW:
                self.settings = settings.changed(window=window)
        self.player = Player(
            reading.batches,
            speed=source.speed or (None if watched and not self._source_sets_pace else math.inf),
            post_rate=min(max((posts or 0) / REPLAY_SECONDS, SLOWEST_RATE), FASTEST_RATE),
            # Enough for some topics to show on the first screen.
            opening_posts=min(max((posts or 0) // 6, 200), 8000) if watched else 0,
        )
        self._cleanup.callback(self.player.close)

    def _progressed(self, stage: Stage, fraction: float | None) -> None:
        self.sorting = (fraction or 0.0) if stage is Stage.SORTING else None

    def update_status(self) -> None:
        super().update_status()
        self.status.progress = 1.0 if self.finished else self._reading.progress
        if self._source_sets_pace and self.status.speed == math.inf:
            self.status.speed = None
        if self.sorting is not None and self.status.clock is None:
            self.status.state, self.status.progress = "sorting", self.sorting


class DemoIntake(Intake):
    def __init__(self, source: Demo, settings: Settings, *, watched: bool) -> None:
        from trendtop.core.enrich.enricher import Enricher
        from trendtop.core.formats import decode_lines
        from trendtop.fixtures import demo

        status = Status(mode="demo", source="synthetic stream", seekable=True, chapters=demo.CHAPTERS)
        status.first, status.last = demo.START + demo.OPENING, demo.START + demo.LENGTH
        super().__init__(status, settings.changed(window=settings.window or demo.WINDOW))
        enrich = Enricher(settings)

        def batches() -> Iterator[Batch]:
            for decoded in map(decode_lines, demo.demo_chunks(settings.seed)):
                yield enrich(decoded.events, decoded.other, decoded.bad)

        self.loops, self.opening_time = watched, status.first
        self._length = demo.LENGTH - demo.OPENING
        self.player = Player(batches, speed=source.speed or demo.SPEED)
        self._cleanup.callback(self.player.close)

    def update_status(self) -> None:
        super().update_status()
        if self.status.clock and self.opening_time:
            self.status.progress = min(max((self.status.clock - self.opening_time) / self._length, 0), 1)

    def review(self, frame: Frame) -> None:
        frame.snapshot.synthetic = True
        authorities, posts = _on_show(frame)
        # An invented account's address may be somebody's.
        for authority in authorities:
            authority.link = ""
        for post in posts:
            post.link = ""


class LiveIntake(Intake):
    def __init__(self, source: Live, settings: Settings) -> None:
        from trendtop.core.enrich.enricher import Enricher

        super().__init__(Status(mode="live", source=source.name), settings)
        self._enrich = Enricher(settings)
        self._feed = source.open(settings)
        self._cleanup.callback(self._feed.close)

    @property
    def finished(self) -> bool:
        return self._feed.finished

    def poll(self, timeout: float) -> Batch | None:
        decoded = self._feed.poll(timeout)
        if not (decoded.events or decoded.other or decoded.bad):
            return None
        return self._enrich(decoded.events, decoded.other, decoded.bad)

    def update_status(self) -> None:
        self.status.health = self._feed.health()

    def review(self, frame: Frame) -> None:
        frame.snapshot.input.dropped = self.status.health.dropped if self.status.health else 0
        authorities, posts = _on_show(frame)
        ids = [authority.id for authority in authorities] + [post.author_id for post in posts]
        self._feed.show_accounts(list(dict.fromkeys(ids)))
        if self._feed.looks_up and (detail := frame.detail):
            # Until its look-up gives an account a handle, nobody knows whether it may be shown.
            spread = replace(detail.spread, posts=_vetted(detail.spread.posts))
            latest, by_authorities = _vetted(detail.latest), _vetted(detail.authority_posts)
            frame.detail = replace(detail, spread=spread, latest=latest, authority_posts=by_authorities)

    def drain(self) -> Iterator[Batch]:
        self._feed.stop()
        while not self._feed.finished:
            if (batch := self.poll(0.05)) is not None:
                yield batch


def _on_show(frame: Frame) -> tuple[list[Authority], list[ShownPost]]:
    topics, posts = frame.snapshot.topics, []
    if detail := frame.detail:
        topics, posts = (
            [detail.topic, *topics],
            [*detail.spread.posts, *detail.latest, *detail.authority_posts],
        )
    return [authority for topic in topics for authority in topic.authorities], posts


def _vetted(posts: list[ShownPost]) -> list[ShownPost]:
    return [post for post in posts if post.handle]


def open_intake(source: Source, settings: Settings, note: Callable[[str], None], *, watched: bool) -> Intake:
    """`watched` says that somebody is looking at a console."""
    if isinstance(source, Replay):
        return ReplayIntake(source, settings, note, watched=watched)
    if isinstance(source, Demo):
        return DemoIntake(source, settings, watched=watched)
    return LiveIntake(source, settings)
