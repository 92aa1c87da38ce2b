"""Builds the results that users get: the list of storylines, and one storyline in detail."""

from copy import copy
from typing import Self

import numpy as np
from msgspec.structs import replace

from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.listing import VOLUME_SPANS, Listing, unranked_topic
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.storylines.audiences import Audiences
from trendtop.core.analysis.storylines.carried import may_be_named
from trendtop.core.analysis.storylines.finding import FoundStoryline, FoundStorylines
from trendtop.core.analysis.storylines.headlines import Contest, HeadlineChooser
from trendtop.core.analysis.storylines.identity import new_id
from trendtop.core.analysis.storylines.memory import StorylineMemory
from trendtop.core.analysis.storylines.phrases import phrases_in
from trendtop.core.analysis.storylines.ranking import RankedStoryline, ranked
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.titles import title_of
from trendtop.core.analysis.storylines.vectors import Centre
from trendtop.core.analysis.timeline import charted_span, moment, volume
from trendtop.core.common.arrays import Indices
from trendtop.core.common.text import fold
from trendtop.core.model.attributes import SENTIMENT
from trendtop.core.model.population import Population
from trendtop.core.model.snapshot import (
    STORYLINE_PREFIX,
    Detail,
    HeadlinePost,
    Phrase,
    Storyline,
    Topic,
    storyline_key,
)
from trendtop.core.model.topics import keys_meant, topic_key
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.sliding import value_column

MAX_STAGES = 6
"""How many successive headlines a storyline's detail can have."""
MIN_STAGE_AUTHORS = 15
MAX_PHRASE_TEXTS = 100


