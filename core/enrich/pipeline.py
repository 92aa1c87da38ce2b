"""The one route from bytes or events to a `Batch`, which files, pipes, live streams and programs all take."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise
from math import inf

import numpy as np

from trendtop.core.common.arrays import bounds_of
from trendtop.core.enrich.enricher import Enricher
from trendtop.core.enrich.references import Resolver
from trendtop.core.enrich.separation import Separated, separate
from trendtop.core.enrich.sifting import Sifted, sift
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.formats.layout import Decoded
from trendtop.core.model.batch import Batch
from trendtop.core.model.events import Event, Post
from trendtop.core.model.settings import Settings


class Pipeline:
    """Resolves references to earlier events, tags bursting words, and enriches the posts.

    A pipeline remembers what it has seen, so one stream goes through one pipeline, in order. Formats whose
    events never refer to earlier ones may instead be shared among pipelines with `remember` off. Given the
    `resolver` of another, a pipeline carries on where that one ended.

    A batch whose posts all lie outside `time_range` keeps only a few at each end, by which its reader keeps
    time; the rest are counted as `other` without being enriched.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        remember: bool = True,
        time_range: tuple[float, float] = (-inf, inf),
        resolver: Resolver | None = None,
    ) -> None:
        self.settings = settings
        """The settings given, without the attributes that the stream has withheld so far."""
        self._time_range = time_range
        self._resolver = (resolver or Resolver()) if remember else None
        self._enricher = Enricher(settings)

    def from_lines(self, lines: bytes) -> Batch:
        """Make a batch from whole lines of JSON, in any of the known formats."""
        return self.from_decoded(decode_lines(lines))

    def from_events(self, events: Sequence[Event]) -> Batch:
        """Make a batch from a program's own events, which are left as they are."""
        return self.from_decoded(Decoded([_detached(event) for event in events]))

    def from_decoded(self, decoded: Decoded) -> Batch:
        """Make a batch from a decoder's output. Its posts are completed in place."""
        return self.enriched(self.resolved(sift(decoded.events, decoded.other, decoded.bad)))

    def resolved(self, sifted: Sifted) -> Separated:
        """Take the one step that depends on earlier events. Those before and after it can run anywhere."""
        if not self._resolver:
            return separate(_trimmed(sifted, *self._time_range))
        sifted = self._resolver.resolved(sifted)
        if withheld := [name for name in self._resolver.withheld if name not in self.settings.without]:
            self.settings = self.settings.changed(without=(*self.settings.without, *withheld))
            self._enricher = Enricher(self.settings)
        return replace(separate(_trimmed(sifted, *self._time_range)), withheld=self._resolver.withheld)

    def enriched(self, events: Separated) -> Batch:
        """Make a batch from what a pipeline with these `settings` has resolved."""
        return self._enricher.enriched(events)

    def each_enriched(self, parts: Sequence[Separated]) -> list[Batch]:
        """Return the same as `enriched` for each of one or more parts, sooner if they are small."""
        if any(part.profiles for part in parts):
            return [*map(self.enriched, parts)]
        whole = self.enriched(
            replace(
                parts[0],
                posts=[post for part in parts for post in part.posts],
                controls=parts[0].controls[:0],
            )
        )
        bounds = pairwise(bounds_of([len(part.posts) for part in parts]))
        return [
            replace(
                whole.take(np.arange(*ends)),
                controls=part.controls,
                gaps=part.gaps,
                other=part.other,
                bad=part.bad,
            )
            for part, ends in zip(parts, bounds, strict=True)
        ]


def _detached(event: Event) -> Event:
    """Copy the parts of a post that the resolver would change."""
    if type(event) is Post and event.network:
        event = copy(event)
        event.repost_of, event.quote_of = copy(event.repost_of), copy(event.quote_of)
    return event


def _trimmed(sifted: Sifted, start: float, end: float) -> Sifted:
    if (start, end) == (-inf, inf):
        return sifted
    events = sifted.events
    posts = [(at, event.time) for at, event in enumerate(events) if type(event) is Post]
    if len(posts) <= 4 or not (
        all(time < start for _, time in posts) or all(time >= end for _, time in posts)
    ):
        return sifted
    cut, resumed = posts[1][0] + 1, posts[-2][0]
    ties = sifted.ties[(sifted.ties["post"] < cut) | (sifted.ties["post"] > resumed)]
    ties["post"][ties["post"] > resumed] -= resumed - cut
    dropped = resumed - cut + len(sifted.ties) - len(ties)
    return Sifted(events[:cut] + events[resumed:], ties, sifted.other + dropped, sifted.bad)
