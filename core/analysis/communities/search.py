"""Turns a policy's anchors into communities, for all topics at once.

Each round climbs from every topic's most significant open anchor, and then closes the anchors that
overlap the community found. That stands in for Algorithm 1's skipping of covered seeds.
"""

import numpy as np

from trendtop.core.analysis.communities.anchored import AnchoredPolicy
from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.counts import ValueCounts
from trendtop.core.analysis.communities.matching import generalise, holders_of
from trendtop.core.analysis.communities.records import NONE, Values, deepest
from trendtop.core.analysis.communities.thresholds import reaches
from trendtop.core.common.arrays import Floats, Indices, Mask, joined, locate, ranges, run_starts
from trendtop.core.common.hashing import scramble


class ClimbRound:
    """A round of the climb builds one tuple on each of the given anchors that a seed reaches.

    Attributes
    ----------
    anchors : shape (anchors,)
        The anchors reached. Their `group` is a topic; everywhere else here it is an index in this array.
    holders : AuthorGroups
        Each anchor's holders in its topic.
    in_holders : Contrast
        The values among those holders, against the background.
    seeds, members : shape (anchors,)
        The seeds that it took to reach each anchor, and its tuple's number of members.
    shared : Values
        Every value that the holders share, significant or not.
    companions, sentiments : Values
        Those that are in the tuples, sorted by group. A sentiment describes the members without
        narrowing them.
    accepted : shape (anchors,)
        False where a rival's tuple was preferred.
    """

    def __init__(
        self, anchors: Values, in_topics: Contrast, policy: AnchoredPolicy, cache: RefreshCache[bytes]
    ) -> None:
        space = in_topics.space
        holders, seeds = holders_of(space, anchors)
        reached = np.flatnonzero((seeds <= space.limits.seeds) | (not policy.needs_seed))
        self.anchors = anchors = anchors.take(reached)
        self.holders, self.seeds = holders.select(reached), seeds[reached]
        keys = scramble(space.states[anchors["group"]] + anchors["key"])
        counts = ValueCounts(space, self.holders, cache, keys)
        self.in_holders = Contrast(counts, anchors["group"], in_topics.background)

        shared = policy.companions(self.in_holders, anchors)
        self.shared = shared = shared[shared["attribute"] != anchors["attribute"][shared["group"]]]
        passed = shared["significant"] & shared["beats_parent"]
        sentiment = shared["attribute"] == space.sentiment
        passed &= space.is_an_answer(shared)
        self.companions, self.members = generalise(space, anchors, self.holders, shared[passed & ~sentiment])
        one_sided = (shared["size"] == 1) & (shared["nodes"][:, 0] != space.neutral)
        self.sentiments = deepest(shared[passed & sentiment & one_sided])
        self.accepted = np.ones(len(anchors), np.bool_)

    def tuples(self) -> Values:
        """Return the accepted tuples' values, sorted by group: the anchor, its companions, its sentiment."""
        values = joined([self.anchors, self.companions, self.sentiments])
        values["group"][: len(self.anchors)] = np.arange(len(self.anchors))
        order = np.argsort(values["group"], kind="stable")
        return values.take(order.compress(self.accepted[values["group"][order]]))

    def log_likelihood_ratios(self) -> Floats:
        """Return each tuple's support * log(support / expected support), shape (anchors,).

        The expected support takes the tuple's values to be independent in the background.
        """
        anchors, companions = self.anchors, self.companions

        def log_expected(values: Values) -> Floats:
            return np.asarray(np.log((values["others"] + 0.5) / (values["others_known"] + 1)))

        support = anchors["share"] * self.members / anchors["count"]
        rest = np.bincount(companions["group"], log_expected(companions), len(anchors))
        return np.asarray(support * (np.log(support) - log_expected(anchors) - rest))