class StorylineListing:
    """Turns a window's storylines into `Storyline` and `Detail` structs, and caches them until it changes."""

    def __init__(
        self,
        listing: Listing,
        attributes: AuthorAttributes,
        baseline: Population | None,
        memory: StorylineMemory,
    ) -> None:
        self._attributes, self._baseline, self._memory = attributes, baseline, memory
        self._found = FoundStorylines(listing.analysis, memory)
        self._twins: dict[int, tuple[StorylineListing, int]] = {}
        """For each storyline that a console's mutes leave as it is, where the shared listing has it."""
        self._list(listing, self._found.storylines, memory.finders)

    def relisted(self, listing: Listing) -> Self:
        """Return these storylines for a listing of `Analysis.relisted`, leaving the memory as it is."""
        other, ours, theirs = copy(self), self._analysis.settings, listing.analysis.settings
        other.listing, other._analysis = listing, listing.analysis
        if any(getattr(ours, name) != getattr(theirs, name) for name in ("mute", "mute_accounts", "group")):
            stories = [story._replace(identity=copy(story.identity)) for story in self._found.storylines]
            other._list(listing, stories, {})
            other._twins = {
                index: (self, at)
                for index, story in enumerate(other._stories if listing.shared else ())
                if (at := self._index_of.get(story.identity.id)) is not None
                and self._stories[at].members == story.members
            }
        return other

    def any_risen(self, min_rise: float) -> bool:
        """Tell whether a storyline is breaking or has this rise. It is far quicker than listing them."""
        return any(
            story.breaking or round(story.measured.surge.rise[story.row], 3) >= min_rise
            for story in self._stories
        )

    def _list(
        self, listing: Listing, stories: list[FoundStoryline], finders: dict[int, CommunityFinder]
    ) -> None:
        self.listing, self._analysis = listing, listing.analysis
        muted = {self._id_of(key) for key in self._analysis.settings.mute if key.startswith(STORYLINE_PREFIX)}
        stories = [story for story in stories if story.identity.id not in muted]
        self._stories = ranked(self._found, stories, self._analysis)
        self._audiences = Audiences(self._analysis, self._stories, self._attributes, self._baseline, finders)
        self._chooser = HeadlineChooser(listing, self._memory.wordings)
        self._index_of = {story.identity.id: index for index, story in enumerate(self._stories)}
        self._centres: dict[int, Centre] = {}
        self._rows: dict[int, Storyline] = {}
        self._topics: dict[int, Topic] = {}
        self._details: dict[int, Detail] = {}

    def storylines(self, top: int, search: str, *, authorities: bool) -> list[Storyline]:
        """Return the first `top` storylines (all, if it is 0), then any others that are pinned or tracked.

        With `search`, only storylines with a topic whose name or alias holds that text are considered.
        """
        indices, text = list(range(len(self._stories))), fold(search)
        if search:
            indices = [
                at for at in indices if any(text in fold(name) for name in self._names(self._stories[at]))
            ]
        kept = self._kept()
        indices = [index for nth, index in enumerate(indices) if not top or nth < top or index in kept]
        self._build(indices)
        storylines = [
            self._with_authorities(index) if authorities else self._rows[index] for index in indices
        ]
        for rank, name in (
            enumerate(self.listing.silent_phrases(), len(self._stories) + 1) if not search else ()
        ):
            own_id, now = new_id(topic_key(name)), moment(self._analysis.end)
            storylines.append(
                Storyline(
                    rank=rank,
                    id=own_id,
                    title=name,
                    topics=[name],
                    authors=0,
                    posts=0,
                    since=now,
                    tracked=True,
                )
            )
        return storylines

    def detail(self, key: str, *, running: bool = False) -> Detail | None:
        """Return the detail of the storyline with this `storyline_key`, or None if it is not listed.

        In a `running` console, its authorities may be those of a recent refresh.
        """
        index = self._find(key)
        if index is not None and index not in self._details:
            self._details[index] = self._detail(index, running=running)
        return None if index is None else self._details[index]

    def rows_of(self, key: str) -> Indices:
        """Return the window's rows, ascending, of the posts of the storyline with this `storyline_key`."""
        if (index := self._find(key)) is None:
            return np.zeros(0, np.int64)
        return self._stories[index].measured.topics.rows(self._stories[index].row)

    def title_of(self, row: int) -> tuple[str, str] | None:
        """Return the key and the title of the storyline that holds a row of the topic list, if any."""
        story = next((story for story in self._stories if row in story.members), None)
        return story and (storyline_key(story.identity.id), self._title(story))

    def _find(self, key: str) -> int | None:
        return self._index_of.get(self._id_of(key))

    def _id_of(self, key: str) -> str:
        return self._memory.identities.successor(key.removeprefix(STORYLINE_PREFIX))

    def _kept(self) -> set[int | None]:
        """Return the indices of the storylines that are listed whatever their rank."""
        pins = self._analysis.settings.pin
        topics = {*np.flatnonzero(np.isin(self._found.topics.keys, keys_meant(pins))).tolist()}
        topics.update(np.flatnonzero(self._analysis.tracked).tolist())
        kept = {self._find(pin) for pin in pins if pin.startswith(STORYLINE_PREFIX)}
        return kept | {at for at, story in enumerate(self._stories) if not topics.isdisjoint(story.members)}

    def _is_listed(self, topic: int) -> bool:
        return topic < len(self._analysis.topics)

    def _name(self, topic: int) -> str:
        return self._analysis.name(topic) if self._is_listed(topic) else self._found.topics.name(topic)

    def _names(self, story: RankedStoryline) -> list[str]:
        names = []
        for topic in story.members:
            names += [self._name(topic), *(self._analysis.aliases(topic) if self._is_listed(topic) else ())]
        return names

    def _build(self, indices: list[int]) -> None:
        """Make the rows of these storylines, without their authorities."""
        for index in sorted((self._twins.keys() & indices) - self._rows.keys()):
            shared, at = self._twins[index]
            shared._build([at])
            names = self._names(self._stories[index])
            self._rows[index] = replace(shared._rows[at], rank=index + 1, topics=names)
            self._topics[index] = replace(shared._as_topic(at), rank=index + 1)
        if not (missing := [index for index in indices if index not in self._rows]):
            return
        stories = [self._stories[index] for index in missing]
        contests = [
            Contest(
                self._latest_rows(story),
                self._centre(index),
                story.identity.headline,
                story.identity.broke if story.breaking else None,
            )
            for index, story in zip(missing, stories, strict=True)
        ]
        rivals = [*map(self._centre, range(len(self._stories))[: THRESHOLDS.rival_storylines])]
        for index, story, winner in zip(
            missing, stories, self._chooser.choose(contests, rivals), strict=True
        ):
            # A label's posts have nothing in common, so none can stand for them.
            headless = story.unfit or self._found.vectors.labels[story.own].all()
            story.identity.headline, headline = winner if winner and not headless else (0, None)
            self._rows[index] = self._row(index, headline)

    def _centre(self, index: int) -> Centre:
        if index not in self._centres:
            self._centres[index] = self._found.vectors.centre(self._stories[index].own)
        return self._centres[index]

    def _row(self, index: int, headline: HeadlinePost | None) -> Storyline:
        story, (findings, number) = self._stories[index], self._audiences.of(index)
        analysis, measured, row = self._analysis, story.measured, story.row
        times = analysis.window.posts["time"][measured.topics.rows(row)]
        return Storyline(
            rank=index + 1,
            id=story.identity.id,
            title=self._title(story),
            topics=self._names(story),
            authors=int(measured.topics.authors[row]),
            posts=len(times),
            rise=round(float(measured.surge.rise[row]), 3),
            breaking=story.breaking,
            since=moment(story.identity.broke or times.min()),
            marks=measured.breadth.marks(row),
            headline=headline,
            communities=findings.communities(number),
            trend=analysis.trend(times),
            makeup=findings.makeup(number),
            tracked=bool(self._tracked(story)),
            ring_share=round(float(measured.topics.ring_share[row]), 4),
            recent_authors=int(measured.surge.people[row]),
        )

    def _tracked(self, story: RankedStoryline) -> list[int]:
        return [topic for topic in story.members if self._is_listed(topic) and self._analysis.tracked[topic]]

    def _title(self, story: RankedStoryline) -> str:
        named = [topic for topic in story.own if not self._found.vectors.labels[topic]] or story.own
        titled = list(dict.fromkeys(self._tracked(story) + named))
        return title_of([*map(self._name, titled)], self._found.topics.authors[titled].tolist())

    def _latest_rows(self, story: RankedStoryline) -> Indices:
        topics = story.measured.topics
        return topics.latest_rows[topics.bounds[story.row] : topics.bounds[story.row + 1]]

    def _as_topic(self, index: int) -> Topic:
        """Describe a storyline in the form of a topic, which is where its authorities are kept."""
        if index not in self._topics:
            row, story = self._rows[index], self._stories[index]
            findings, number = self._audiences.of(index)
            shared = ("rank", "communities", "marks", "rise", "trend", "makeup", "tracked", "ring_share")
            self._topics[index] = replace(
                unranked_topic(row.title, row.posts, row.authors),
                key=storyline_key(row.id),
                score=float(f"{findings.scores[number]:.6g}"),
                breadth=round(float(story.measured.breadth.factor[story.row]), 4),
                **{name: getattr(row, name) for name in shared},
            )
        return self._topics[index]

    def _with_authorities(self, index: int) -> Storyline:
        story, topic = self._stories[index], self._as_topic(index)
        # A lone topic's authorities may be known already.
        source = self.listing.topic(story.row) if story.measured.topics is self._analysis.topics else topic
        if not (topic.authorities or topic.authority_note):
            self.listing.add_authorities(source, story.measured.topics, story.row)
            topic.authorities, topic.authority_note = source.authorities, source.authority_note
            self._memory.authorities.keep(topic, story.measured.topics.rows(story.row), self._analysis)
        return replace(self._rows[index], authorities=topic.authorities, authority_note=topic.authority_note)

    def _detail(self, index: int, *, running: bool) -> Detail:
        self._build([index])
        shared, at = self._twins.get(index, (self, index))
        story, (findings, number) = self._stories[index], shared._audiences.of(at)
        among, row, topic = story.measured.topics, story.row, self._as_topic(index)
        rows, own = among.rows(row), [member for member in story.members if self._is_listed(member)]
        if earlier := running and self._memory.authorities.recall(topic.key, rows, self._analysis):
            topic = replace(topic, authorities=earlier.authorities, authority_note=earlier.authority_note)
        detail = self.listing.describe(topic, among, row, findings.climb(number), own)
        if not earlier:
            self._memory.authorities.keep(topic, rows, self._analysis)
        elif not may_be_named(detail, self._analysis):
            return self._detail(index, running=False)
        return replace(
            detail,
            storyline=replace(
                self._rows[index], authorities=topic.authorities, authority_note=topic.authority_note
            ),
            members=[*map(self._member, story.members)],
            phrases=[] if story.unfit else self._phrases(rows, self._rows[index].topics),
            sentiment=self._sentiment(rows),
            headlines=[] if story.unfit else self._successive_headlines(story),
        )

    def _member(self, topic: int) -> Topic:
        if self._is_listed(topic):
            return replace(self.listing.topic(topic), authorities=[], authority_note="")
        analysis, topics = self._analysis, self._found.topics
        member = unranked_topic(self._name(topic), int(topics.all_posts[topic]), int(topics.authors[topic]))
        times = analysis.window.posts["time"][topics.rows(topic)]
        return replace(member, trend=analysis.trend(times))

    def _phrases(self, rows: Indices, names: list[str]) -> list[Phrase]:
        rows = rows[~self._chooser.is_rings(rows)]
        first = np.unique(self._analysis.window.posts["text"][rows], return_index=True)[1]
        rows = np.sort(rows[first[:MAX_PHRASE_TEXTS]])
        originals = OriginalPosts(self.listing.gatherer.gather(rows, follows=False))
        texts = [originals.text_of(original).text for original in np.flatnonzero(originals.shown).tolist()]
        return phrases_in(texts, names, self._found.vectors.background.shares)

    def _sentiment(self, rows: Indices) -> dict[str, list[int]]:
        hierarchy, posts = self._analysis.authors.hierarchies.get(SENTIMENT), self._analysis.window.posts
        if hierarchy is None:
            return {}
        times, nodes = posts["time"][rows], posts[value_column(SENTIMENT)][rows]
        start, end = charted_span(times, self._analysis.end)
        named = sorted((hierarchy.paths[node][-1], node) for node in np.unique(nodes[nodes != 0]).tolist())
        return {name: volume(times[nodes == node], start, end, VOLUME_SPANS) for name, node in named}

    def _successive_headlines(self, story: RankedStoryline) -> list[HeadlinePost]:
        """Cut a story's authors into equal stages as they came, and choose among each stage's new texts."""
        topics, posts = story.measured.topics, self._analysis.window.posts
        rows = np.sort(topics.first_rows[topics.bounds[story.row] : topics.bounds[story.row + 1]])
        _, first, text_of = np.unique(posts["text"][rows], return_index=True, return_inverse=True)
        stages = first[text_of] * min(max(len(rows) // MIN_STAGE_AUTHORS, 1), MAX_STAGES) // len(rows)
        centre = self._found.vectors.centre(story.own)
        contests = [Contest(rows[stages == stage], centre) for stage in np.unique(stages).tolist()]
        winners = [winner[1] for winner in self._chooser.choose(contests) if winner]
        return sorted(winners, key=lambda headline: headline.time)
