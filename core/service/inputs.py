"""One interface over the three kinds of source, once they are open: a replay, the demo and a live stream."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import Struct

from trendtop.core.common.callbacks import OnNote, OnProgress, Stage
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.history.removals import Shown, account_id_of, on_show, only_showing
from trendtop.core.live.feed import Feed
from trendtop.core.live.services import LiveSource
from trendtop.core.model.batch import Batch
from trendtop.core.model.messages import Frame, Status
from trendtop.core.model.settings import DEFAULT_WINDOW, Settings
from trendtop.core.model.snapshot import Authority, Driver
from trendtop.core.service.player import Player
from trendtop.core.service.sources import Demo, Replay
from trendtop.core.sources.reading import Reading


class ReplayDefaults(Struct, frozen=True):
    """How the console plays an input for which nobody chose a speed or a window."""

    seconds: int = 150
    """How long the whole replay takes."""
    min_rate: int = 20
    """Posts a second. Any slower, and the screen looks stuck."""
    max_rate: int = 5000
    """Any faster, and the list turns over before it can be read."""
    min_sparse_seconds: int = 2 * 86_400
    """An input that spans longer than this holds several events, and gets a window of part of it."""
    windows: int = 2
    """Few, since a window that holds one event alone has nobody to compare its people with."""
    min_window_posts: int = 2000
    """A smaller window has too few authors for communities."""


DEFAULTS = ReplayDefaults()
MAX_SECONDS_WITHOUT_GROWTH = 10
"""A followed file that has not grown for longer is said to have stopped. A recorder writes far more often."""


class SessionInput:
    """An open source, with the status that it reports and the settings that it chose."""

    player: Player | None = None
    """None where the source cannot be paced."""
    loops = False

    def __init__(self, status: Status, settings: Settings) -> None:
        self.status, self.settings = status, settings
        self._cleanup = ExitStack()

    @property
    def finished(self) -> bool:
        """Whether no more posts will come."""
        return self.player is None or self.player.finished

    @property
    def is_behind(self) -> bool:
        """Whether posts that come at a pace of their own are waiting."""
        return False

    def poll(self, timeout: float) -> Batch | None:
        """Return the posts that are due, waiting up to `timeout` seconds for some."""
        return self.player.poll(timeout) if self.player else None

    def update_status(self) -> None:
        """Write what only the source knows into `status`."""
        if self.player:
            self.status.speed = self.player.apparent_speed
            if self.player.position > -math.inf:
                self.status.clock = self.player.position

    def review(self, frame: Frame) -> Frame:
        """Return a frame with what only the source knows added to it, or taken out."""
        return frame

    def drain(self) -> Iterator[Batch]:
        """Stop receiving, and yield what had already been received."""
        yield from ()

    def close(self) -> None:
        """Release the source's files, threads and processes."""
        self._cleanup.close()


