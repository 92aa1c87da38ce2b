"""Turns the stories of a series of snapshots into the entries of a brief."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from msgspec.structs import replace

from trendtop.core.history.briefs.choosing import Candidate, ranked, repeats
from trendtop.core.history.briefs.stories import FollowedStory, Sighting, Stories
from trendtop.core.history.briefs.thresholds import THRESHOLDS
from trendtop.core.model.brief import DEFAULT_ENTRIES, Brief, BriefEntry, BriefEvent
from trendtop.core.model.events import Gap
from trendtop.core.model.gaps import joined_gaps
from trendtop.core.model.snapshot import HeadlinePost, Snapshot
from trendtop.core.wording.gaps import gaps_in_brief, gaps_in_words
from trendtop.core.wording.storylines import community_in_words

_BEGINNING = datetime.min.replace(tzinfo=UTC)


class BriefWriter:
    """Takes snapshots in time order, and tells what happened in them from the time `since` on.

    Give it earlier snapshots too, so that it knows which stories were already running.
    """

    def __init__(self, since: datetime | None = None) -> None:
        self._since = since or _BEGINNING
        self._stories, self._gaps = Stories(), list[Gap]()
        self._start: datetime | None = None
        self._end: datetime | None = None

    def add(self, snapshot: Snapshot) -> None:
        """Take the next snapshot."""
        self._stories.add(snapshot)
        self.add_gaps(snapshot.window.gaps)
        start, end = snapshot.window.start, snapshot.window.end
        if start and end and end >= self._since:
            self._start, self._end = self._start or max(start, self._since), end

    def add_gaps(self, gaps: Iterable[Gap]) -> None:
        """Take spans from which posts are missing, which no snapshot need tell of."""
        if new := [gap for gap in gaps if gap.end > self._since]:
            self._gaps = joined_gaps([*self._gaps, *new])

    def finish(
        self, most: int = DEFAULT_ENTRIES, may_show: Callable[[HeadlinePost], bool] = lambda _: True
    ) -> Brief:
        """Return a brief of at most `most` entries, which quotes only the posts that pass a test."""
        start, end = self._start, self._end
        stories = [story for story in self._stories.all() if story.sightings[-1].time > self._since]
        for story in stories:
            story.sightings = [_showing(each, may_show) for each in story.sightings]
        candidates = [each for story in stories for each in _candidates(story, start)] if start else []
        asides = most // THRESHOLDS.entries_per_aside
        gaps = self._gap_entries(max(asides, 1))
        chosen = ranked(candidates, most - len(gaps))
        # An entry for a fading takes the place of the least of the others.
        faded = (
            _faded(stories, chosen[: most - len(gaps) - asides], start, end)[:asides] if start and end else []
        )
        chosen = chosen[: most - len(gaps) - len(faded)]
        entries = [
            *_news(chosen, self._since, faded),
            *(_fading(story, candidates, chosen) for story in faded),
            *gaps,
        ]
        entries.sort(key=lambda entry: entry.time)
        return Brief(start=start, end=end, entries=entries, storylines=len(stories))

    def _gap_entries(self, most: int) -> list[BriefEntry]:
        """Tell of the longest gaps. The last of them also counts the others."""
        by_length = sorted(self._gaps, key=lambda gap: gap.start - gap.end)
        entries = [
            BriefEntry(time=max(gap.start, self._since), event="gap", text=gaps_in_words([gap]), gap=gap)
            for gap in sorted(by_length[:most], key=lambda gap: gap.start)
        ]
        if others := by_length[most:]:
            entries[-1].text += f" At other times: {gaps_in_brief(others)}."
        return entries


def _showing(sighting: Sighting, may_show: Callable[[HeadlinePost], bool]) -> Sighting:
    post = sighting.storyline.headline
    is_fit = post is None or may_show(post)
    return sighting if is_fit else sighting._replace(storyline=replace(sighting.storyline, headline=None))


def _candidates(story: FollowedStory, start: datetime) -> list[Candidate]:
    """Return a story's headlines from `start` on, each at the time when it was written, if that was since."""
    found = []
    for sightings in story.headlines():
        post, first = sightings[0].storyline.headline, sightings[0]
        written = post.time if post else first.storyline.since
        if first.time > start:
            found.append(Candidate(story, sightings, written if written >= start else first.time))
    quoted = {each.broke for each in found if each.largest.storyline.headline}
    return [each for each in found if each.largest.storyline.headline or each.broke not in quoted]


def _news(chosen: list[Candidate], since: datetime, faded: list[FollowedStory]) -> list[BriefEntry]:
    """Call a headline the break if it is the first that is told of a new story, or of a sudden rise."""
    entries, told = [], set[tuple[FollowedStory, datetime | None]]()
    in_order = sorted(chosen, key=lambda each: each.time)
    last = {each.story: each for each in in_order if each.story not in faded}
    for candidate in in_order:
        story, broke = candidate.story, candidate.broke
        begins = (story, None) not in told and story.is_new and story.sightings[0].time > since
        surges = broke is not None and broke >= since and (story, broke) not in told
        told |= {(story, None), (story, broke)}
        # The post that tells a break best may have been written some minutes after it.
        time = min(candidate.time, broke) if begins and broke and broke >= since else candidate.time
        entries.append(_entry("broke" if begins or surges else "developed", time, candidate.largest))
        later = max(each.storyline.authors for each in story.sightings if each.time >= candidate.largest.time)
        if last.get(story) is candidate and later >= THRESHOLDS.min_later_growth * entries[-1].authors:
            entries[-1].later_authors = later
    return entries


def _faded(
    stories: list[FollowedStory], chosen: list[Candidate], start: datetime, end: datetime
) -> list[FollowedStory]:
    """Return the stories that broke and have since died down, largest first.

    They are those that the brief tells of, and those that were already running at its start.
    """
    told = {candidate.story for candidate in chosen}
    known = [story for story in stories if story in told or story.sightings[0].time <= start]
    broke = [story for story in known if story.is_new or any(s.storyline.breaking for s in story.sightings)]
    least = THRESHOLDS.min_fading_size * max((story.peak for story in broke), default=0)
    over = [story for story in broke if start < story.last_busy().time < end - THRESHOLDS.response]
    return sorted((story for story in over if story.peak >= least), key=lambda story: -story.peak)


def _fading(story: FollowedStory, candidates: list[Candidate], chosen: list[Candidate]) -> BriefEntry:
    """Tell of a story's end, with its size at its peak, and if it can, a headline not yet quoted."""
    told = [each for each in chosen if each.story is story]
    time = max([story.last_busy().time, *(each.time for each in told)])
    own = [each for each in candidates if each.story is story and each.time <= time]
    last_told = max((each.time for each in told), default=_BEGINNING)
    fresh = [each for each in own if each.time > last_told and not any(repeats(each, one) for one in told)]
    last = max(fresh or own, key=lambda each: each.time, default=None)
    entry = _entry("faded", time, last.largest if last else story.last_busy())
    return replace(entry, authors=max(each.storyline.authors for each in story.sightings), marks=[])


def _entry(event: BriefEvent, time: datetime, sighting: Sighting) -> BriefEntry:
    storyline, post = sighting.storyline, sighting.storyline.headline
    quoted = {name: getattr(post, name) for name in ("text", "handle", "link", "id", "author_id") if post}
    return BriefEntry(
        time=time,
        storyline=storyline.title,
        event=event,
        authors=storyline.authors,
        community=community_in_words(storyline.communities[0]) if storyline.communities else "",
        marks=storyline.marks,
        listed=sighting.time,
        **quoted,
    )
