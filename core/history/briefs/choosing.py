"""Chooses the few headlines that together tell the most.

It is the greedy answer to a coverage problem. A word is worth more the more headlines have it, and the more
people came to those. A headline's gain is its own weight times the mean worth of its words, and each choice
makes its words worth less. So a fact that many reported is told once, and a quip that nobody repeated is not.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from trendtop.core.common.text import fold
from trendtop.core.history.briefs.stories import FollowedStory, Sighting
from trendtop.core.history.briefs.thresholds import THRESHOLDS

_MENTION = re.compile(r"@[\w.@-]+")
_INNER_WORD = re.compile(r"(?<=\w[ -])\w+")
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
# A script without spaces gives each pair of characters.
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|(\d\d+|[^\W\d_{_UNSPACED}]{{4,}})")


@dataclass(eq=False)
class Candidate:
    """Holds one headline of a story, the sightings that had it, and where in time a brief would put it."""

    story: FollowedStory
    sightings: list[Sighting]
    time: datetime

    @cached_property
    def largest(self) -> Sighting:
        """Return the sighting with the most people."""
        return max(self.sightings, key=lambda each: each.storyline.authors)

    @cached_property
    def broke(self) -> datetime | None:
        """Return when the story broke, if it was breaking under this headline."""
        return next((each.storyline.since for each in self.sightings if each.storyline.breaking), None)

    @cached_property
    def opens(self) -> bool:
        """Tell whether it is among the first headlines of a new story."""
        return (
            self.sightings[0].time <= self.story.sightings[0].time + THRESHOLDS.opening and self.story.is_new
        )

    @cached_property
    def words(self) -> frozenset[str]:
        """Return the stems of the headline's longer words or, if there is none, of the title's."""
        storyline = self.largest.storyline
        text = fold(_MENTION.sub(" ", storyline.headline.text) if storyline.headline else storyline.title)
        stems = [pair or word[: THRESHOLDS.stem_letters] for pair, word in _WORD.findall(text)]
        return frozenset(stems or [text])

    @cached_property
    def names(self) -> frozenset[str]:
        """Return the stems of the words that have a capital within a sentence."""
        post = self.largest.storyline.headline
        inner = _INNER_WORD.findall(post.text) if post else []
        return frozenset(fold(word)[: THRESHOLDS.stem_letters] for word in inner if word.istitle())

    @cached_property
    def weight(self) -> float:
        """Return how much the headline matters, whatever it says."""
        until = self.time + THRESHOLDS.response
        after = [each for each in self.story.sightings if self.time < each.time <= until]
        # A story that is always there gets people whatever its headline, so only those under this one count.
        counted = (*after, self.sightings[0]) if self.story.is_new or self.broke else self.sightings
        people = max(each.storyline.recent_authors for each in counted)
        rank = min(each.storyline.rank for each in self.sightings)
        weight = math.sqrt(people + 1) / (1 + (rank - 1) / THRESHOLDS.half_rank)
        post = self.largest.storyline.headline
        weight *= THRESHOLDS.stale_weight if post and post.time < self.time and not self.broke else 1
        weight *= THRESHOLDS.breaking_weight if self.broke else 1
        return weight * (THRESHOLDS.routine_weight if self.is_routine else 1)

    @cached_property
    def is_routine(self) -> bool:
        """Tell whether it heads a steady hashtag or a marked storyline, and not a story that has come up."""
        storyline = self.largest.storyline
        is_steady_tag = storyline.title.startswith("#") and not self.story.is_new
        # In a stream about one event, a single post may well be the news.
        return bool(storyline.marks or is_steady_tag) and not (self.broke or self.largest.fills)

    @property
    def is_daily(self) -> bool:
        """Tell whether it is routine, and a store found it about as large a day before."""
        yesterday = self.story.yesterday
        return self.is_routine and yesterday is not None and yesterday < THRESHOLDS.min_growth


def ranked(candidates: Sequence[Candidate], count: int) -> list[Candidate]:
    """Return up to `count` candidates, each the one that adds most to those before it."""
    worth: dict[str, float] = defaultdict(float)
    for candidate in candidates:
        for word in candidate.words:
            worth[word] += candidate.weight
    names = {name for candidate in candidates for name in candidate.names}
    for word, total in worth.items():
        worth[word] = math.sqrt(total) * (THRESHOLDS.name_weight if word in names else 1)
    chosen: list[Candidate] = []
    told: Counter[FollowedStory] = Counter()
    neighbours: dict[Candidate, float] = defaultdict(float)
    opened: set[object] = set()

    def gain(candidate: Candidate) -> float:
        words = math.fsum(worth[word] for word in candidate.words) / max(
            len(candidate.words), THRESHOLDS.min_words
        )
        # A story may take entry after entry only if it fills its stream.
        crowding = 1 + told[candidate.story] * (not candidate.largest.fills) + neighbours[candidate]
        is_start = candidate.opens and candidate.story not in opened
        return math.sqrt(candidate.weight) * words / crowding * (THRESHOLDS.opening_weight if is_start else 1)

    has_news = not all(each.is_routine for each in candidates)
    left = [each for each in candidates if not (has_news and each.is_daily)]
    most_routine = math.ceil(count / THRESHOLDS.entries_per_aside) if has_news else count
    while left and len(chosen) < count:
        chosen.append(best := max(left, key=gain))
        told[best.story] += 1
        opened.update([best.story] * best.opens)
        for word in best.words:
            worth[word] *= THRESHOLDS.told_weight
        left = [each for each in left if each is not best and not repeats(each, best)]
        if sum(each.is_routine for each in chosen) >= most_routine:
            left = [each for each in left if not each.is_routine]
        for each in (each for each in left if each.story is best.story):
            apart = abs(each.time - best.time)
            neighbours[each] += 0.5 ** (apart / THRESHOLDS.same_moment)
            neighbours[each] += 0.5 ** (apart / THRESHOLDS.same_day) * THRESHOLDS.same_day_weight
    return chosen


def repeats(candidate: Candidate, chosen: Candidate) -> bool:
    """Tell whether a headline says little that a chosen one does not."""
    return len(candidate.words & chosen.words) > THRESHOLDS.max_repetition * len(candidate.words)
