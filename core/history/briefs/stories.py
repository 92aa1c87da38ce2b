"""Follows each story through a series of snapshots: its size over time, and every headline that it had."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from math import inf
from typing import NamedTuple

from trendtop.core.common.text import fold
from trendtop.core.history.briefs.thresholds import THRESHOLDS
from trendtop.core.history.episodes import THRESHOLDS as EPISODES
from trendtop.core.history.episodes import EpisodeCourse, Episodes, time_of
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import HeadlinePost, Snapshot, Storyline


class Sighting(NamedTuple):
    """Holds a storyline as one snapshot listed it, with that window's people."""

    time: datetime
    storyline: Storyline
    window_authors: int
    ceiling: float = inf
    """The most people that a story can have had just before, if it was not listed then."""

    @property
    def fills(self) -> bool:
        """Tell whether the storyline is the subject of its stream."""
        return self.storyline.authors >= THRESHOLDS.min_subject_share * self.window_authors


@dataclass(eq=False)
class FollowedStory:
    """Holds the sightings of one episode, in order of time."""

    sightings: list[Sighting] = field(default_factory=list)

    @cached_property
    def peak(self) -> int:
        """Return the most recent authors that it ever had."""
        return max(each.storyline.recent_authors for each in self.sightings)

    @cached_property
    def is_new(self) -> bool:
        """Tell whether it began within the snapshots, and was not merely listed from some time on."""
        start = self.sightings[0].time
        opening = [each for each in self.sightings if each.time <= start + THRESHOLDS.opening]
        most = max(each.storyline.authors for each in self.sightings)
        has_grown = most >= THRESHOLDS.min_growth * self.sightings[0].ceiling
        return has_grown or any(each.storyline.breaking or each.fills for each in opening)

    @cached_property
    def yesterday(self) -> float | None:
        """Return how it mostly stood against the day before. At any one moment, that may be chance."""
        known = [each.storyline.yesterday for each in self.sightings if each.storyline.yesterday is not None]
        return sorted(known)[len(known) // 2] if known else None

    def headlines(self) -> list[list[Sighting]]:
        """Group its sightings by their headline. Those with none are left out, unless it was breaking."""
        groups: dict[object, list[Sighting]] = defaultdict(list)
        for each in self.sightings:
            if post := each.storyline.headline:
                groups[identity_of(post)].append(each)
            elif each.storyline.breaking:
                groups[each.storyline.since].append(each)
        return list(groups.values())

    def last_busy(self) -> Sighting:
        """Return the last sighting before it faded, which is its last if it never did."""
        least = THRESHOLDS.max_faded_share * self.peak
        return next(each for each in reversed(self.sightings) if each.storyline.recent_authors >= least)


def identity_of(post: HeadlinePost) -> tuple[str, str]:
    """Return what tells a headline from the others. Some inputs give their posts no ids."""
    return post.id, post.text


class Stories:
    """Takes snapshots in time order, and sorts their storylines into stories by their episodes."""

    def __init__(self) -> None:
        self._episodes = Episodes(THRESHOLDS.max_break.total_seconds() / EPISODES.min_break_intervals)
        self._sightings: list[tuple[EpisodeCourse, Sighting]] = []
        self._start: datetime | None = None
        self._ceiling = inf

    def add(self, snapshot: Snapshot) -> None:
        """Take the next snapshot."""
        if not ((time := time_of(snapshot)) and snapshot.window.posts):
            return
        window, courses = snapshot.window, self._episodes.add(snapshot) if snapshot.storylines else {}
        for storyline in snapshot.storylines:
            if course := courses.get(storyline.id):
                self._sightings.append((course, Sighting(time, storyline, window.authors, self._ceiling)))
        # A short list has everything with enough authors. At the start, all grows as the window fills.
        self._start = self._start or time
        is_whole = len(snapshot.storylines) < Settings().top and time >= self._start + THRESHOLDS.opening
        self._ceiling = window.min_authors if is_whole else inf

    def all(self) -> list[FollowedStory]:
        """Return the stories so far, with the pieces of each joined."""
        stories: dict[EpisodeCourse, FollowedStory] = defaultdict(FollowedStory)
        for course, sighting in self._sightings:
            while course.absorbed_by:
                course = course.absorbed_by
            stories[course].sightings.append(sighting)
        return _joined(stories.values())


def _joined(stories: Iterable[FollowedStory]) -> list[FollowedStory]:
    """Join each story to a larger one that is the stream's subject, if either has had the other's main topic.

    A stream about one event is cut into rows that come and go, and none of them breaks or fades by itself.
    """
    kept: list[FollowedStory] = []
    subjects: list[tuple[FollowedStory, str, set[str]]] = []
    sized = [(max(story.sightings, key=lambda each: each.storyline.authors), story) for story in stories]
    for largest, story in sorted(sized, key=lambda pair: -pair[0].storyline.authors):
        main = fold(largest.storyline.topics[0])
        topics = {fold(topic) for each in story.sightings for topic in each.storyline.topics}
        whole = next((one for one, its, theirs in subjects if main in theirs or its in topics), story)
        if whole is story:
            kept.append(story)
        else:
            whole.sightings = sorted(whole.sightings + story.sightings, key=lambda each: each.time)
        if whole is not story or largest.fills:
            subjects.append((whole, main, topics))
    return kept
