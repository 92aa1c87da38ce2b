"""Defines the results that the engine returns. Scripts rely on the field names (docs/snapshots.md)."""

import re
from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from trendtop.core.model.events import Gap, ValuePath

SNAPSHOT_VERSION = 1


class Mark(StrEnum):
    """Names the reasons for which a topic is demoted. docs/ranking.md gives their limits."""

    ONE_POST = "one post"
    """One original and its reposts brought most of its authors, as in `Spread.one_post`."""
    SAME_TEXT = "same text"
    """Nearly all its authors have the same words, but typed or pasted rather than from one post."""
    ONE_ACCOUNT = "one account"
    """Nearly all its authors repost one account."""
    RING = "ring"
    """Most of its accounts are in rings, and the others would not make it a topic."""
    ONE_APP = "one app"
    """Most of its authors post through automated apps, and most of those through the same one."""
    APPS = "apps"
    """Most of its authors post through automated apps."""
    EMPTY_ACCOUNTS = "empty accounts"
    """Most of its authors have next to no followers."""


class Facet(Struct, kw_only=True):
    """Compares how common one attribute value is among a topic's authors and in the background."""

    attribute: str
    paths: list[ValuePath]
    """More than one for a split value."""
    share: float
    """Among the topic's `known` authors."""
    expected: float | None
    """The same share in the background; None when there is none."""
    known: int


class Community(Struct, kw_only=True):
    """Describes a group that cares about a topic, by the attribute values that its members share.

    docs/communities.md defines `support`, `expected`, `focus`, `p`, `rp` and `icf`.
    """

    values: dict[str, list[ValuePath]]
    """Leaves out the attributes with no focus (*) and the `unknown` ones (⊥)."""
    unknown: list[str]
    support: float
    expected: float
    focus: float
    p: float
    rp: float
    icf: float
    members: int
    known: int
    """Authors for whom membership can be told; `support` is `members` over this."""
    facets: list[Facet]
    """One for each of `values`, the anchor first."""


class Authority(Struct, kw_only=True):
    """Describes an account that is worth reading on a topic (docs/authorities.md)."""

    id: str
    handle: str
    score: float
    features: dict[str, float]
    reason: str
    """In words: "412 reposters over 9 posts"."""
    caution: str = ""
    """Why its numbers count for less: "most reposters have no followers"."""
    metrics: dict[str, float] = {}
    """The counts behind the features, under the names OT1 to G4 that docs/authorities.md defines."""
    followers: int | None = None
    link: str = ""


class Topic(Struct, kw_only=True):
    """Holds one row of the topic list: a topic's size, score, communities and authorities."""

    rank: int
    topic: str
    key: str
    """The folded name, which stays the same when the commonest spelling changes."""
    aliases: list[str]
    posts: int
    authors: int
    score: float
    communities: list[Community]
    authorities: list[Authority] = []
    authority_note: str = ""
    """Why the list is empty or short, or what stands in for follow edges."""
    breadth: float = 1.0
    marks: list[str] = []
    """Why it was demoted: values of `Mark`, as plain strings so that unknown ones still decode."""
    rise: float = 1.0
    """Recent authors over what the earlier rate would have given."""
    trend: list[int] = []
    """Posts in equal spans of the window, oldest first."""
    makeup: list[Facet] = []
    """Its commonest values, community or not."""
    tracked: bool = False
    in_group: int | None = None
    """Its authors within the chosen group, when one is chosen."""
    ring_share: float = 0.0
    """The share of its accounts that are in rings. In `authors`, each ring counts as one."""


class TopicSummary(Struct, kw_only=True):
    """Names a topic in a short list, such as the largest or the fastest rising."""

    topic: str
    key: str
    authors: int
    rise: float
    community: dict[str, list[ValuePath]] | None = None
    """The best community's values, empty if it has none; given only where rankings are compared."""


class Group(Struct, kw_only=True):
    """Counts the authors who share one attribute value."""

    attribute: str
    path: ValuePath
    authors: int


