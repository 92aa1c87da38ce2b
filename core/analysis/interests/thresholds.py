"""Holds every threshold of the interest groups, each with its reason."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InterestThresholds:
    """These numbers decide what an interest group is, and what it is called.

    An *interaction* is a like, repost, reply, quote or follow. Its *actor* makes it, towards its *target*.
    """

    # Whether there is enough to go on
    min_interactions: int = 2000
    """Fewer cannot make more than a few groups of the smallest size."""
    min_interactions_per_author: float = 1.5
    """A 1% sample has about 0.6, and its groups are single posts' reposters. Bluesky has 4 to 11."""

    # The graph
    max_actor_weight: int = 30
    """An actor with more targets has its edges scaled down to this total."""
    max_follows: int = 200
    """Whoever follows more accounts within one window follows lists, and those follows are left out."""

    # Clustering
    resolution: float = 1.1
    """At 1, the largest group swallows its neighbours; at 1.5, groups cut through one conversation."""
    subgroup_resolution: float = 0.8
    min_accounts: int = 30
    """A smaller cluster is a conversation or one account's friends."""
    min_authors: int = 5
    """So that a group's subjects are never one person's."""
    min_ties_per_author: float = 2.0
    """With fewer, a cluster is only some posts' reposters, chained by a few who reposted two of them."""
    min_divided_authors: int = 1000
    """A group with this many authors has subgroups."""
    pull: float = 0.07
    """The tie to one's last group, as a share of one's other ties. At 0.25, early mistakes stay for good."""
    max_pulled_growth: float = 1.3
    """If the interactions have grown by more since the last tick, its groups are too rough to pull."""
    min_matched_share: float = 1 / 3
    """A group carries on an earlier one if they share this much of the smaller."""

    # Blends
    min_joining_share: float = 0.045
    """Two parts of a group belong together if one has this share of its ties with the other."""
    min_kept_share: float = 0.005
    """It is this for parts that were in one group at the last tick, so that groups stay steady."""
    min_regained_share: float = 0.065
    """And it is this for parts that were not."""
    min_parted_authors: int = 50
    """A part that belongs with no other becomes a group if it has this many authors, enough for a name."""
    min_main_share: float = 0.75
    """The smaller parts stay with one that has this share of the authors. They would blur a lesser one."""

    # Support, which guards against circularity
    min_established_ties: int = 3
    """An account with fewer ties inside its group may be there only because of the author in question."""

    # Names
    min_voices: int = 3
    """A subject needs this many of the group's authors, and as many different texts."""
    min_lift: float = 1.5
    """Its share of the subject's voices must be this many times its share of the authors."""
    tag_weight: float = 1.5
    """People choose a tag to say what they are about. A capitalised word is more often a passing name."""
    subjects: int = 15
    """Kept for each group, to tell its theme, and since some are unfit or repeat another."""
    min_theme_share: float = 0.3
    """A theme names a group if two or more of its cues have this share of the subjects' scores."""
    min_local_share: float = 0.3
    """A theme is one subgroup's, and not its whole group's, if that has this share of its voices."""
    min_local_lift: float = 3.0
    """The share must also be this many times the subgroup's share of the authors."""
    min_wider_voices: float = 0.6
    """A theme of the whole group then names it instead, if it has this share of that one's voices."""
    leading_subjects: int = 5
    """So many of a group's subjects cannot be what sets a second group of its theme apart."""
    min_name_score: float = 4.0
    """A lower score is three or four people mentioning what everybody does, which would be a false name."""
    min_score_per_voice: float = 0.45
    """A subject with less is used as much elsewhere: its group has under a fifth more than its share."""
    min_second_score: float = 0.25
    """A second subject joins the name with this share of the first one's score."""
    min_kept_score: float = 0.4
    """A name stays while its first subject has this share of the best score."""
    min_strong_voices: int = 8
    """A subgroup needs this for a name of its own, and so does a second group of one language."""
    min_strong_share: float = 0.01
    """It also needs this share of its authors, since most posts have no topic at all."""
    min_language_share: float = 0.6
    """A group is named by a language, other than the stream's main one, that this share of it writes."""

    # Adult groups
    min_adult_share: float = 0.2
    """Of the group's authors who used any tag or label, the share with an adult one."""

    # Listing
    min_listed_authors: int = 20
    listed_storylines: int = 4
    min_audience: int = 10
    """An account is listed as known to a group only if this many of it attend to it."""
    known_accounts: int = 6
    """Kept for each group, since some may not be named."""


THRESHOLDS = InterestThresholds()
