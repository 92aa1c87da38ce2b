"""From a whole input to one topic's story, by the same code that ranks a window's topics."""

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
from trendtop.core.common.callbacks import OnNote, OnProgress, Paths, ignore
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.text import fold
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.model.topics import keys_meant
from trendtop.core.runs.saved_input import run_on_input
from trendtop.core.story.audience import audience_of
from trendtop.core.story.digest import Digest
from trendtop.core.story.names import CommonNames
from trendtop.core.story.results import InputTotals, Namesake, Story
from trendtop.core.story.volume import volume_of
from trendtop.core.window.slots import NO_SLOT


def story_of(
    name: str,
    paths: Paths,
    settings: Settings | None = None,
    *,
    on_note: OnNote = ignore,
    on_progress: OnProgress = ignore,
    stopping: threading.Event | None = None,
) -> Story:
    """Read files, folders or "-" once, to their end or until `stopping` is set."""
    if not name.strip():
        raise SettingsError("the topic's name is empty; put a name that starts with # or $ in single quotes")
    return run_on_input(
        lambda engine, batches: tell(name, batches, engine.settings, engine.reference),
        paths,
        settings or Settings(),
        on_note=on_note,
        on_progress=on_progress,
        stopping=stopping,
    )


def tell(name: str, batches: Iterable[Batch], settings: Settings, reference: ReferenceData) -> Story:
    """The window in `settings` plays no part."""
    keys = keys_meant([name])
    # Where posts vote, the background needs every one of them.
    digest, names = Digest(keys, fold=settings.count == "authors"), CommonNames()
    for batch in batches:
        digest.add(batch)
        if not digest.found:
            names.add(batch)
    window = digest.finish()
    slots = window.topics.find(keys)
    meant = Candidates.gather(window, slots[slots != NO_SLOT].astype(np.int64))
    if not len(meant):
        raise TrendtopError(f"every post on {name} was deleted" if digest.found else _not_found(name, names))

    spellings = [meant.name(row) for row in range(len(meant))]
    chosen = max(range(len(meant)), key=lambda row: (spellings[row] == name.strip(), meant.authors[row]))
    topic = meant.only(np.arange(len(meant)) == chosen)
    posts = Gatherer(window, reference.follows, settings.mute_accounts).gather(topic.rows(0))
    posts = replace(posts, window_posts=digest.activity.of)
    arrivals = TopicSpread(posts)
    spread, times = arrivals.spread(), posts.posts["time"]
    volume = volume_of(times, arrivals.brought_by(), len(spread.drivers))
    audience = audience_of(topic, digest.folded_sentiment, settings, reference.baseline)
    authorities, authority_note = find_authorities(posts, settings)
    return Story(
        topic=spellings[chosen],
        key=fold(spellings[chosen]),
        posts=len(times),
        authors=int(topic.authors[0]),
        originals=spread.originals,
        one_post=spread.one_post,
        start=moment(times.min()),
        end=moment(times.max()),
        first_post=arrivals.earliest(),
        peak=max(volume.bins, key=lambda span: span.posts),
        leading_posts=spread.posts,
        drivers=spread.drivers,
        communities=audience.communities,
        makeup=audience.makeup,
        phases=audience.phases,
        authorities=authorities,
        authority_note=authority_note,
        namesakes=[
            Namesake(topic=spelling, authors=int(meant.authors[row]))
            for row, spelling in enumerate(spellings)
            if row != chosen
        ],
        input=InputTotals(posts=digest.posts, authors=len(window.authors), baseline=bool(settings.baseline)),
        volume=volume,
    )


def _not_found(name: str, names: CommonNames) -> str:
    problem = f"no post has the topic {name}"
    if nearest := names.nearest(name):
        return f"{problem}; did you mean {', '.join(nearest)}? Any phrase becomes a topic with --track"
    commonest = f" (the commonest are {', '.join(names.commonest())})" if names.commonest() else ""
    return f"{problem}{commonest}; to search the texts for it, add it with --track"
