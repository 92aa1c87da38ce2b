"""Lists the posts of a whole input that match a query."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from trendtop.core.common.callbacks import OnNote, Paths, ignore
from trendtop.core.engine import Engine
from trendtop.core.model.batch import Batch
from trendtop.core.model.posts import FoundPost, PostOrder
from trendtop.core.model.query import parse_query
from trendtop.core.model.settings import Settings
from trendtop.core.runs.input_removals import InputRemovals
from trendtop.core.runs.saved_input import run_on_input
from trendtop.core.search.collecting import IsGone, PostCollector


def search_input(
    paths: Paths,
    query: str = "",
    settings: Settings | None = None,
    *,
    order: PostOrder = "oldest",
    on_note: OnNote = ignore,
    **options: Any,
) -> Iterator[FoundPost]:
    """Read saved posts to their end, and return the originals that match a query and may be shown.

    The other arguments are those of `analyse`. Raises `QueryError` for a malformed query.

    >>> [post.text for post in search_input("capture.jsonl.gz", "#expo @a3")]
    ['#expo']
    """
    parsed, given = parse_query(query), settings or Settings()

    def collect(_: Engine, batches: Iterator[Batch]) -> tuple[PostCollector, InputRemovals]:
        collector, removals = PostCollector(parsed, given), InputRemovals(batches, given.time_range[1])
        for batch in removals:
            collector.add(batch)
        return collector, removals

    def listed(collector: PostCollector, is_gone: IsGone) -> Iterator[FoundPost]:
        with closing(collector):
            yield from collector.finish(order, is_gone)

    reading = given.changed(end=None, follows=(), baseline=())
    collector, removals = run_on_input(collect, paths, reading, on_note=on_note, **options)
    if problem := collector.missing_value():
        on_note(problem)
    return listed(collector, removals.covers)
