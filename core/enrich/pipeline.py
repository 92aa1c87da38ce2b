"""The one route from bytes or events to a `Batch`, which files, pipes, live streams and programs all take."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

import numpy as np

from trendtop.core.common.arrays import bounds_of
from trendtop.core.enrich.enricher import Enricher
from trendtop.core.enrich.references.completion import completed
from trendtop.core.enrich.references.pending import PendingBatch, pending_batch
from trendtop.core.enrich.references.resolver import Resolution, Resolver
from trendtop.core.enrich.separation import Separated, separate
from trendtop.core.enrich.sifting import Sifted, sift
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.unresolved import LocalId
from trendtop.core.model.batch import Batch
from trendtop.core.model.events import Event, Post
from trendtop.core.model.settings import Settings


class Pipeline:
    """Enriches posts, completes them with what earlier events told, and adds the bursting words.

    A pipeline remembers what it has seen, so one stream goes through one pipeline, in order; but any other
    with the same settings may take the first step, `pending`, for it. Given the `resolver` of another, a
    pipeline carries on where that one ended.

    Formats whose events never refer to earlier ones may be shared among pipelines with `remember` off.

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
        self.resolver = (resolver or Resolver()) if remember else None
        self._settings, self._time_range = settings, time_range
        self._enrichers: dict[frozenset[str], Enricher] = {frozenset(): Enricher(settings)}

    @property
    def withheld(self) -> tuple[str, ...]:
        """The attributes that the stream has said, so far, are not to be inferred."""
        return self.resolver.withheld if self.resolver else ()

    def from_lines(self, lines: bytes) -> Batch:
        """Make a batch from whole lines of JSON, in any of the known formats."""
        return self.from_decoded(decode_lines(lines))

    def from_events(self, events: Sequence[Event]) -> Batch:
        """Make a batch from a program's own events, which are left as they are."""
        return self.from_decoded(Decoded([*events]))

    def from_decoded(self, decoded: Decoded) -> Batch:
        """Make a batch from a decoder's output."""
        if self.resolver:
            return self.resolved(self.pending(decoded, self.withheld))
        return self._alone(self._separated(decoded))

    def from_each(self, parts: Sequence[Decoded]) -> list[Batch]:
        """Make a batch of each of one or more parts, as with `remember` off; sooner if they are small."""
        each = [*map(self._separated, parts)]
        if any(part.profiles for part in each):
            return [*map(self._alone, each)]
        whole = self._alone(Separated([post for part in each for post in part.posts]))
        bounds = pairwise(bounds_of([len(part.posts) for part in each]))
        return [
            replace(
                whole.take(np.arange(*ends)),
                controls=part.controls,
                gaps=part.gaps,
                other=part.other,
                bad=part.bad,
            )
            for part, ends in zip(each, bounds, strict=True)
        ]

    def pending(self, decoded: Decoded, withheld: tuple[str, ...]) -> PendingBatch:
        """Enrich events, anywhere and at any time, given the resolving pipeline's `withheld`."""
        # Posts before the time range are needed, for the reposts and the bursts within it.
        sifted = _trimmed(sift(decoded.events, decoded.other, decoded.bad), -inf, self._time_range[1])
        events = separate(sifted, resolving=True)
        events.withheld = tuple(dict.fromkeys(withheld + events.withheld))
        return pending_batch(events, self._enricher(events.withheld))

    def resolved(self, pending: PendingBatch) -> Batch:
        """Finish the stream's next batch. Only this step depends on those that came before."""
        assert self.resolver
        found = self.resolver.resolve(pending)
        return completed(pending, found, self._enricher(self.withheld), self.resolver.bursts)

    def _separated(self, decoded: Decoded) -> Separated:
        sifted = sift(decoded.events, decoded.other, decoded.bad)
        return separate(_trimmed(sifted, *self._time_range), resolving=False)

    def _alone(self, events: Separated) -> Batch:
        pending = pending_batch(events, enricher := self._enricher(()))
        return completed(pending, Resolution(pending.profiles), enricher, None)

    def _enricher(self, withheld: tuple[str, ...]) -> Enricher:
        if (off := frozenset(withheld).difference(self._settings.without)) not in self._enrichers:
            self._enrichers[off] = Enricher(self._settings.changed(without=(*self._settings.without, *off)))
        return self._enrichers[off]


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
    dropped = sum(type(event) is not LocalId for event in events[cut:resumed]) + len(sifted.ties) - len(ties)
    return Sifted(events[:cut] + events[resumed:], ties, sifted.other + dropped, sifted.bad)