class WindowSummary(Struct, kw_only=True):
    """Says how many posts and authors the window holds, and how much is known about them."""

    posts: int
    authors: int
    start: datetime | None
    end: datetime | None
    min_authors: int = 0
    """What a topic needs to be a candidate."""
    candidates: int = 0
    coverage: dict[str, float] = {}
    """The share of authors for whom each attribute is known; those known for nobody are left out."""
    unresolved: float = 0.0
    """The share of reposts whose original was never seen."""
    gaps: list[Gap] = []
    """The spans within the window from which posts are missing, in order."""


class InputCounts(Struct, kw_only=True):
    """Counts every record read, each under exactly one heading."""

    posts: int = 0
    duplicates: int = 0
    deletes: int = 0
    other: int = 0
    late: int = 0
    bad: int = 0
    dropped: int = 0


class HeadlinePost(Struct, kw_only=True):
    """Holds the real post that says what a storyline is about."""

    text: str
    handle: str
    link: str
    time: datetime
    id: str = ""
    author_id: str = ""


class Storyline(Struct, kw_only=True):
    """Describes the topics that tell one story. Its authors are those of all its topics."""

    rank: int
    id: str
    """Stays the same from one snapshot of a run to the next, as the storyline grows, merges and splits."""
    title: str
    """The one to three names that most of its authors used."""
    topics: list[str]
    """Each name as it is spelled in the snapshot, aliases included, the largest first."""
    authors: int
    posts: int
    rise: float = 1.0
    """Its share of the stream's recent authors, over its usual share."""
    breaking: bool = False
    since: datetime
    """When it broke or, if it has not, when it began within the window."""
    marks: list[str] = []
    headline: HeadlinePost | None = None
    """None if no post of its may be shown."""
    communities: list[Community] = []
    authorities: list[Authority] = []
    authority_note: str = ""
    trend: list[int] = []
    """Posts in equal spans of the window, oldest first."""
    makeup: list[Facet] = []
    tracked: bool = False
    recent_authors: int = 0
    """Its authors in the last minutes: those on whom `rise` rests."""
    yesterday: float | None = None
    """With a store, its share of the last half hour over its share of the same half hour a day before."""
    ring_share: float = 0.0


STORYLINE_PREFIX = "Storyline:"
"""A topic's key is folded to lower case, so none starts with this."""


def storyline_key(storyline_id: str) -> str:
    """Return the key by which `Engine.detail` and the `pin` setting know the storyline with this id."""
    return STORYLINE_PREFIX + storyline_id


class Driver(Struct, kw_only=True):
    """Describes an account whose posts brought authors to a topic."""

    id: str
    handle: str
    authors: int
    share: float


RING_ID = re.compile("r[0-9a-f]{8}")


class Ring(Struct, kw_only=True):
    """Describes a set of accounts that act as one (docs/rings.md)."""

    id: str
    """Matches `RING_ID`. Given to the `mute` setting, it mutes the ring."""
    accounts: int
    posts: int
    """All those of its accounts, reposts included."""
    topics: list[str]
    """Those that the most of its accounts posted on."""
    evidence: list[str]
    """What its accounts did, and how they are alike, in sentences."""
    start: datetime
    end: datetime
    amplified: list[Driver] = []
    """The accounts that it reposts. `authors` and `share` count the ring's accounts that did."""
    trend: list[int] = []
    """Posts in equal spans of the window, oldest first."""


class Snapshot(Struct, kw_only=True):
    """Holds the ranked topics of the window at one moment. `--json` writes one of these a line."""

    version: int = SNAPSHOT_VERSION
    time: datetime | None = None
    """With `--every`, the end of the interval."""
    synthetic: bool = False
    """True for the demo."""
    interrupted: bool = False
    """True if the run was stopped before the end of its input."""
    window: WindowSummary
    input: InputCounts
    topics: list[Topic]
    storylines: list[Storyline] = []
    """Best first."""
    rings: list[Ring] = []
    """Largest first."""
    largest: list[TopicSummary] = []
    rising: list[TopicSummary] = []


