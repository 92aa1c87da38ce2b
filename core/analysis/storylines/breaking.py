"""Tests whether a story's share of the stream's people has suddenly risen.

Time is cut into equal spans back from the present, and a person counts once in each span, so that steady
regulars do not look like a rise. The recent spans are compared with the earlier ones by a G-test. It compares
shares, not rates, so an outage or the evening peak lifts nothing, and it asks for more the less history
there is.
"""

from dataclasses import dataclass

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.storylines.past import Earlier
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.voices import Witnesses
from trendtop.core.analysis.usual import Usual
from trendtop.core.common.arrays import Floats, Indices, Mask, distinct, ranges, run_starts
from trendtop.core.model.batch import Flag
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT

Counts = Indices | Floats
_SPAN_BITS = 24
_MAX_SPAN = (1 << _SPAN_BITS) - 1


@dataclass(frozen=True)
class Surge:
    """Holds the result of the test for some topics. Every array has shape (topics,)."""

    breaking: Mask
    surprise: Floats
    """The log-likelihood ratio of the rise; 0 for a topic that is not breaking."""
    rise: Floats
    """Its share of the recent people, over its usual share."""
    people: Indices
    """Its recent authors."""
    spans: Indices
    """How many spans count as recent: the number that makes its rise most surprising."""


def span_seconds(window_seconds: float) -> float:
    """Return the length of a span in a window of this length."""
    return min(
        max(window_seconds / THRESHOLDS.min_spans, THRESHOLDS.min_span_seconds), THRESHOLDS.span_seconds
    )


