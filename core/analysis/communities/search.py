"""From anchors to communities: each round climbs from every topic's most surprising anchor."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from trendtop.core.analysis.communities.background import Background
from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.matching import deepest, focus, holders
from trendtop.core.analysis.communities.memory import Memory
from trendtop.core.analysis.communities.rules import LEAST_KNOWN, reaches
from trendtop.core.analysis.communities.space import Rows, Space
from trendtop.core.analysis.communities.tally import NONE, Records, tally_of
from trendtop.core.common.arrays import Floats, Indices, Mask, locate, ranges, run_starts
from trendtop.core.common.hashing import Keys, scramble


class Policy(Protocol):
    needs_seed: bool
    """Whether its anchors have yet to be checked against the seeds."""

    def anchors(self, whole: Contrast, allowed: Mask) -> Records: ...

    def companions(self, within: Contrast, anchors: Records) -> Records: ...


@dataclass(frozen=True)
class Climb:
    """A tuple for each of some anchors. The anchors' `group` is a topic; the rest index the anchors."""

    anchors: Records
    rows: Rows
    seeds: Indices
    """How many it took to reach each anchor."""
    within: Contrast
    rungs: Records
    """Every value that an anchor's voters share, telling or not."""
    companions: Records
    """Those in the tuples, in order of group."""
    tones: Records
    """The sentiments, which describe the members without narrowing them."""
    members: Floats
    stands: Mask
    """False where a rival's tuple took its place."""

    def surprise(self) -> Floats:
        """Each tuple's log likelihood ratio for a voter, taking its values as independent."""
        anchors, companions = self.anchors, self.companions

        def log_expected(values: Records) -> Floats:
            return np.asarray(np.log((values["others"] + 0.5) / (values["others_known"] + 1)))

        support = anchors["share"] * self.members / anchors["count"]
        rest = np.bincount(companions["group"], log_expected(companions), len(anchors))
        return np.asarray(support * (np.log(support) - log_expected(anchors) - rest))


