"""Answers a search of the window with one page of original posts."""

from difflib import get_close_matches

import numpy as np
from msgspec.structs import replace

from trendtop.core.common.arrays import Indices, among, distinct, run_starts
from trendtop.core.common.hashing import Keys
from trendtop.core.common.text import fold
from trendtop.core.enrich.matching import has_value
from trendtop.core.model.attributes import BUILT_IN
from trendtop.core.model.posts import FindPosts, PostPage
from trendtop.core.model.query import NEVER_SEARCHED, Query, QueryError, Value, parse_query, terms_of
from trendtop.core.model.settings import Settings
from trendtop.core.search.matches import matching_rows
from trendtop.core.search.shown import found_posts, is_about_author, is_repost, may_be_shown, written_at
from trendtop.core.window.authors import original_keys
from trendtop.core.window.sliding import Window, value_column

MAX_LANGUAGES = 8
MAX_SUGGESTIONS = 4


def page_of(window: Window, request: FindPosts, rows: Indices | None, settings: Settings) -> PostPage:
    """Search an evicted window, or some ascending rows of it. Raises `QueryError` for a malformed query."""
    query = parse_query(request.query)
    problem = missing_value(window, query)
    before = window.posts.next if request.before is None else request.before
    rows = np.arange(len(window.posts)) if rows is None else rows
    rows = rows[: np.searchsorted(rows, before - window.posts.first)]
    rows = rows[may_be_shown(window, rows, replace(settings, mute=settings.mute + request.mute))]
    if is_about_author(query):
        own = matching_rows(window, query, rows[~is_repost(window, rows)])
        rows = distinct(np.append(own, rows[among(original_keys(window, rows), window.posts["key"][own])]))
    else:
        rows = matching_rows(window, query, rows)
    rows, keys, reposts = _originals(window, rows)

    times = written_at(window, rows)
    order = times if request.order == "oldest" else -times
    if request.order == "reposts":
        order = order - reposts * (np.ptp(times) + 1 if len(times) else 0)
    stop = min(request.offset + request.limit, len(rows))
    # Only those that can be on this page or an earlier one are sorted.
    leading = np.flatnonzero(order <= np.partition(order, stop - 1)[stop - 1]) if stop else rows[:0]
    arrival = rows[leading] if request.order == "oldest" else -rows[leading]
    chosen = leading[np.lexsort((keys[leading], arrival, order[leading]))][request.offset : stop]
    posts = list(found_posts(window, rows[chosen]))
    for post, count in zip(posts, reposts[chosen].tolist(), strict=True):
        post.reposts = count
    return PostPage(
        request=request,
        posts=posts,
        total=len(rows),
        reposts=int(reposts.sum()),
        before=before,
        languages=_languages(window, rows),
        problem="" if len(rows) else problem,
    )


def missing_value(window: Window, query: Query) -> str:
    """Name the first value in a query that the window has never seen, with some that it has; or return "".

    Raises `QueryError` for an attribute that is neither built in nor in the input, as it is a slip.
    """
    hierarchies = {fold(name): hierarchy for name, hierarchy in window.hierarchies.items()}
    terms = [term for term in terms_of(query) if isinstance(term, Value)]
    known = sorted({*BUILT_IN, *hierarchies} - NEVER_SEARCHED)
    for term in terms:
        if term.attribute not in known:
            raise QueryError(
                f"there is no attribute >>>{term.attribute}, only {', '.join(known)}; "
                f'for the text itself, write "{term.attribute}:{term.value}" in quotes'
            )
    for term in terms:
        paths = hierarchies[term.attribute].paths[1:] if term.attribute in hierarchies else []
        if not any(has_value(term, path) for path in paths):
            names = list(dict.fromkeys(fold(path[-1]) for path in paths))
            others = get_close_matches(term.value, names, MAX_SUGGESTIONS) or names[:MAX_SUGGESTIONS]
            advice = f"; try {', '.join(others)}" if others else f", or any {term.attribute}"
            return f"no post has {term.attribute}:{term.value}{advice}"
    return ""


def _originals(window: Window, rows: Indices) -> tuple[Indices, Keys, Indices]:
    """Return a row for each original, with its key and its reposts: its own row, or its first repost."""
    keys = original_keys(window, rows)
    order = np.argsort(keys)
    keys, rows = keys[order], rows[order]
    starts, reposts = np.flatnonzero(run_starts(keys)), is_repost(window, rows).astype(np.int64)
    best = np.minimum.reduceat(reposts << 32 | rows, starts) & 0xFFFF_FFFF
    return best, keys[starts], np.add.reduceat(reposts, starts)


def _languages(window: Window, rows: Indices) -> list[str]:
    if "language" not in window.hierarchies:
        return []
    counts = np.bincount(window.posts[value_column("language")][rows], minlength=1)
    counts[0] = 0
    commonest = np.argsort(-counts, kind="stable")[:MAX_LANGUAGES].tolist()
    return [window.hierarchies["language"].paths[node][0] for node in commonest if counts[node]]