class StreamActivity:
    """Counts the people in each span of a window from `start` to `end`, and tests topics against them."""

    def __init__(self, window: Window, start: float, end: float, usual: Usual) -> None:
        self._usual = usual
        self._window, self._span_seconds = window, span_seconds(end - start)
        ages = (end - window.posts["time"]) / self._span_seconds
        self._span_of: Indices = ages.clip(0, _MAX_SPAN).astype(np.int64)
        """The span of each row, where 0 is the latest."""
        self._columns = max(THRESHOLDS.recent_spans) + THRESHOLDS.previous_spans + 1
        """Counts are kept for each of the latest spans, and in one last column for all the earlier ones."""
        # A repost of an unseen post can have no topic, and such reposts grow fewer as a run goes on.
        slots = window.posts["slot"] * (window.posts["flags"] & Flag.UNRESOLVED.value == 0)
        self._people = self._count_people(slots)
        self._min_people = max(THRESHOLDS.min_people, THRESHOLDS.min_stream_share * self._people[0])

    def emerging(self, floor: int, known: Candidates) -> Candidates:
        """Find the topics that are new and have under `floor` authors, other than the `known` ones."""
        window, slots = self._window, self._window.occurrences["slot"]
        recent = self._span_of < 2
        first = np.searchsorted(window.occurrences["post"], window.posts.first + recent.argmax())
        lately = slots[first:][recent[window.rows_of(np.arange(first, len(slots)))]]
        posts = np.bincount(lately, minlength=len(window.topics.keys))
        new = (posts >= max(THRESHOLDS.min_people, self._min_people / 2)) & (2 * posts > window.topics.counts)
        new[window.topics.find(known.keys)] = new[NO_SLOT] = False
        found = known.others(np.flatnonzero(new))
        texts, _ = found.voices(window.posts["text"][found.latest_rows])
        small = (found.authors >= THRESHOLDS.min_people) & (found.accounts < floor)
        return found.only(small & (texts >= THRESHOLDS.min_texts))

    def surge(self, topics: Candidates, earlier: Earlier, witnesses: Witnesses) -> Surge:
        """Test each topic at each length of "lately", and keep the most surprising."""
        recent = np.array(THRESHOLDS.recent_spans)
        own, stream = np.cumsum(self._visits(topics), axis=1), np.cumsum(self._people)
        lately, stream_lately = own[:, recent - 1], stream[recent - 1]
        authors, past = self._recent_authors(topics), earlier.stream
        ever = own[:, -1:] + earlier.people[0, :, None] - lately, stream[-1] + past[0] - stream_lately
        until = recent - 1 + THRESHOLDS.previous_spans
        short = stream[until] == stream[-1]
        hour = (
            own[:, until] + earlier.people[1, :, None] * short - lately,
            stream[until] + past[1] * short - stream_lately,
        )
        rise = rise_in_share(lately, stream_lately, *ever)
        # After a silence the previous hour tells nothing, and the whole past must do.
        rise = np.minimum(
            rise, np.where(hour[1] >= stream_lately, rise_in_share(lately, stream_lately, *hour), np.inf)
        )
        rise = np.minimum(rise, self._usual.limit(topics, rise.max(axis=1))[:, None])
        surprise = log_likelihood_ratio(lately, stream_lately, *ever)

        passes = (rise >= THRESHOLDS.min_rise) & (authors >= self._min_people)
        passes &= own[:, :1] * stream_lately >= THRESHOLDS.min_latest_share * lately * stream[0]
        passes &= surprise >= THRESHOLDS.min_surprise
        raw, surprise = surprise * passes, np.zeros(surprise.shape)
        # Most rises are one popular post, and are ruled out here at once.
        risen = np.flatnonzero(passes.any(axis=1))
        pairs = ranges(topics.bounds[risen], topics.bounds[risen + 1])
        pairs = pairs[self._span_of[topics.latest_rows[pairs]] < recent[-1]]
        most = witnesses.independent(topics.latest_rows[pairs], topics.topic_of[pairs], len(topics))
        enough = raw * most[:, None] >= THRESHOLDS.min_surprise * lately
        raw *= enough & (most[:, None] >= THRESHOLDS.min_people)
        for topic in np.flatnonzero(raw.any(axis=1)).tolist():
            rows = topics.latest_rows[topics.bounds[topic] : topics.bounds[topic + 1]]
            for length in np.argsort(-raw[topic], kind="stable").tolist():
                # Voices are never more than people, so a length with less cannot win.
                if raw[topic, length] > (least := max(surprise[topic].max(), THRESHOLDS.min_surprise)):
                    own_rows, people = rows[self._span_of[rows] < recent[length]], lately[topic, length]
                    per_voice, share = raw[topic, length] / people, people / stream_lately[length]
                    voices = self._voices(witnesses, own_rows, least / per_voice, rise[topic, length], share)
                    surprise[topic, length] = per_voice * voices
        breaking = surprise.max(axis=1) > 0
        best = np.arange(len(topics)), np.where(breaking, surprise.argmax(axis=1), 1)
        return Surge(breaking, surprise[best], rise[best], authors[best], recent[best[1]])

    def onset(self, rows: Indices, spans: int) -> float:
        """Estimate when a rise began within the last `spans`, given the rows of the story's posts.

        It is the post at which the story's running count lies furthest below a steady pace.
        """
        times = np.sort(self._window.posts["time"][rows[self._span_of[rows] < 2 * spans]])
        pace = len(times) / (2 * spans * self._span_seconds)
        return float(times[np.argmin(np.arange(len(times)) - pace / 2 * (times - times[0]))])

    def _voices(self, witnesses: Witnesses, rows: Indices, needed: float, rise: float, share: float) -> float:
        """Count the voices in a rise, or return 0 if they are too few or no news. `share` is the stream's."""
        count, loudest, varied = witnesses.voices(rows)
        is_echo = not varied or rise * (1 - loudest / len(rows)) < THRESHOLDS.min_rise_without_loudest
        is_echo &= share < THRESHOLDS.min_lone_text_share
        if is_echo or count < max(needed, THRESHOLDS.min_people):
            return 0.0
        reported, readings = witnesses.tenor(rows)
        is_crowd = count >= THRESHOLDS.crowd_factor * self._min_people or share >= THRESHOLDS.min_crowd_share
        return count * ((reported or is_crowd) and not readings)

    def _count_people(self, slots: Indices) -> Indices:
        """Count the stream's people in each column, given each row's author."""
        bits = len(self._window.authors.keys).bit_length()
        # Half the width sorts twice as quickly, and nearly every window fits.
        fits = int(self._span_of.max(initial=self._columns)) + 1 << bits < 1 << 31
        width: type[np.signedinteger] = np.int32 if fits else np.int64
        visits = np.sort(self._span_of.astype(width) << bits | slots)
        is_new = run_starts(visits) & (visits & (1 << bits) - 1 != NO_SLOT)
        starts = np.searchsorted(visits, np.arange(1, self._columns, dtype=width) << bits)
        return np.array([*map(np.count_nonzero, np.split(is_new, starts))])

    def _column_of(self, visits: Indices) -> Indices:
        return (visits & _MAX_SPAN).clip(max=self._columns - 1)

    def _visits(self, topics: Candidates) -> Indices:
        """Count each topic's people in each column; shape (topics, columns)."""
        rows = self._window.rows_of(topics.occurrences)
        new_author = run_starts(self._window.posts["slot"][rows])
        new_author[topics.occurrence_bounds[:-1]] = True
        visits = distinct(np.cumsum(new_author) - 1 << _SPAN_BITS | self._span_of[rows])
        cells = topics.topic_of[visits >> _SPAN_BITS] * self._columns + self._column_of(visits)
        return np.bincount(cells, minlength=len(topics) * self._columns).reshape(-1, self._columns)

    def _recent_authors(self, topics: Candidates) -> Indices:
        """Count each topic's distinct authors at each length of "lately"; shape (topics, lengths)."""
        cells = topics.topic_of * self._columns + self._column_of(self._span_of[topics.latest_rows])
        counts = np.bincount(cells, minlength=len(topics) * self._columns).reshape(-1, self._columns)
        return np.cumsum(counts, axis=1)[:, np.array(THRESHOLDS.recent_spans) - 1]


def rise_in_share(lately: Counts, of_lately: Counts, before: Counts, of_before: Counts) -> Floats:
    """Divide one count's share of its stream's count by an earlier one's; 1 where nothing came earlier."""
    return np.where(of_before > 0, (lately + 1) / (before * of_lately / np.maximum(of_before, 1) + 1), 1)


def log_likelihood_ratio(lately: Counts, of_lately: Counts, before: Counts, of_before: Counts) -> Floats:
    """Compare two Poisson counts, each out of its stream's count, with one share for both (half of G)."""
    pooled = np.maximum(lately + before, 1) / np.maximum(of_lately + of_before, 1)
    ratio = lately * np.log(np.maximum(lately, 1) / (pooled * np.maximum(of_lately, 1)))
    ratio += before * np.log(np.maximum(before, 1) / (pooled * np.maximum(of_before, 1)))
    return np.asarray(ratio, np.float64)
