"""Holds the numbers that decide what a brief tells, each with its reason."""

from datetime import timedelta

from msgspec import Struct


class BriefThresholds(Struct, frozen=True):
    """Decides which headlines a brief quotes, and what it calls each event."""

    # Stories
    max_break: timedelta = timedelta(days=2)
    """A storyline that comes back within this time is the same story, and does not break anew."""
    min_growth: float = 4.0
    """In a stream too thin for anything to be breaking, a story that grows so many times is new."""
    min_subject_share: float = 0.5
    """A story with this share of the window's people is the subject of its capture, and starts with it."""
    opening: timedelta = timedelta(minutes=15)
    """A headline from this soon after a story was first listed tells how it began."""

    # What a headline is worth
    response: timedelta = timedelta(minutes=20)
    """The people who came this soon after a post was written measure how much it mattered."""
    breaking_weight: float = 4.0
    """What has just happened comes before what is always talked about, even if that is far larger."""
    opening_weight: float = 2.0
    """A story's later news means little to someone who has not read its start."""
    routine_weight: float = 0.2
    """A steady hashtag, one popular post or one app's output is seldom an event."""
    stale_weight: float = 0.1
    """A post from before the brief's start that is still going round is seldom news."""
    half_rank: int = 10
    """A headline at this rank counts half, since the list's order knows what a community cares for."""

    # Choosing
    name_weight: float = 2.5
    """Who and where are what a reader most needs, so a name is worth more than another word."""
    min_words: int = 6
    """A headline with fewer of the longer words tells less, however good each is."""
    told_weight: float = 0.3
    """What is left of a word's worth each time that a chosen headline has it."""
    max_repetition: float = 0.6
    """A headline with more of its words in one chosen headline says the same thing again."""
    same_moment: timedelta = timedelta(minutes=10)
    """A story's headlines that are so close in time mostly tell of the same turn in it."""
    same_day: timedelta = timedelta(hours=6)
    same_day_weight: float = 0.3
    """Those within hours of each other crowd each other less, so that a story's quieter days are told too."""
    stem_letters: int = 5
    """Words that begin alike count as one: "hostage" and "hostages"."""

    # Fading and gaps
    min_later_growth: float = 2.0
    """A story that grew so many times after its last entry would otherwise seem smaller than it was."""
    max_faded_share: float = 0.1
    """A story has faded once it stays below this share of its busiest time."""
    min_fading_size: float = 0.25
    """Of the largest story that broke. The end of a much smaller one is not worth an entry."""
    entries_per_aside: int = 5
    """Of so many entries, at most one tells of a gap, one of a fading, and one of routine talk."""


THRESHOLDS = BriefThresholds()