class ReplayInput(SessionInput):
    """Saved posts. `on_opening` hears of their unpacking, and `interactive` says that a console watches."""

    def __init__(
        self, source: Replay, settings: Settings, on_note: OnNote, on_opening: OnProgress, interactive: bool
    ) -> None:
        names = [
            "pipe" if path == "-" or path.startswith("/dev/fd/") else Path(path).name or path
            for path in source.paths
        ]
        shown = names[0] if len(names) == 1 else f"{names[0]} +{len(names) - 1}"
        status = Status(mode="replay", source=shown, inputs=list(source.paths))
        super().__init__(status, settings)
        self._sorted_share: float | None = None
        self._follows = source.follow
        self._on_opening: OnProgress | None = on_opening
        self._reading = reading = self._cleanup.enter_context(
            Reading(
                source.paths, settings, on_note=on_note, on_progress=self._progressed, follow=source.follow
            )
        )
        status.first, status.last, status.seekable = reading.first_time, reading.last_time, reading.rereadable
        posts, span = reading.estimated_posts or 0, (status.last or 0) - (status.first or 0)
        self._on_opening, self._sorted_share, self._estimated_posts = None, None, posts
        self._source_sets_pace = source.speed is None and (source.follow or not posts)
        if interactive and settings.window is None and span > DEFAULTS.min_sparse_seconds:
            window = round(posts // DEFAULTS.windows, 1 - len(str(posts // DEFAULTS.windows)))
            if DEFAULTS.min_window_posts <= window < DEFAULT_WINDOW:
                self.settings = settings.changed(window=window)
        self.player = Player(
            reading.batches,
            speed=source.speed or (None if interactive and not self._source_sets_pace else math.inf),
            post_rate=min(max(posts / DEFAULTS.seconds, DEFAULTS.min_rate), DEFAULTS.max_rate),
            # Enough for some topics to show on the first screen.
            opening_posts=min(max(posts // 6, 200), 8000) if interactive else 0,
        )
        self._cleanup.callback(self.player.close)

    def _progressed(self, stage: Stage, fraction: float | None) -> None:
        if self._on_opening:
            self._on_opening(stage, fraction)
        self._sorted_share = (fraction or 0.0) if stage is Stage.SORTING else None

    def update_status(self) -> None:
        super().update_status()
        measurable = self.finished or self._estimated_posts
        # With --from or --to, the share of the bytes that has been read says little of the posts.
        read = None if self.settings.start or self.settings.end else self._reading.progress
        self.status.progress = (
            self.player.progress(self._estimated_posts, read) if self.player and measurable else None
        )
        if self._follows and (grew := self._reading.last_growth) is not None:
            quiet = time.monotonic() - grew
            # While posts wait their turn, nobody is looking at the end of the file.
            stopped = quiet > MAX_SECONDS_WITHOUT_GROWTH and not (self.player and self.player.waiting)
            self.status.stopped_growing = quiet if stopped else None
        if self._source_sets_pace and self.status.speed == math.inf:
            self.status.speed = None
        if self._sorted_share is not None and self.status.clock is None:
            self.status.state, self.status.progress = "sorting", self._sorted_share


class DemoInput(SessionInput):
    """The demo, which a console plays in a loop."""

    def __init__(self, demo: Demo, settings: Settings, interactive: bool) -> None:
        status = Status(mode="demo", source="synthetic stream", seekable=True, chapters=demo.chapters)
        status.first, status.last = demo.start, demo.end
        super().__init__(status, settings.changed(window=settings.window or demo.window))
        self.loops, self._demo = interactive, demo
        self.player = Player(
            lambda: map(Pipeline(settings).from_lines, demo.chunks(settings.seed)),
            speed=demo.speed,
            opening_time=demo.start,
        )
        self._cleanup.callback(self.player.close)

    def update_status(self) -> None:
        super().update_status()
        if self.status.clock:
            played = (self.status.clock - self._demo.start) / (self._demo.end - self._demo.start)
            self.status.progress = min(max(played, 0), 1)

    def review(self, frame: Frame) -> Frame:
        frame.snapshot.synthetic = True
        # An invented account's address may be somebody's.
        for shown in on_show(frame):
            if not isinstance(shown, Driver):
                shown.link = ""
        return frame


class LiveInput(SessionInput):
    """A live stream."""

    def __init__(self, source: LiveSource, settings: Settings) -> None:
        super().__init__(Status(mode="live", source=source.service.name), settings)
        self._feed = self._cleanup.enter_context(closing(Feed(source, settings)))

    @property
    def finished(self) -> bool:
        return self._feed.finished

    @property
    def is_behind(self) -> bool:
        return self._feed.is_behind

    def poll(self, timeout: float) -> Batch | None:
        return self._feed.poll(timeout)

    def update_status(self) -> None:
        self.status.health = self._feed.health()

    def review(self, frame: Frame) -> Frame:
        frame.snapshot.input.dropped = self.status.health.dropped if self.status.health else 0
        self._feed.show_accounts(list(dict.fromkeys(map(account_id_of, on_show(frame)))))
        return only_showing(frame, _is_cleared) if self._feed.looks_up else frame

    def drain(self) -> Iterator[Batch]:
        self._feed.stop()
        while not self._feed.finished:
            if (batch := self.poll(0.05)) is not None:
                yield batch


def _is_cleared(shown: Shown) -> bool:
    """Until its look-up gives an account a handle, nobody knows whether its posts may be shown."""
    return bool(shown.handle) or isinstance(shown, Authority | Driver)