class ShownPost(Struct, kw_only=True):
    """Holds an original post in the form in which it is displayed."""

    id: str
    time: datetime
    author_id: str
    handle: str
    text: str
    link: str
    reach: int
    """The topic's authors that it brought: its own author and those who first came by reposting it."""


class Spread(Struct, kw_only=True):
    """Says which posts and accounts brought a topic its authors."""

    originals: int
    """Distinct original posts, those seen only inside reposts included."""
    one_post: bool
    """Whether one original and its reposts brought most of the topic's authors."""
    posts: list[ShownPost]
    """Greatest reach first."""
    drivers: list[Driver]


class Phrase(Struct, kw_only=True):
    """Holds words that a storyline's posts use far more than other posts do."""

    text: str
    share: float
    """Of the storyline's different texts, as estimated from a sample."""


class Reach(Struct, kw_only=True):
    """Says that a topic has reached an interest group."""

    path: ValuePath
    authors: int
    since: datetime
    """The minute about which its first five authors came."""


class InterestGroup(Struct, kw_only=True):
    """Describes accounts that attend to the same accounts (docs/interests.md)."""

    path: ValuePath
    """Its value of `interest`: its name, after its parent's if it is a subgroup."""
    authors: int
    storylines: list[TopicSummary]
    """Those that it cares about more than others do. `authors` counts its own."""
    accounts: list[Driver]
    """Those that most of it liked, reposted or followed, whether or not they are in it."""


class Detail(Struct, kw_only=True):
    """Tells more about one topic or storyline than its row in a snapshot does."""

    topic: Topic
    """With its authorities. Its rank is 0 if it is not a candidate."""
    spread: Spread
    latest: list[ShownPost]
    """Newest first."""
    authority_posts: list[ShownPost] = []
    """A few by each of its authorities, greatest reach first."""
    volume: list[int]
    """Posts in equal spans from `start` to `end`, which are the topic's own."""
    start: datetime
    end: datetime
    climb: list[str]
    """The steps from a seed to the best community, in words."""
    places: list[Group]
    """Where its authors are, each as exactly as known, commonest first."""
    related: list[TopicSummary]
    """Topics that share its authors; `authors` counts those shared."""
    reach: list[Reach] = []
    """The interest groups that it has reached, in that order."""
    # The rest are given for a storyline only.
    storyline: Storyline | None = None
    """Its row, with its authorities."""
    members: list[Topic] = []
    """Its topics, largest first, without their authorities. One that is too new to be ranked has rank 0."""
    phrases: list[Phrase] = []
    """The most telling first."""
    sentiment: dict[str, list[int]] = {}
    """For each sentiment that it has, such as "negative", its posts in the spans of `volume`."""
    headlines: list[HeadlinePost] = []
    """The best post of each stage of the story, oldest first."""


class Episode(Struct, kw_only=True):
    """Describes one unbroken run of time for which a storyline, or a topic, was listed."""

    topic: str
    """A storyline's largest topic at the peak."""
    key: str
    rise: datetime
    """The start of the first interval in which it was listed."""
    peak: datetime
    """The start of the first interval in which it had its most authors."""
    end: datetime
    """The time of the last post in the last interval in which it was listed."""
    best_rank: int | None
    """None if it was only ever among the largest topics, and never in the list."""
    breaking: bool = False
    """Whether it was breaking at any time."""
    # The rest are as at the peak.
    authors: int
    posts: int | None = None
    """None if it was then among the largest but not in the list, and so nothing more is known."""
    community: Community | None = None
    marks: list[str] = []
    authorities: list[str] = []
    """The first three, by handle where they have one."""
    storyline: str = ""
    """Its title; empty in a topic's episode, as are `topics` and `headline`."""
    topics: list[str] = []
    headline: HeadlinePost | None = None
    """If it had none at the peak, one from another time."""
