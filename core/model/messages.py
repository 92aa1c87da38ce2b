"""What passes between the analysis and whatever shows it. Importing this loads no NumPy."""

from typing import Literal, Protocol, TypeAlias

from msgspec import Struct, field

from trendtop.core.model.posts import FindPosts, PostPage
from trendtop.core.model.rings import RingDetail
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Detail, Group, InterestGroup, Snapshot, Topic, TopicSummary

CHAPTER_SLACK_SECONDS = 2.0
"""After a seek the clock stands at the last post, a little short of the chapter's time."""


class Health(Struct, kw_only=True):
    """The state of a live connection."""

    state: Literal["connecting", "live", "stalled", "waiting", "stopped"] = "connecting"
    message: str = ""
    """Why it is not live, and when it will try again."""
    lag: float = 0.0
    """Seconds between an event's arrival and its analysis."""
    reconnects: int = 0
    dropped: int = 0
    """Events that analysis could not keep up with; a recording still has them."""
    gap: float = 0.0
    """Seconds of stream lost because the service cannot resume."""
    received: int = 0
    """Posts."""
    cost: float | None = None
    """Estimated dollars, where the service bills."""
    budget: int | None = None
    recording: str = ""
    """The file being written."""


class Chapter(Struct, kw_only=True):
    """A captioned moment: a part of the demo, or a break-out."""

    time: float
    title: str
    caption: str
    topic: str = ""
    """The key of the topic or storyline to look at."""


class Status(Struct, kw_only=True):
    """Where a session is in its source, and how it is playing."""

    mode: Literal["demo", "replay", "live", "saved"]
    """The demo's stream is synthetic; "saved" browses snapshots, and cannot be retuned."""
    source: str
    inputs: list[str] = []
    """A replay's paths."""
    store: str = ""
    """The folder of the store that the session belongs to, if it has one."""
    state: Literal["starting", "sorting", "seeking", "playing", "paused", "ended", "failed"] = "starting"
    clock: float | None = None
    """Stream time, in Unix seconds."""
    first: float | None = None
    last: float | None = None
    """The input's first and last times, where known."""
    speed: float | None = None
    """Stream seconds a second: infinite at full speed, None when the source sets the pace."""
    progress: float | None = None
    """The share of the input that has been played."""
    rate: float = 0.0
    """Posts a second."""
    seekable: bool = False
    health: Health | None = None
    chapters: list[Chapter] = []
    breakouts: list[Chapter] = []
    """Moments at which topics broke out, where they are known ahead."""
    stopped_growing: float | None = None
    """Seconds since a followed file last grew, once that is long enough to mention."""
    error: str = ""
    """Why it failed."""


def chapter_at(status: Status) -> Chapter | None:
    """Return the demo's chapter at a status's time, or None outside the demo."""
    begun = [each for each in status.chapters if each.time <= (status.clock or 0) + CHAPTER_SLACK_SECONDS]
    return begun[-1] if begun else next(iter(status.chapters), None)


class Removed(Struct):
    """What may no longer be shown, by the `key_of` its id, whether or not it is still in the window."""

    posts: list[int] = []
    accounts: list[int] = []
    """Those that were closed, or that asked not to be shown."""
    unknown: bool = False
    """Whether some were missed, as while a console was cut off, so that no earlier frame may be shown."""


class Frame(Struct, kw_only=True, tag=True):
    """All that the console draws at one moment."""

    status: Status
    settings: Settings
    """Those in force, with the window that a replay chose."""
    snapshot: Snapshot
    """Only the selected row has authorities, unless the frame is `complete`."""
    complete: bool = False
    """Comes every few seconds, and when paused or ended: the frames worth keeping as history."""
    detail: Detail | None = None
    """The selected storyline or topic; until one is selected, the first storyline."""
    unfolded: list[Topic] = []
    """The topics of the storylines that `Unfold` named."""
    coordinates: list[tuple[float, float, int]] = []
    """The latitude, longitude and number of authors of each of the detail's places, for the map."""
    by_community: list[TopicSummary] = []
    by_popularity: list[TopicSummary] = []
    groups: list[Group] = []
    """The largest groups in the window, to choose `Settings.group` from."""
    interests: list[InterestGroup] | None = None
    """Given only after `ListInterests`."""
    ring: RingDetail | None = None
    """The one that `OpenRing` named."""
    notes: list[str] = []
    """Messages since the last frame: skipped files, bad lines."""
    alerts: list[str] = []
    """Rules that fired since the last frame."""
    answers: list[PostPage] = []
    """To the searches asked for since the last frame."""
    removed: Removed = field(default_factory=Removed)
    """What has gone since the last frame, and so must leave the earlier frames too."""


class Join(Struct, tag=True, kw_only=True):
    """Say what a console wants of a service that others share. It is the first command."""

    snapshots_only: bool = False
    """Whether every frame is to be complete, and to have no detail, as for `--json`."""
    mute: tuple[str, ...] = ()
    mute_accounts: tuple[str, ...] = ()
    """The user's own, beside the service's."""
    settings: Settings | None = None
    """What the console had asked for, if it is joining again."""


class Select(Struct, tag=True):
    """Ask for the detail of one topic or storyline."""

    key: str | None
    """Any in the window, listed or not."""


class Unfold(Struct, tag=True):
    """Ask for the topics of these storylines, by key, in every frame."""

    keys: frozenset[str]


class Search(Struct, tag=True):
    """List only the candidates whose name or alias holds this; empty for all."""

    text: str


class ListInterests(Struct, tag=True):
    """Ask for the interest groups in every frame, or no longer."""

    wanted: bool


class Pause(Struct, tag=True):
    """Stop or resume a replay. A live source goes on."""

    paused: bool


class SetSpeed(Struct, tag=True):
    """Set the stream seconds that a replay plays in a second."""

    speed: float


class Seek(Struct, tag=True):
    """Go to a stream time."""

    time: float


class Retune(Struct, tag=True):
    """Change the ranking, the search, mutes, the group or `without`; the window keeps its size."""

    settings: Settings


class Complete(Struct, tag=True):
    """Make the next frame complete, as an export needs."""


class OpenRing(Struct, tag=True):
    """Ask for the detail of a ring in every frame, or with None no longer."""

    id: str | None
    whole: bool = False
    """Whether it is to have all its accounts and their posts, as an export needs."""


class Ask(Struct, tag=True):
    """Ask for a page of posts, which the next frame brings."""

    request: FindPosts


Command: TypeAlias = (
    Join
    | Ask
    | Select
    | Unfold
    | Search
    | ListInterests
    | OpenRing
    | Pause
    | SetSpeed
    | Seek
    | Retune
    | Complete
)


def carry_news(skipped: Frame, frame: Frame) -> None:
    """Put what a frame says only once, such as its alerts, into the later frame that is shown instead."""
    frame.notes[:0], frame.alerts[:0] = skipped.notes, skipped.alerts
    frame.answers[:0] = skipped.answers
    frame.removed.posts += skipped.removed.posts
    frame.removed.accounts += skipped.removed.accounts
    frame.removed.unknown |= skipped.removed.unknown


class Session(Protocol):
    """An analysis that runs somewhere else."""

    def send(self, command: Command) -> None:
        """Never blocks; a frame answers it."""

    def receive(self, timeout: float) -> Frame | None:
        """Wait for the newest frame, skipping stale ones but not their notes, alerts and removals.

        Safe to call from another thread than `send`. Raises `TrendtopError` if the analysis died.
        """

    def close(self) -> None:
        """Stop, and leave no process behind."""
