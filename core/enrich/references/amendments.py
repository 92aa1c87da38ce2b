"""Changes the strings, topics and attributes of some of a batch's posts, and leaves the others untouched."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from trendtop.core.common.arrays import Indices, join_sorted, joined
from trendtop.core.enrich.attributes.leanings import Evidence
from trendtop.core.enrich.enricher import ValueNumbers
from trendtop.core.enrich.references.memories import pack
from trendtop.core.enrich.topics.extraction import ExtractedTopic, distinct_topics, topic_records
from trendtop.core.model.batch import EVIDENCE, Batch, Strings
from trendtop.core.model.events import ValuePath


class _PackedStrings(Strings):
    """Leaves Bluesky's ids as short as they are packed."""

    def __post_init__(self) -> None:
        pass


_unpack = msgspec.msgpack.Decoder(_PackedStrings).decode


class Amendments:
    """Changes `batch` in place. Strings and topics change there only at `finish`."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.topics: defaultdict[int, list[ExtractedTopic]] = defaultdict(list)
        """The topics to add, by row."""
        self._strings: dict[int, Strings] = {}
        self._numbers = ValueNumbers(batch.vocabulary)

    def strings(self, row: int) -> Strings:
        """Return a post's text fields, to be changed."""
        return self._strings.get(row) or self._strings.setdefault(row, _unpack(self.batch.strings[row]))

    def set_values(self, name: str, rows: Indices, paths: Sequence[ValuePath], *, overrule: bool) -> None:
        """Give some posts their values of an attribute. One that a post has stays, unless `overrule`."""
        if any(paths):
            column = self.batch.values.setdefault(name, np.zeros(len(self.batch), np.int32))
            old, new = column[rows], self._numbers.column(name, paths)
            column[rows] = np.where(new, new, old) if overrule else np.where(old, old, new)

    def add_evidence(self, evidence: Sequence[Evidence]) -> None:
        """Add leanings. A post counts once for each value, with its greatest weight."""
        if evidence:
            added = [(row, self._numbers.of(name, path), weight) for row, name, path, weight in evidence]
            best = {each[:2]: each for each in sorted([*self.batch.evidence.tolist(), *added])}
            self.batch = replace(self.batch, evidence=np.array([*best.values()], EVIDENCE))

    def finish(self) -> Batch:
        """Return the batch with every change."""
        batch, topics = self.batch, self.batch.topics
        if rows := sorted(row for row, added in self.topics.items() if added):
            old = join_sorted(np.ascontiguousarray(topics["post"]), np.array(rows))[0]
            records = iter(topics.take(old).tolist())
            for row in rows:
                strings, merged = self.strings(row), self.topics[row]
                if strings.topics:
                    named = zip(strings.topics, records, strict=False)
                    merged[:0] = [
                        ExtractedTopic(key, spelling, kind, name) for name, (_, key, spelling, kind) in named
                    ]
                if len(merged) > 1:
                    merged[:] = distinct_topics(merged)
                strings.topics = [topic.name for topic in merged]
            kept = np.ones(len(topics), np.bool_)
            kept[old] = False
            topics = joined([topics.compress(kept), topic_records(self.topics.items())])
            topics = topics.take(np.argsort(topics["post"], kind="stable"))
        for row, strings in self._strings.items():
            batch.strings[row] = pack(strings)
        return replace(batch, topics=topics)
