"""Finds the interest groups for a topic's story, in the last window of the input."""

from trendtop.core.analysis.interests import InterestTracker
from trendtop.core.model.batch import Batch, ControlEvent
from trendtop.core.model.settings import DEFAULT_WINDOW, Settings
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.interests import AuthorInterests
from trendtop.core.window.sliding import Window


class InputInterests:
    """Keeps a default window of an input from its first like or follow on. Most inputs have neither."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._window: Window | None = None

    def add(self, batch: Batch) -> None:
        """Take the input's next batch."""
        kinds = batch.controls["kind"]
        if self._window is None and ((kinds == ControlEvent.LIKE) | (kinds == ControlEvent.FOLLOW)).any():
            self._window = Window(DEFAULT_WINDOW, None)
        if self._window is not None:
            self._window.add(batch)

    def finish(self) -> AuthorInterests | None:
        """End the input, and return the groups of its last window's authors, if it has any."""
        window, self._window = self._window, None
        if window is None:
            return None
        window.evict()
        tracker = InterestTracker(window, attributes := AuthorAttributes(window), self._settings)
        tracker.apply(tracker.periodic.exact())
        return attributes.interests
