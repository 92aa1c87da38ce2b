"""Builds the results that users get: the list of rings, and one ring in detail."""

from functools import cached_property
from itertools import islice

import numpy as np

from trendtop.core.analysis.gather import Gatherer
from trendtop.core.analysis.listing import VOLUME_SPANS
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.rings.evidence import Common, split_by_ring
from trendtop.core.analysis.rings.finding import FoundRings
from trendtop.core.analysis.rings.members import RingMembers
from trendtop.core.analysis.timeline import charted_span, moment, volume
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import Indices, Mask
from trendtop.core.model.batch import Flag
from trendtop.core.model.rings import RingDetail
from trendtop.core.model.snapshot import Driver, Ring
from trendtop.core.model.topics import keys_meant, topic_key
from trendtop.core.window.slots import NO_SLOT
from trendtop.core.wording import rings as words
from trendtop.core.wording.accounts import account_name


class RingListing:
    """Names what `find_rings` found, from a window that may have moved on. It is valid until that changes.

    Whatever has since been deleted, or has left the window, is still counted but no longer named.
    """

    def __init__(self, found: FoundRings, analysis: Analysis, gatherer: Gatherer) -> None:
        self._found, self._analysis, self._gatherer = found, analysis, gatherer
        self._window, self._muted_topics = analysis.window, {*keys_meant(analysis.settings.mute).tolist()}
        self._rows: dict[int, Ring] = {}

    def is_for(self, analysis: Analysis) -> bool:
        """Tell whether it was made for this analysis."""
        return analysis is self._analysis

    def rings(self, top: int) -> list[Ring]:
        """Return the `top` largest rings (all, if it is 0) that are not muted."""
        muted = self._found.membership.named(self._analysis.settings.mute).tolist()
        shown = (number for number in range(len(self._found.evidence)) if number not in muted)
        return [*map(self._row, islice(shown, top or None))]

    def detail(self, name: str, most: int | None, *, posts: bool) -> RingDetail | None:
        """Describe a ring with up to `most` of its members, or return None if there is no such ring."""
        for number in self._found.membership.named([name]).tolist():
            if not len(rows := self._posts[number]):
                break
            members, ring = RingMembers(self._gatherer.gather(rows, follows=False)), self._row(number)
            times = self._found.evidence[number].times
            return RingDetail(
                ring=ring,
                members=members.named(most),
                unnamed=members.unnamed,
                texts=members.commonest_texts(),
                volume=volume(times, ring.start.timestamp(), ring.end.timestamp(), VOLUME_SPANS),
                posts=members.posts() if posts else [],
            )
        return None

    def _row(self, number: int) -> Ring:
        if number not in self._rows:
            evidence = self._found.evidence[number]
            topics = [(name, topic) for topic in evidence.topics if (name := self._topic_name(topic))]
            amplified = [*filter(None, (self._driver(one, evidence.accounts) for one in evidence.amplified))]
            acts = evidence.acts + [
                words.amplified(one.authors, account_name(one.handle, one.id)) for one in amplified[:1]
            ]
            start, end = charted_span(evidence.times, self._analysis.end)
            self._rows[number] = Ring(
                id=self._found.ids[number],
                accounts=evidence.accounts,
                posts=len(evidence.times),
                topics=[name for name, _ in topics],
                evidence=(acts or [words.one_topic(topic.accounts, name) for name, topic in topics[:1]])
                + evidence.traits,
                start=moment(start),
                end=moment(end),
                amplified=amplified,
                trend=self._analysis.trend(evidence.times),
            )
        return self._rows[number]

    @cached_property
    def _posts(self) -> list[Indices]:
        """Return the rows of each ring's posts."""
        rings = self._analysis.topics.rings[self._window.posts["slot"]]
        return split_by_ring(rings.astype(np.int64), len(self._found.ids))

    @cached_property
    def _adult_topics(self) -> Mask:
        return self._analysis.unlisted(self._analysis.topics)

    def _example_row(self, common: Common) -> int | None:
        row = common.example - self._window.posts.first
        return row if row >= 0 and self._window.posts["slot"][row] != NO_SLOT else None

    def _topic_name(self, topic: Common) -> str:
        """Spell a topic as the topic list does, or else as in the ring's post; "" if it may not be shown."""
        if topic.key in self._muted_topics:
            return ""
        analysis, listed = self._analysis, self._analysis.row_of(topic.key)
        if listed is not None and self._adult_topics[listed]:
            return ""
        if listed is not None and analysis.topics.keys[listed] == topic.key:
            return analysis.name(listed)
        row = self._example_row(topic)
        if row is not None and self._window.posts["flags"][row] & Flag.ADULT and not analysis.settings.adult:
            return ""
        names = () if row is None else self._window.strings(row).topics
        return next((name for name in names if topic_key(name) == topic.key), "")

    def _driver(self, account: Common, size: int) -> Driver | None:
        if (row := self._example_row(account)) is None:
            return None
        originals = OriginalPosts(self._gatherer.gather(np.array([row]), follows=False))
        if not originals.shown[0]:
            return None
        post = originals.text_of(0)
        return Driver(
            id=post.author_id, handle=post.handle, authors=account.accounts, share=account.accounts / size
        )
