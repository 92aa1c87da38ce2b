"""Judges whether the people behind a rise are independent witnesses of something, or an echo or chatter."""

from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.storylines.memory import StorylineMemory
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vectors import WordBackground
from trendtop.core.common.arrays import (
    PAIRED_KEY_BITS,
    Floats,
    Indices,
    distinct,
    group_sums,
    paired,
    run_starts,
)
from trendtop.core.model.batch import Flag
from trendtop.core.window.rows import writers_of
from trendtop.core.window.sliding import Window


class Voices(NamedTuple):
    """Says how independent some people are."""

    independent: float
    """The n people who repost, quote or answer one account count as √n, and those who paste a text as one."""
    loudest: int
    """The people behind the largest of those accounts or texts."""
    varied: bool
    """Whether there are enough different texts, by enough writers."""


class Tenor(NamedTuple):
    """Says what kind of texts some people wrote."""

    reported: bool
    """Whether several of them state the same thing."""
    readings: bool
    """Whether many are rows of numbers. Instruments post on the hour, and so rise together."""


class Witnesses:
    """Examines some posts of a window, one for each person. It is valid until the window changes."""

    def __init__(self, window: Window, memory: StorylineMemory, background: WordBackground) -> None:
        self._window, self._memory, self._background = window, memory, background

    def voices(self, rows: Indices) -> Voices:
        """Count the independent voices in these rows."""
        texts, writers = self._window.posts["text"][rows], writers_of(self._window, rows)
        _, voices, people = self._sources(rows, np.zeros(len(rows), np.int64))
        varied = min(len(distinct(texts)), len(distinct(writers))) >= THRESHOLDS.min_texts
        return Voices(float(voices.sum()), int(people.max()), varied)

    def independent(self, rows: Indices, topics: Indices, count: int) -> Floats:
        """Return `Voices.independent` for each of `count` topics, given each row's topic."""
        owners, voices, _ = self._sources(rows, topics)
        return np.bincount(owners, voices, count).astype(np.float64)

    def _sources(self, rows: Indices, topics: Indices) -> tuple[Indices, Floats, Indices]:
        """Return the topic, the voices and the people of each account or text that these rows echo."""
        posts = self._window.posts
        texts, origins = posts["text"][rows], posts["origin"][rows]
        accounts, reposts = posts["origin_author"][rows], posts["flags"][rows] & Flag.REPOST.value != 0
        sources = np.where(accounts != 0, accounts, np.where(reposts | (origins == 0), texts, origins))
        # The lowest bit says whether the post refers to another.
        packed = np.sort(paired(topics, sources) << 1 | (origins != 0))
        bounds = np.append(np.flatnonzero(run_starts(packed >> 1)), len(packed))
        voices = np.sqrt(group_sums(packed & 1, bounds).clip(min=1))
        return packed[bounds[:-1]] >> (PAIRED_KEY_BITS + 1), voices, np.diff(bounds)

    def tenor(self, rows: Indices) -> Tenor:
        """Read a sample of the different texts in these rows."""
        rows = np.sort(rows)
        rows = rows[
            np.unique(self._window.posts["text"][rows], return_index=True)[1][: THRESHOLDS.witness_texts]
        ]
        wordings = self._memory.wordings.of(rows)
        read, lengths = self._memory.post_words.of(rows)
        words, word_of, counts = np.unique(read.astype(np.int64), return_inverse=True, return_counts=True)
        shared = counts >= max(THRESHOLDS.min_texts, THRESHOLDS.min_report_share * len(rows))
        shared &= counts > THRESHOLDS.min_telling_lift * len(rows) * self._background.shares(words)
        # One such word is the name that they were gathered by.
        to_the_point = np.bincount(np.repeat(np.arange(len(rows)), lengths), shared[word_of], len(rows)) > 1
        stating = [each.is_statement and each.form >= THRESHOLDS.min_report_form for each in wordings]
        reports = int(np.count_nonzero(to_the_point & stating))
        return Tenor(
            reported=reports >= max(THRESHOLDS.min_reports, THRESHOLDS.min_report_share * len(rows)),
            readings=sum(each.is_reading for each in wordings) >= THRESHOLDS.min_reading_share * len(rows),
        )
