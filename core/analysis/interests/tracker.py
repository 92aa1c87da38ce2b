"""Keeps the window's authors in their interest groups as the stream goes on."""

from functools import partial

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.interests import inputs
from trendtop.core.analysis.interests.grouping import InterestGrouping, find_groups
from trendtop.core.analysis.interests.naming import Name, names_of, paths_of
from trendtop.core.analysis.periodic import Job, Periodic
from trendtop.core.model.attributes import INTEREST
from trendtop.core.model.decency import is_unfit_name
from trendtop.core.model.events import ValuePath
from trendtop.core.model.settings import Settings
from trendtop.core.model.topics import keys_meant
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.interests import AuthorInterests
from trendtop.core.window.sliding import Window, value_column
from trendtop.core.window.slots import NO_SLOT

MAX_NAME_CHARS = 24
"""A longer topic is a sentence run together, and too long for a name."""
MAX_OLD_NAMES = 2000
"""So many are remembered, so that a filter by one follows its group."""


class InterestTracker:
    """Finds the groups through `periodic`, and names them. `apply` gives them to the authors.

    Attributes
    ----------
    grouping : InterestGrouping or None
        The one that was applied last; None where there is too little to go on.
    paths : list
        The value of `interest` for each of its groups.
    """

    def __init__(self, window: Window, attributes: AuthorAttributes, settings: Settings) -> None:
        self.window, self._attributes, self._settings = window, attributes, settings
        self.periodic = Periodic[InterestGrouping | None](window, self.prepare, None)
        self.grouping: InterestGrouping | None = None
        self.paths: list[ValuePath] = []
        self._names: list[Name] = []
        self._renamed: dict[ValuePath, ValuePath] = {}

    def apply(self, grouping: InterestGrouping | None) -> None:
        """Name the groups of a result of `periodic`, and give the authors their values."""
        if grouping is self.grouping:
            return
        groups, earlier = grouping.groups if grouping else [], self.paths
        spellings = self._spellings({subject.key for group in groups for subject in group.subjects})
        self.grouping, self._names = grouping, names_of(groups, spellings, self._names)
        self.paths = paths_of(groups, self._names, adult=self._settings.adult)
        carried = [(group.predecessor, path) for group, path in zip(groups, self.paths, strict=True)]
        moved = {earlier[old]: path for old, path in reversed(carried) if old >= 0}
        renamed = {old: moved[new] for old, new in self._renamed.items() if new in moved} | moved
        self._renamed = {
            old: new for old, new in [*renamed.items()][-MAX_OLD_NAMES:] if old not in self.paths
        }
        interests = None
        if grouping:
            interests = AuthorInterests(
                grouping.accounts, grouping.levels.max(0), self.paths, grouping.support, self._renamed
            )
        self._attributes.give_interests(interests)

    def prepare(self, earlier: InterestGrouping | None) -> Job[InterestGrouping | None]:
        """Copy what the groups are found from, and return the job that finds them."""
        window = self.window
        # A group can tell somebody's politics, so it is withheld wherever that is.
        is_off = INTEREST in self._settings.without or not window.withheld.isdisjoint({INTEREST, "politics"})
        is_given = INTEREST in window.hierarchies and window.posts[value_column(INTEREST)].any()
        if is_given or is_off or not inputs.has_enough(window):
            return lambda: None
        copies = inputs.interactions_in(window), inputs.writing_in(window)
        return partial(find_groups, [copies], earlier, self._settings.seed)

    def _spellings(self, keys: set[int]) -> dict[int, str]:
        """Spell those of the topics that are still in the window, and fit to be in a name."""
        wanted = np.fromiter(keys - {*keys_meant(self._settings.mute).tolist()}, np.uint64)
        slots = self.window.topics.find(wanted).astype(np.int64)
        if not slots.any():
            return {}
        topics = Candidates.gather(self.window, slots[slots != NO_SLOT])
        names = {key: topics.name(topic) for topic, key in enumerate(topics.keys.tolist())}
        unfit = partial(is_unfit_name, adult=self._settings.adult)
        return {key: name for key, name in names.items() if len(name) <= MAX_NAME_CHARS and not unfit(name)}