class Search:
    def __init__(
        self,
        space: Space,
        whole: Contrast,
        background: Background,
        policy: Policy,
        memory: Memory[bytes],
        keys: Keys,
    ) -> None:
        """`keys` name the topics' present states in the `memory`."""
        self._space, self._whole, self._background = space, whole, background
        self._policy, self._memory, self._keys = policy, memory, keys
        self._rules = whole.rules
        self.may_anchor = self._may_anchor()
        self.tried = policy.anchors(whole, self.may_anchor)
        anchors = self.tried[self.tried["telling"] & (self.tried["sharper"] | (self.tried["size"] == 1))]
        self._anchors = anchors.take(np.lexsort((anchors["key"], anchors["log_p"], anchors["group"])))
        self._open = np.ones(len(anchors), np.bool_)

    def run(self) -> list[Climb]:
        self._close_blends()
        climbs = []
        while self._open.any():
            at = np.flatnonzero(self._open)
            chosen = self._sharpened(at[run_starts(self._anchors["group"][at])])
            self._open[chosen] = False
            climb = self._climb(self._anchors.take(chosen))
            for each in (climb, *self._challenge(climb)):
                self._close_covered(each)
                climbs.append(each)
        return climbs

    def _may_anchor(self) -> Mask:
        space, entries = self._space, self._whole.entries
        allowed = np.append(self._background.exists, False)[entries["group"]]
        allowed &= entries["attribute"] != space.sentiment
        allowed &= entries["known"] >= LEAST_KNOWN * np.append(space.rows.sizes, 0)[entries["group"]]
        for name, circular in space.topics.self_evidenced.items():
            if name in space.names and len(circular):
                allowed &= ~(circular[entries["group"]] & (entries["attribute"] == space.names.index(name)))
        return np.asarray(allowed)

    def _climb(self, anchors: Records) -> Climb:
        """Leaves out the anchors that no seed reaches."""
        space, rules = self._space, self._rules
        rows, seeds = holders(space, anchors)
        if self._policy.needs_seed:
            seeded = np.flatnonzero(seeds <= rules.seeds)
            anchors, rows, seeds = anchors.take(seeded), rows.only(seeded), seeds[seeded]
        keys = scramble(self._keys[anchors["group"]] + anchors["key"])
        tally = tally_of(space, rows, rules.floor, self._memory, keys)
        within = Contrast(tally, anchors["group"], rows.sizes, self._background, rules)

        rungs = self._policy.companions(within, anchors)
        rungs = rungs[rungs["attribute"] != anchors["attribute"][rungs["group"]]]
        good, tone = rungs["telling"] & rungs["sharper"], rungs["attribute"] == space.sentiment
        companions, members = focus(space, anchors, rows, rungs[good & ~tone], rules)
        tones = deepest(rungs[good & tone & (rungs["size"] == 1) & (rungs["nodes"][:, 0] != space.neutral)])
        stands = np.ones(len(anchors), np.bool_)
        return Climb(anchors, rows, seeds, within, rungs, companions, tones, members, stands)

    def _challenge(self, climb: Climb) -> list[Climb]:
        """Try the best anchor that most of each community shares, yet too few for its tuple.

        Four in five of those writing in German are in Germany, so the tuple is German alone. Nearly
        all in Germany write German, though, and that tuple is the more surprising.
        """
        owners, at = self._rivals(climb.anchors["group"])
        rivals, width = self._anchors.take(at), len(self._space.names)
        named = climb.companions["group"] * width + climb.companions["attribute"]
        new = locate(named, owners * width + rivals["attribute"]) == NONE
        new &= rivals["attribute"] != climb.anchors["attribute"][owners]
        new &= ~self._space.incidental[rivals["attribute"]]
        new &= climb.within.share_of(owners, rivals) > 0.5
        if not new.any():
            return []
        rival = self._climb(self._anchors.take(self._sharpened(at[new][run_starts(owners[new])])))
        owners = np.searchsorted(climb.anchors["group"], rival.anchors["group"])
        rival.stands[:] = rival.surprise() > climb.surprise()[owners]
        climb.stands[owners[rival.stands]] = False
        return [rival]

    def _rivals(self, topics: Indices) -> tuple[Indices, Indices]:
        """Each open anchor of the topics: its topic's place among them, and its own index."""
        at = np.flatnonzero(self._open)
        groups = self._anchors["group"][at]
        starts, stops = np.searchsorted(groups, topics), np.searchsorted(groups, topics, "right")
        return np.repeat(np.arange(len(topics)), stops - starts), at[ranges(starts, stops)]

    def _sharpened(self, chosen: Indices) -> Indices:
        """Swap each anchor for the deepest one that is nearly all of it: depth comes from the topic."""
        whole = self._whole
        owners, at = self._rivals(self._anchors["group"][chosen])
        outer, inner = self._anchors.take(chosen[owners]), self._anchors.take(at)
        parts = whole.tally.find(inner["group"][:, None], inner["attribute"][:, None], inner["nodes"])
        while (low := whole.entries["depth"][parts] > outer["depth"][:, None]).any():
            parts[low] = whole.parents[parts[low]]
        beneath = (whole.entries["node"][parts][:, :, None] == outer["nodes"][:, None, :]).any(2)
        fits = (inner["attribute"] == outer["attribute"]) & (inner["depth"] > outer["depth"])
        fits &= (beneath | (parts == NONE)).all(1)
        fits &= reaches(inner["share"], self._rules.keep * outer["share"])
        nearly_all = whole.nearly_all(inner, outer["count"], outer["share"])
        fits &= inner["sharper"] | (nearly_all & (inner["size"] == 1))

        owners, at = owners[fits], at[fits]
        order = np.lexsort((-self._anchors["depth"][at], owners))
        best = order[run_starts(owners[order])]
        sharpened = chosen.copy()
        sharpened[owners[best]] = at[best]
        return sharpened

    def _close_covered(self, climb: Climb) -> None:
        """Close the anchors that overlap a found community by more than ε of the topic."""
        owners, at = self._rivals(climb.anchors["group"])
        rivals, found = self._anchors.take(at), climb.anchors["share"][owners]
        overlap = climb.within.share_of(owners, rivals) * found
        allowed = np.minimum(self._rules.epsilon, np.minimum(rivals["share"], found) / 2)
        self._open[at[climb.stands[owners] & ~reaches(allowed, overlap)]] = False

    def _close_blends(self) -> None:
        """Close the anchors that would lump two communities into one.

        Two values of one attribute are one split value if their voters are otherwise alike. If
        they are not (women in Boston, men in Tokyo), whatever spans both describes neither.
        """
        pairs = self._siblings()
        if not len(pairs):
            return
        climb = self._climb(self._anchors.take(pairs))
        topics, companions = climb.anchors["group"], climb.companions
        firsts = np.flatnonzero(topics[1:] == topics[:-1])
        partners = np.arange(len(topics))
        partners[firsts], partners[firsts + 1] = firsts + 1, firsts

        others = partners[companions["group"]]
        lacking = climb.within.known_in(others, companions["attribute"])
        lacking &= climb.within.share_of(others, companions) < companions["share"] / 2
        firsts = firsts[np.isin(topics[firsts], topics[others[lacking]])]
        owners, at = self._rivals(topics[firsts])
        rivals = self._anchors.take(at)
        spans = [climb.within.share_of(firsts[owners] + side, rivals) > 0.5 for side in (0, 1)]
        self._open[at[spans[0] & spans[1]]] = False

    def _siblings(self) -> Indices:
        """For each topic that has any, its most surprising two anchors of one attribute and depth."""
        at = np.flatnonzero(self._anchors["size"] == 1)
        singles = self._anchors.take(at)
        order = np.lexsort((singles["depth"], singles["attribute"], singles["group"]))
        at, singles = at[order], singles.take(order)
        starts = run_starts(singles[["group", "attribute", "depth"]])
        firsts = np.flatnonzero(starts[:-1] & ~starts[1:])
        # Anchors are in order of topic and surprise, so the lower the second's index the better.
        firsts = firsts[np.argsort(at[firsts + 1])]
        firsts = firsts[run_starts(singles["group"][firsts])]
        return np.column_stack([at[firsts], at[firsts + 1]]).ravel()
