"""Where a topic's people are, on a small map of the world."""

from collections import Counter
from collections.abc import Callable

from trendtop.core.model.events import ValuePath
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import value_name
from trendtop.tui.console.draw.lines import Line, paragraph, squeezed
from trendtop.tui.console.draw.world import world_map
from trendtop.tui.console.widgets.pane import Pane
from trendtop.tui.console.widgets.posts import as_of, why_no_detail

LOAD_DELAY = 0.1


class Places(Pane):
    TITLE = "Places"

    def __init__(self) -> None:
        super().__init__()
        self._coordinates: Callable[[ValuePath], tuple[float, float] | None] | None = None
        self._loading = False

    def _start_loading(self) -> None:
        self.run_worker(self._load, thread=True)

    def _load(self) -> None:
        """In a thread, since the gazetteer would hold up the keys."""
        from trendtop.core.enrich.attributes.places import coordinates

        coordinates(("CA", "Ontario", "Ottawa"))
        self._coordinates = coordinates

    def on_worker_state_changed(self) -> None:
        self.redraw()

    def heading(self) -> Line:
        return as_of(self.view)

    def footing(self) -> Line:
        detail = self.view.detail
        parts: list[tuple[int, Line]] = [
            (0, [(value_name("location", place.path), "place"), (f" {numerals.short(place.authors)}", "dim")])
            for place in (detail.places[:5] if detail else [])
        ]
        return squeezed(parts, self.size.width - 6, " · ")

    def draw(self, width: int, height: int) -> list[Line]:
        detail = self.view.detail
        if not (detail and detail.places):
            return paragraph(
                "None of its people could be placed." if detail else why_no_detail(self.view), width
            )
        if not self._loading:
            self._loading = True
            # Not before the screen is up: the thread would slow its drawing.
            self.set_timer(LOAD_DELAY, self._start_loading)
        people: Counter[tuple[float, float]] = Counter()
        for place in detail.places:
            if self._coordinates and (point := self._coordinates(place.path)):
                people[point] += place.authors
        return world_map(people, width, height)
