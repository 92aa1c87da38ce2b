"""Finds the rows of a window that match a query."""

from functools import cached_property

import numpy as np

from trendtop.core.common.arrays import Indices, Mask, among, locate
from trendtop.core.common.text import fold
from trendtop.core.enrich.markup import prose_of
from trendtop.core.enrich.matching import Searchable, has_value, is_address
from trendtop.core.model.batch import Flag, Strings
from trendtop.core.model.query import AllOf, Not, Query, Value, Words, terms_of
from trendtop.core.model.topics import TopicKind
from trendtop.core.search.scan import Scanner, Verdicts
from trendtop.core.window.authors import original_keys
from trendtop.core.window.sliding import Window, value_column

BLOCK_POSTS = 20_000
"""So many posts are scanned at a time, which takes a few megabytes."""
MIN_SCANNED_POSTS = 500
"""Fewer are quicker to read one by one."""


def matching_rows(window: Window, query: Query, rows: Indices) -> Indices:
    """Return those of some ascending rows that match. A repost is judged by its original's words."""
    return rows[_Matcher(window, query, rows).where(query, np.ones(len(rows), np.bool_))]


def link_titles(window: Window, rows: Indices) -> Indices:
    """Return, for each row, the index among its topics of the title of the link that it shares, or -1."""
    occurrences, sequences = window.occurrences, rows + window.posts.first
    links = np.flatnonzero(occurrences["kind"] == TopicKind.LINK)
    found = locate(occurrences["post"][links], sequences)
    indices = np.append(links, 0)[found] - np.searchsorted(occurrences["post"], sequences)
    # A quote has the link of the post that it quotes.
    return np.where((found < 0) | (window.posts["flags"][rows] & Flag.QUOTE != 0), -1, indices)


def writer_handle(window: Window, row: int, post: Strings) -> str:
    """Return the handle of whoever wrote a row's text, which a look-up may have told since it came."""
    is_repost = window.posts["flags"][row] & Flag.REPOST.value
    known = window.profiles.handle(int(window.posts["origin_author" if is_repost else "author"][row]))
    return known or (post.origin_handle if is_repost else post.handle)


class _Matcher:
    """Evaluates one query on some rows. Every mask has one flag for each of those rows."""

    def __init__(self, window: Window, query: Query, rows: Indices) -> None:
        self._window, self._rows = window, rows
        self._words = list(dict.fromkeys(term for term in terms_of(query) if isinstance(term, Words)))

    def where(self, query: Query, wanted: Mask) -> Mask:
        """Tell which of the wanted rows match. Each part looks only at the rows that are still undecided."""
        if not wanted.any():
            return wanted
        if isinstance(query, Words):
            return self._with_words(query, wanted)
        if isinstance(query, Value):
            return wanted & self._with_value(query)
        if isinstance(query, Not):
            return wanted & ~self.where(query.part, wanted)
        undecided = wanted
        if not isinstance(query, AllOf) and self._scans(wanted):
            # A post that surely has one of the words need not be read for another.
            for words in (part for part in query.parts if isinstance(part, Words)):
                undecided = undecided & ~self._verdicts[words].certain[self._rows]
        for part in sorted(query.parts, key=lambda part: not isinstance(part, Value)):
            found = self.where(part, undecided)
            undecided = found if isinstance(query, AllOf) else undecided & ~found
        return undecided if isinstance(query, AllOf) else wanted & ~undecided

    def _scans(self, wanted: Mask) -> bool:
        return "_verdicts" in vars(self) or int(np.count_nonzero(wanted)) >= MIN_SCANNED_POSTS

    def _with_value(self, term: Value) -> Mask:
        found = np.zeros(len(self._rows), np.bool_)
        for name, hierarchy in self._window.hierarchies.items():
            if fold(name) == term.attribute:
                nodes = self._window.posts[value_column(name)][self._rows]
                used = np.flatnonzero(np.bincount(nodes)).tolist()
                found |= np.isin(nodes, [node for node in used if has_value(term, hierarchy.paths[node])])
        return found

    def _with_words(self, term: Words, wanted: Mask) -> Mask:
        if not self._scans(wanted):
            found, doubtful = np.zeros_like(wanted), np.flatnonzero(wanted)
        else:
            possible, certain = (verdict[self._rows] for verdict in self._verdicts[term])
            if is_address(term):
                possible[self._by_looked_up_writers(term)] = True
            found, doubtful = wanted & certain, np.flatnonzero(wanted & possible & ~certain)
        window, rows = self._window, self._rows[doubtful]
        # An original is read once for all its reposts.
        copies = original_keys(window, rows) * np.uint64(3) + window.posts["text"][rows]
        _, first, copy_of = np.unique(copies, return_index=True, return_inverse=True)
        read = zip(rows[first].tolist(), link_titles(window, rows[first]).tolist(), strict=True)
        found[doubtful] = np.array([self._read(*each).has(term) for each in read], np.bool_)[copy_of]
        return found

    def _read(self, row: int, link: int) -> Searchable:
        window, post = self._window, self._window.strings(row)

        def addresses() -> str:
            is_repost = window.posts["flags"][row] & Flag.REPOST.value
            writer = post.origin_author_id if is_repost else post.author_id
            return f"{post.text} | @{writer_handle(window, row, post)} | @{writer}"

        prose = prose_of(post.text)
        return Searchable(prose if link < 0 else f"{prose} | {post.topics[link]}", post.topics, addresses)

    def _by_looked_up_writers(self, term: Words) -> Indices:
        """Return the indices of the rows whose writer has been given a handle that may match."""
        text, posts, rows = term.text.removeprefix("@"), self._window.posts, self._rows
        accounts = self._window.profiles.with_handle(text)
        return np.append(*(among(posts[name][rows], accounts) for name in ("author", "origin_author")))

    @cached_property
    def _verdicts(self) -> dict[Words, Verdicts]:
        """Scan for all the terms in one pass. These masks have a flag for every row of the window."""
        scanner, size = Scanner(self._words), len(self._window.posts)
        verdicts = {term: Verdicts(*np.zeros((2, size), np.bool_)) for term in self._words}
        for rows, parts, bounds in self._window.texts.blocks(int(self._rows[0]), BLOCK_POSTS):
            held = rows >= 0
            for whole, own in zip(verdicts.values(), scanner.scan(parts, bounds), strict=True):
                whole.possible[rows[own.possible & held]] = True
                whole.certain[rows[own.certain & held]] = True
        return verdicts
