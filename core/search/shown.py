"""Decides which posts may be listed, and puts them into the form in which they are."""

from collections.abc import Iterator

import numpy as np

from trendtop.core.analysis.timeline import moment
from trendtop.core.analysis.topic_posts import post_link
from trendtop.core.common.arrays import Floats, Indices, Mask, among
from trendtop.core.common.hashing import Keys, handle_key, key_of
from trendtop.core.model.attributes import TEXT_ATTRIBUTES
from trendtop.core.model.batch import Flag
from trendtop.core.model.posts import FoundPost
from trendtop.core.model.query import Query, Value, terms_of
from trendtop.core.model.settings import Settings
from trendtop.core.model.topics import keys_meant
from trendtop.core.search.matches import link_titles, writer_handle
from trendtop.core.window.rows import writers_of
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT


def is_repost(window: Window, rows: Indices) -> Mask:
    """Tell for each row whether it is a repost."""
    reposts: Mask = window.posts["flags"][rows] & Flag.REPOST.value != 0
    return reposts


def written_at(window: Window, rows: Indices) -> Floats:
    """Return when each row's text was written. Where a repost does not say, its own time stands in."""
    stated, own = window.posts["origin_time"][rows], window.posts["time"][rows]
    return np.where(stated > 0, np.minimum(stated, own), own)


def is_about_author(query: Query) -> bool:
    """Tell whether a query asks for a value that a repost has from the reposter, and not from its text."""
    return any(isinstance(term, Value) and term.attribute not in TEXT_ATTRIBUTES for term in terms_of(query))


def muted_accounts(settings: Settings) -> Keys:
    """Return the keys of the muted accounts, each taken both as an id and as a handle."""
    names = [name.removeprefix("@") for name in settings.mute_accounts]
    return np.array([*map(key_of, names), *map(handle_key, names)], np.uint64)


def may_be_shown(window: Window, rows: Indices, settings: Settings) -> Mask:
    """Tell for each row whether its text may be listed: it is not hidden, adult, muted or deleted."""
    posts, muted = window.posts, muted_accounts(settings)
    shown: Mask = posts["flags"][rows] & (Flag.HIDDEN | Flag.ADULT | Flag.UNRESOLVED).value == 0
    shown &= posts["slot"][rows] != NO_SLOT
    hiding = np.flatnonzero(posts["flags"] & Flag.HIDDEN_AUTHOR.value)
    accounts = np.concatenate([muted, window.profiles.withheld(muted), posts["author"][hiding]])
    if len(accounts):
        shown[among(writers_of(window, rows), accounts)] = False
        shown[among(writers_of(window, rows, "alias"), muted)] = False
    if len(slots := np.setdiff1d(window.topics.find(keys_meant(settings.mute)), NO_SLOT)):
        shown &= ~np.isin(rows, window.rows_of(np.flatnonzero(np.isin(window.occurrences["slot"], slots))))
    # A repost may come after its original's delete, and still carry the text.
    reposts, removed = np.flatnonzero(is_repost(window, rows)), posts["key"][posts["slot"] == NO_SLOT]
    late = reposts[among(posts["origin"][rows[reposts]], removed)]
    shown[late[~window.holds(posts["origin"][rows[late]])]] = False
    return shown


def found_posts(window: Window, rows: Indices) -> Iterator[FoundPost]:
    """Yield the original that each row is or reposts, with no count of its reposts."""
    columns = rows, is_repost(window, rows), written_at(window, rows), link_titles(window, rows)
    for row, reposted, time, link in zip(*(column.tolist() for column in columns), strict=True):
        post = window.strings(row)
        post_id, author_id = (
            (post.origin_id, post.origin_author_id) if reposted else (post.id, post.author_id)
        )
        handle, title = writer_handle(window, row, post), post.topics[link] if link >= 0 else ""
        yield FoundPost(
            id=post_id,
            time=moment(time),
            author_id=author_id or handle,
            handle=handle,
            text=post.text,
            link=post_link(post.network, post_id, handle),
            link_title=title if title != post.text else "",
        )