class CommunitySearch:
    """A search climbs from the anchors that a policy proposes, until none is left open.

    Parameters
    ----------
    in_topics : Contrast
        The values in every topic, against the background.
    cache : RefreshCache
        Keeps the counts among each anchor's holders between refreshes.

    Attributes
    ----------
    may_anchor : shape (entries + 1,)
        The entries of `in_topics` that may be part of an anchor.
    tried : Values
        Every anchor proposed, whether or not it passed its tests.
    """

    def __init__(self, in_topics: Contrast, policy: AnchoredPolicy, cache: RefreshCache[bytes]) -> None:
        self.in_topics, self._policy, self._cache = in_topics, policy, cache
        self._space, self._limits = in_topics.space, in_topics.limits
        self.may_anchor = self._may_anchor()
        self.tried = tried = policy.anchors(in_topics, self.may_anchor)
        passed = tried["significant"] & (tried["beats_parent"] | (tried["size"] == 1))
        anchors = tried[passed & self._space.is_an_answer(tried)]
        self._anchors = anchors.take(np.lexsort((anchors["key"], anchors["log_p"], anchors["group"])))
        self._open = np.ones(len(anchors), np.bool_)

    def run(self) -> list[ClimbRound]:
        """Climb until no anchor is open, and return the rounds. There is at least one, though maybe empty."""
        self._close_blends()
        rounds: list[ClimbRound] = []
        while self._open.any() or not rounds:
            at = np.flatnonzero(self._open)
            chosen = self._deepen(at[run_starts(self._anchors["group"][at])])
            self._open[chosen] = False
            climb = self._climb(chosen)
            for each in (climb, *self._try_rivals(climb)):
                self._close_covered(each)
                rounds.append(each)
        return rounds

    def _may_anchor(self) -> Mask:
        space, entries = self._space, self.in_topics.entries
        sizes = np.append(space.authors.sizes, 0)[entries["group"]]
        allowed = np.append(self.in_topics.background.exists, False)[entries["group"]]
        allowed &= entries["attribute"] != space.sentiment
        allowed &= ~space.is_empty(entries["attribute"], entries["node"])
        allowed &= entries["known"] >= self._limits.min_known_share * sizes
        for name, circular in space.topics.self_evidenced.items():
            if name in space.names and len(circular):
                allowed &= ~(circular[entries["group"]] & (entries["attribute"] == space.names.index(name)))
        return np.asarray(allowed)

    def _climb(self, chosen: Indices) -> ClimbRound:
        return ClimbRound(self._anchors.take(chosen), self.in_topics, self._policy, self._cache)

    def _open_anchors(self, topics: Indices) -> tuple[Indices, Indices]:
        """Return, for each open anchor of these topics, its topic's index in `topics` and its own index."""
        at = np.flatnonzero(self._open)
        groups = self._anchors["group"][at]
        starts, stops = np.searchsorted(groups, topics), np.searchsorted(groups, topics, "right")
        return np.repeat(np.arange(len(topics)), stops - starts), at[ranges(starts, stops)]

    def _try_rivals(self, climb: ClimbRound) -> list[ClimbRound]:
        """Climb from the best anchor that most of each community shares, yet too few for its tuple.

        Say that four in five of those who write German are in Germany, so the tuple is German alone.
        Nearly all in Germany write German, though, and that tuple has the higher likelihood ratio.
        """
        owners, at = self._open_anchors(climb.anchors["group"])
        rivals, width = self._anchors.take(at), len(self._space.names)
        named = climb.companions["group"] * width + climb.companions["attribute"]
        new = locate(named, owners * width + rivals["attribute"]) == NONE
        new &= rivals["attribute"] != climb.anchors["attribute"][owners]
        new &= ~self._space.is_weak[rivals["attribute"]]
        new &= climb.in_holders.share_of(owners, rivals) > self._limits.majority
        if not new.any():
            return []
        rival = self._climb(self._deepen(at[new][run_starts(owners[new])]))
        owners = np.searchsorted(climb.anchors["group"], rival.anchors["group"])
        rival.accepted[:] = rival.log_likelihood_ratios() > climb.log_likelihood_ratios()[owners]
        climb.accepted[owners[rival.accepted]] = False
        return [rival]

    def _deepen(self, chosen: Indices) -> Indices:
        """Swap each chosen anchor for the deepest open one beneath it that keeps 1 - ε of it."""
        in_topics = self.in_topics
        owners, at = self._open_anchors(self._anchors["group"][chosen])
        outer, inner = self._anchors.take(chosen[owners]), self._anchors.take(at)
        parts = in_topics.counts.find(inner["group"][:, None], inner["attribute"][:, None], inner["nodes"])
        while (low := in_topics.entries["depth"][parts] > outer["depth"][:, None]).any():
            parts[low] = in_topics.parents[parts[low]]
        beneath = (in_topics.entries["node"][parts][:, :, None] == outer["nodes"][:, None, :]).any(2)
        fits = (inner["attribute"] == outer["attribute"]) & (inner["depth"] > outer["depth"])
        fits &= (beneath | (parts == NONE)).all(1)
        fits &= reaches(inner["share"], self._limits.min_kept * outer["share"])
        nearly_all = in_topics.nearly_all(inner, outer["count"], outer["share"])
        fits &= inner["beats_parent"] | (nearly_all & (inner["size"] == 1))

        owners, at = owners[fits], at[fits]
        order = np.lexsort((-self._anchors["depth"][at], owners))
        best = order[run_starts(owners[order])]
        deepened = chosen.copy()
        deepened[owners[best]] = at[best]
        return deepened

    def _close_covered(self, climb: ClimbRound) -> None:
        """Close the anchors that overlap an accepted tuple's anchor by more than ε of the topic."""
        limits, (owners, at) = self._limits, self._open_anchors(climb.anchors["group"])
        rivals, found = self._anchors.take(at), climb.anchors["share"][owners]
        overlap = climb.in_holders.share_of(owners, rivals) * found
        allowed = np.minimum(limits.epsilon, limits.max_overlap * np.minimum(rivals["share"], found))
        self._open[at[climb.accepted[owners] & ~reaches(allowed, overlap)]] = False

    def _close_blends(self) -> None:
        """Close the anchors that would lump two communities into one.

        Two values of one attribute are one split value if their holders are otherwise alike. If
        they are not (women in Boston, men in Tokyo), whatever spans both describes neither.
        """
        pairs = self._siblings()
        if not len(pairs):
            return
        climb, limits = self._climb(pairs), self._limits
        topics, companions, in_holders = climb.anchors["group"], climb.companions, climb.in_holders
        firsts = np.flatnonzero(topics[1:] == topics[:-1])
        partners = np.arange(len(topics))
        partners[firsts], partners[firsts + 1] = firsts + 1, firsts

        others = partners[companions["group"]]
        differs = in_holders.is_known(others, companions["attribute"])
        differs &= in_holders.share_of(others, companions) < limits.max_sibling_ratio * companions["share"]
        firsts = firsts[np.isin(topics[firsts], topics[others[differs]])]
        owners, at = self._open_anchors(topics[firsts])
        shares = [in_holders.share_of(firsts[owners] + side, self._anchors.take(at)) for side in (0, 1)]
        self._open[at[np.minimum(*shares) > limits.majority]] = False

    def _siblings(self) -> Indices:
        """Return, pair after pair, each topic's most significant two anchors of one attribute and depth."""
        at = np.flatnonzero(self._anchors["size"] == 1)
        singles = self._anchors.take(at)
        order = np.lexsort((singles["depth"], singles["attribute"], singles["group"]))
        at, singles = at[order], singles.take(order)
        starts = run_starts(singles[["group", "attribute", "depth"]])
        firsts = np.flatnonzero(starts[:-1] & ~starts[1:])
        # Anchors are in order of topic and significance, so the lower the second's index the better.
        firsts = firsts[np.argsort(at[firsts + 1])]
        firsts = firsts[run_starts(singles["group"][firsts])]
        return np.column_stack([at[firsts], at[firsts + 1]]).ravel()
