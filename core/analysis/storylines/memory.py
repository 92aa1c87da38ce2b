"""Holds what the storylines keep from one refresh to the next."""

import numpy as np

from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.analysis.storylines.carried import CarriedAuthorities
from trendtop.core.analysis.storylines.identity import Identities
from trendtop.core.analysis.storylines.past import Past
from trendtop.core.analysis.storylines.vectors import WordBackground
from trendtop.core.analysis.storylines.wording import Wordings
from trendtop.core.analysis.storylines.words import PostWords
from trendtop.core.window.sliding import Window


class StorylineMemory:
    """Keeps a run's identities, past and latest authorities, and caches that never change a result."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.identities = Identities()
        self.past = Past()
        self.authorities = CarriedAuthorities()
        self.finders: dict[int, CommunityFinder] = {}
        """For `Audiences`. The topics' own finder would forget their counts if it searched storylines too."""
        self.post_words = PostWords(window)
        self.name_words: RefreshCache[int] = RefreshCache()
        self.wordings = Wordings(window)

    def read_ahead(self) -> None:
        """Read the sample of the window's texts that this refresh will need, whatever its topics are."""
        WordBackground(self._window, self.post_words, np.zeros(0, np.int64))

    def start_refresh(self) -> None:
        """Drop what the last refresh did not use."""
        self.post_words.start_refresh()
        self.wordings.start_refresh()
        self.authorities.start_refresh()
        self.name_words.start_refresh(clear=False)
