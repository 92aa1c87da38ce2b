"""Defines a topic's story. Field names are the JSON's, which scripts rely on (docs/stories.md)."""

from datetime import datetime

from msgspec import Struct

from trendtop.core.common.statistics import wilson
from trendtop.core.model.events import Gap, ValuePath
from trendtop.core.model.settings import format_duration
from trendtop.core.model.snapshot import Authority, Driver, Facet, ShownPost
from trendtop.core.wording.attributes import describe
from trendtop.core.wording.numerals import counted

STORY_VERSION = 1


class StoryFacet(Facet, kw_only=True):
    """Adds a count and an interval, both worked out from its other fields, to a snapshot's `Facet`."""

    authors: int = 0
    """How many have the value; `share` is this over `known`."""
    interval: tuple[float, float] = (0, 1)
    """The 95% Wilson interval of `share`."""

    def __post_init__(self) -> None:
        self.authors, self.interval = round(self.share * self.known), wilson(self.share, self.known)


class StoryCommunity(Struct, kw_only=True):
    """Holds a snapshot's `Community` with intervals, and without the scores that only rank topics."""

    description: str = ""
    """A phrase such as "mostly women in Boston", worked out from `values`."""
    values: dict[str, list[ValuePath]]
    unknown: list[str]
    members: int
    known: int
    support: float
    interval: tuple[float, float] = (0, 1)
    """The 95% Wilson interval of `support`, worked out from it and `known`."""
    expected: float
    focus: float
    p: float
    facets: list[StoryFacet]

    def __post_init__(self) -> None:
        self.description = describe(self.values, self.support)
        self.interval = wilson(self.support, self.known)


class Phase(Struct, kw_only=True):
    """Describes one of the equal groups into which a topic's authors fall by when they first posted on it."""

    start: datetime
    end: datetime
    authors: int
    community: StoryCommunity | None
    """The group's own best community, judged against everybody outside the group."""
    anchor: StoryFacet | None
    """The group's share of the first value of the whole topic's community; None if too few are known."""


class VolumeBin(Struct, kw_only=True):
    """Counts the topic's posts in the `PostVolume.seconds` from `start`."""

    start: datetime
    posts: int
    by_driver: list[int]
    """The posts of the authors that each of the story's `drivers` brought, then of all the others."""


class BusyPeriod(Struct, kw_only=True):
    """Marks a run of bins that is worth charting, from `start` up to but not including `end`."""

    start: datetime
    end: datetime


class PostVolume(Struct, kw_only=True):
    """Holds a histogram of the topic's posts over time."""

    seconds: int
    """The length of a bin."""
    bins: list[VolumeBin]
    """The bins that have posts, oldest first."""
    stretches: list[BusyPeriod]
    """The few periods that hold nearly all the posts, oldest first."""
    elsewhere: int
    """The number of posts outside those periods."""

    @property
    def bin_in_words(self) -> str:
        """Name a bin's length, to follow "posts per": "hour", "10 minutes"."""
        length = format_duration(self.seconds)
        unit = {"s": "second", "m": "minute", "h": "hour", "d": "day"}[length[-1]]
        return counted(int(length[:-1]), unit).removeprefix("1 ")

    def within(self, stretch: BusyPeriod) -> list[VolumeBin]:
        """Return the bins of one busy period that have posts, oldest first."""
        return [span for span in self.bins if stretch.start <= span.start < stretch.end]


class TopicMatch(Struct, kw_only=True):
    """Names a topic that the name asked for could mean: "ottawa" could be #Ottawa or Ottawa."""

    topic: str
    authors: int


class InputTotals(Struct):
    """Counts the whole input, on the topic or not."""

    posts: int
    authors: int
    baseline: bool
    """Whether communities were judged against another capture, and not against this input."""


class Story(Struct, kw_only=True):
    """Tells how one topic went over a whole input. `story_of` makes one, and docs/stories.md has its fields.

    It is a msgspec struct, so `msgspec.json.encode` gives what `trendtop topic --json` writes, less the
    provenance. Times are in UTC.

    >>> from trendtop.core.story import story_of
    >>> story = story_of("#AuroraStorm", "demo.jsonl")
    >>> sum(span.posts for span in story.volume.bins) == story.posts
    True
    >>> story.start <= story.end and story.drivers[0].authors <= story.authors
    True
    """

    version: int = STORY_VERSION
    topic: str
    """Its commonest spelling."""
    key: str
    """Its name in lower case, which is the same for every spelling."""
    posts: int
    authors: int
    originals: int
    """Distinct posts that are no reposts, those seen only inside reposts included."""
    one_post: bool
    """Whether a single post brought nearly all its authors."""
    marks: list[str] = []
    """Why a ranking would demote it, as in a snapshot."""
    ring_share: float = 0.0
    """The share of its accounts that are in rings. In `authors`, each ring counts as one."""
    gaps: list[Gap] = []
    """The spans of the whole input from which posts are missing."""
    interrupted: bool = False
    """Whether reading was stopped before the end of the input."""
    start: datetime
    end: datetime
    first_post: ShownPost | None
    """The oldest original that may be shown. If known only through reposts, it may be older than `start`."""
    peak: VolumeBin
    leading_posts: list[ShownPost]
    """The posts that brought the most authors, greatest first."""
    drivers: list[Driver]
    """The accounts that brought the most authors, greatest first."""
    communities: list[StoryCommunity]
    makeup: list[StoryFacet]
    """The commonest value of each attribute, whether or not there is a community."""
    phases: list[Phase]
    authorities: list[Authority]
    authority_note: str
    namesakes: list[TopicMatch]
    """The other topics that the name could have meant."""
    input: InputTotals
    volume: PostVolume

    def shares(self) -> list[tuple[int | None, StoryFacet]]:
        """List each community's values with its number from 1, then the other attributes' with None."""
        numbered = enumerate(self.communities, 1)
        found = [(number, share) for number, community in numbered for share in community.facets]
        covered = {share.attribute for _, share in found}
        return [*found, *((None, share) for share in self.makeup if share.attribute not in covered)]
