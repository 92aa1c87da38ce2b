"""Finds the posts of a window that deletes, edits and closed accounts take away."""

import numpy as np

from trendtop.core.common.arrays import Indices, Mask, among, locate
from trendtop.core.model.batch import ControlEvent, Flag, Records
from trendtop.core.window.buffers import RowBuffer


def removed_rows(posts: RowBuffer, controls: Records) -> Indices:
    """Return the rows of the posts that these `CONTROL` records remove, and of their reposts."""
    kinds = controls["kind"]
    is_gone = kinds == ControlEvent.ACCOUNT_GONE
    gone, deleted = controls.compress(is_gone), controls.compress(kinds == ControlEvent.DELETE)
    own = [_named(posts, "key", controls.compress(~is_gone)), _named(posts, "author", gone)]
    referring = np.append(_named(posts, "origin", deleted), _named(posts, "origin_author", gone))
    return np.concatenate([*own, referring[posts["flags"][referring] & Flag.REPOST != 0]])


def _named(posts: RowBuffer, column: str, controls: Records) -> Indices:
    """Return the rows whose key in this column is that of a control event which came after them."""
    controls = controls.compress(controls["key"] != 0)
    rows = among(posts[column], controls["key"])
    named = posts[column][rows]
    controls = controls[among(controls["key"], named)]
    # Sorted stably from newest to oldest, the first event for a key is its latest.
    controls = controls[::-1][np.argsort(controls["key"][::-1], kind="stable")]
    earlier: Mask = rows + posts.first < controls["post"][locate(controls["key"], named)]
    return rows[earlier]
