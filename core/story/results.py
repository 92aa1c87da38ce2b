"""A topic's story. Field names are the JSON's, which scripts rely on (docs/stories.md)."""

from datetime import datetime

from msgspec import Struct

from trendtop.core.model.events import ValuePath
from trendtop.core.model.settings import format_duration
from trendtop.core.model.snapshot import Authority, Driver, Facet, ShownPost
from trendtop.core.wording.numerals import counted

STORY_VERSION = 1


class Share(Facet, kw_only=True):
    authors: int
    """`share` is this over `known`."""
    interval: tuple[float, float]


class Circle(Struct, kw_only=True):
    """A snapshot's `Community` with intervals, and without what only ranks topics against each other."""

    description: str
    values: dict[str, list[ValuePath]]
    unknown: list[str]
    members: int
    known: int
    support: float
    interval: tuple[float, float]
    expected: float
    focus: float
    p: float
    facets: list[Share]


class Phase(Struct, kw_only=True):
    """One of the equal groups into which a topic's authors fall by when they first came."""

    start: datetime
    end: datetime
    authors: int
    community: Circle | None
    """Theirs alone, against everybody else."""
    anchor: Share | None
    """How many of them have the first value of the whole topic's community."""


class Bin(Struct, kw_only=True):
    start: datetime
    posts: int
    by_driver: list[int]
    """The posts of the authors that each of the story's `drivers` brought, then of all the others."""


class Stretch(Struct, kw_only=True):
    start: datetime
    end: datetime


class Volume(Struct, kw_only=True):
    seconds: int
    """The length of a bin."""
    bins: list[Bin]
    """Those with posts, oldest first."""
    stretches: list[Stretch]
    """The busy times, which are worth charting."""
    elsewhere: int
    """Posts outside them."""

    @property
    def bin_in_words(self) -> str:
        """As in "posts per hour" and "posts per 10 minutes"."""
        length = format_duration(self.seconds)
        unit = {"s": "second", "m": "minute", "h": "hour", "d": "day"}[length[-1]]
        return counted(int(length[:-1]), unit).removeprefix("1 ")

    def within(self, stretch: Stretch) -> list[Bin]:
        return [span for span in self.bins if stretch.start <= span.start < stretch.end]


class Namesake(Struct, kw_only=True):
    topic: str
    authors: int


class InputTotals(Struct, kw_only=True):
    """The whole input."""

    posts: int
    authors: int
    baseline: bool
    """Whether another capture stood in for it when communities were judged."""


class Story(Struct, kw_only=True):
    version: int = STORY_VERSION
    topic: str
    key: str
    posts: int
    authors: int
    originals: int
    one_post: bool
    start: datetime
    end: datetime
    first_post: ShownPost | None
    """It may be older than `start`, if it is known only through reposts."""
    peak: Bin
    leading_posts: list[ShownPost]
    drivers: list[Driver]
    communities: list[Circle]
    makeup: list[Share]
    phases: list[Phase]
    authorities: list[Authority]
    authority_note: str
    namesakes: list[Namesake]
    """Other topics that the name could have meant."""
    input: InputTotals
    volume: Volume

    def shares(self) -> list[tuple[int | None, Share]]:
        """Each community's values with its number, then the commonest value of each other attribute."""
        numbered = enumerate(self.communities, 1)
        found = [(number, share) for number, circle in numbered for share in circle.facets]
        told = {share.attribute for _, share in found}
        return [*found, *((None, share) for share in self.makeup if share.attribute not in told)]
