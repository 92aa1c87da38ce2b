"""Builds one topic's story from a whole input, with the same code that analyses a window's topics."""

import threading
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from trendtop.core.analysis.authorities import find_authorities
from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.gather import Gatherer
from trendtop.core.analysis.reference import ReferenceData
from trendtop.core.analysis.spread import TopicSpread
from trendtop.core.analysis.timeline import moment
from trendtop.core.common.callbacks import OnNote, OnProgress, Paths, ignore, log_note
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.text import fold
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.model.topics import keys_meant
from trendtop.core.runs.input_gaps import InputGaps
from trendtop.core.runs.saved_input import run_on_input
from trendtop.core.story.audience import audience_of
from trendtop.core.story.interests import InputInterests
from trendtop.core.story.reduction import InputReducer
from trendtop.core.story.results import InputTotals, Story, TopicMatch
from trendtop.core.story.rings import InputRings
from trendtop.core.story.suggestions import CommonNames
from trendtop.core.story.volume import volume_of
from trendtop.core.window.slots import NO_SLOT


def story_of(
    name: str,
    paths: Paths,
    settings: Settings | None = None,
    *,
    on_note: OnNote = log_note,
    on_progress: OnProgress = ignore,
    stopping: threading.Event | None = None,
) -> Story:
    """Read saved posts once, and return the `Story` of the topic called `name`.

    `name` may be in any case, with or without its # or $. `paths` are files, folders or archives in any known
    format, or "-" for standard input. The window in `settings` plays no part: the story covers the whole
    input, or `settings.start` to `settings.end`. `on_note` hears of skipped files and bad lines, and
    `on_progress` of the share that has been read. Reading ends early, with what it has, once `stopping` is
    set. Raises `TrendtopError` if the input cannot be read, or no post has the topic.

    >>> from trendtop.core.story import story_of
    >>> story = story_of("EXPO", "capture.jsonl.gz")
    >>> story.topic, story.posts, story.authors
    ('#expo', 10, 10)
    """
    if not name.strip():
        raise SettingsError("the topic's name is empty; put a name that starts with # or $ in single quotes")
    story = run_on_input(
        lambda engine, batches: tell(name, batches, engine.settings, engine.reference),
        paths,
        settings or Settings(),
        on_note=on_note,
        on_progress=on_progress,
        stopping=stopping,
    )
    story.interrupted = bool(stopping and stopping.is_set())
    return story


def tell(name: str, batches: Iterable[Batch], settings: Settings, reference: ReferenceData) -> Story:
    """Return the `Story` of the topic called `name`, from posts that are already decoded and enriched.

    This is `story_of` without the reading. `batches` come in time order, and `reference` holds the follows
    and the baseline, as an engine's does. Raises `TrendtopError` if no post has the topic.

    >>> from trendtop.core import Engine
    >>> from trendtop.core.sources.reading import Reading
    >>> from trendtop.core.story import tell
    >>> engine = Engine()
    >>> with Reading(["capture.jsonl.gz"], engine.settings) as reading:
    ...     tell("#expo", reading.batches(), engine.settings, engine.reference).authors
    10
    """
    keys = keys_meant([name])
    # Where posts are counted, the background needs every one of them.
    reducer, names = InputReducer(keys, summarise=settings.count == "authors"), CommonNames()
    input_rings, input_interests = InputRings(), InputInterests(settings)
    for batch in (watched := InputGaps(batches)):
        input_rings.add(batch)
        input_interests.add(batch)
        reducer.add(batch)
        if not reducer.found:
            names.add(batch)
    interests, rings, window = input_interests.finish(), input_rings.finish(), reducer.finish()
    slots = window.topics.find(keys)
    meant = Candidates.gather(window, slots[slots != NO_SLOT].astype(np.int64), rings)
    if not len(meant):
        raise TrendtopError(f"every post on {name} was deleted" if reducer.found else names.not_found(name))

    matches = [TopicMatch(topic=meant.name(row), authors=int(size)) for row, size in enumerate(meant.authors)]
    best = max(matches, key=lambda match: (match.topic == name.strip(), match.authors))
    topic = meant.only(np.array([match is best for match in matches]))
    posts = Gatherer(window, reference.follows, settings.mute_accounts, rings, settings.mute).gather(
        topic.rows(0)
    )
    posts = replace(posts, window_posts=reducer.counter.of)
    arrivals = TopicSpread(posts)
    spread, times = arrivals.spread(), posts.posts["time"]
    volume = volume_of(times, arrivals.brought_by(), len(spread.drivers))
    communities, makeup, phases, marks = audience_of(topic, settings, reference.baseline, interests)
    authorities, authority_note = find_authorities(posts, settings)
    return Story(
        topic=best.topic,
        key=fold(best.topic),
        posts=len(times),
        authors=best.authors,
        originals=spread.originals,
        one_post=spread.one_post,
        marks=marks,
        ring_share=round(float(topic.ring_share[0]), 4),
        gaps=watched.found(),
        start=moment(times.min()),
        end=moment(times.max()),
        first_post=arrivals.earliest(),
        peak=max(volume.bins, key=lambda span: span.posts),
        leading_posts=spread.posts,
        drivers=spread.drivers,
        communities=communities,
        makeup=makeup,
        phases=phases,
        authorities=authorities,
        authority_note=authority_note,
        namesakes=[match for match in matches if match is not best],
        input=InputTotals(reducer.counter.posts, len(window.authors), baseline=bool(settings.baseline)),
        volume=volume,
    )
