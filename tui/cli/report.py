"""Does the work of the `report` command: reads, analyses, prints and exports."""

import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from trendtop.core.common.callbacks import Stage
from trendtop.core.history.episodes import Episodes
from trendtop.core.history.store import ResultStore
from trendtop.core.model.events import Gap
from trendtop.core.model.gaps import joined_gaps
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import InputCounts, Snapshot
from trendtop.core.runs.input_span import has_pipe
from trendtop.core.runs.intervals import run_intervals
from trendtop.core.runs.saved_input import analyse
from trendtop.core.wording.phrases import STOPPED_EARLY, slid_in_words, window_size
from trendtop.tui.cli.output import until_closed, write_json
from trendtop.tui.cli.progress import note, progress_bar


@dataclass(kw_only=True)
class Report:
    """Holds one run of `report`. With `every`, in seconds, it gives each interval; else the final window."""

    paths: Sequence[str]
    settings: Settings
    window_is_flag: bool
    """Whether the window was given for this run, and not by a variable or the config file."""
    by_topic: bool
    """Whether a ranking was asked for, so that topics lead and not storylines."""
    every: float | None
    cluster: str | None
    as_json: bool
    exports: Sequence[Path]
    overwrite: bool
    stopping: threading.Event

    def run(self) -> None:
        """Print the results, and write the exports even if printing fails. Their names are checked first."""
        if self.exports:
            from trendtop.core.exports import check_target
        for path in self.exports:
            check_target(path, self.overwrite, self.paths)
        if self.every is None:
            self._final_window()
        else:
            self._intervals(self.every)

    def _final_window(self) -> None:
        with progress_bar() as on_progress:
            engine = analyse(
                self.paths, self.settings, on_note=note, on_progress=on_progress, stopping=self.stopping
            )
            interrupted = self.stopping.is_set()
            on_progress(Stage.RANKING, None)
            snapshot = replace(engine.snapshot(), interrupted=interrupted)
        self._deliver([snapshot], snapshot, printed=False)
        if engine.window.has_slid:
            held = slid_in_words(self.settings, snapshot.window.posts, snapshot.input.posts)
            note(f"{held} For the rest, use a larger --window, or --every.")

    def _intervals(self, every: float) -> None:
        # A file may prove to need sorting and be read again, so its results wait for the end.
        piped = has_pipe(self.paths) and not self.cluster
        given, span = self.settings, self.settings.span
        whole = given.changed(window=timedelta(seconds=every))
        # A standing window was chosen with no thought of this interval, so it may not leave posts out.
        # Whether a number of posts does is known only afterwards, which is too late for a pipe.
        may_lose = span < every if span else piped or bool(self.cluster)
        if given.window is None or (may_lose and not self.window_is_flag):
            self.settings = whole
        results = self._read_intervals(every, piped)
        if results.left_out and not (self.window_is_flag or self.stopping.is_set()):
            self.settings = whole
            results = self._read_intervals(every, piped)
        if results.last:
            self._deliver(results, results.last, printed=piped)
        if results.last and results.left_out:
            note(
                f"The window ({window_size(self.settings)}) is shorter than an interval, so "
                f"{results.left_out:,} of the {results.last.input.posts:,} posts read are in no result."
            )

    def _read_intervals(self, every: float, piped: bool) -> "_IntervalResults":
        def collect(snapshots: Iterator[Snapshot]) -> _IntervalResults:
            results = _IntervalResults(self.settings, every, stored=bool(self.exports) or not piped)
            taken = results.taking(snapshots, self.stopping)
            if piped:
                self._print(taken)
            if results.stored:
                for _ in taken:
                    pass
            return results

        run = partial(run_intervals, collect, self.paths, self.settings, every)
        if self.cluster:
            from trendtop.core.runs.cluster.run import run_on_cluster

            run = partial(run_on_cluster, collect, self.paths, self.settings, every, self.cluster)
        with progress_bar(shown=not (piped and sys.stdout.isatty())) as on_progress:
            return run(on_note=note, on_progress=on_progress, stopping=self.stopping)

    def _deliver(self, snapshots: Iterable[Snapshot], last: Snapshot, *, printed: bool) -> None:
        try:
            if not printed:
                self._print(snapshots)
            if last.interrupted:
                note(STOPPED_EARLY)
        finally:
            if self.exports:
                self._export(list(snapshots))

    def _export(self, snapshots: Sequence[Snapshot]) -> None:
        from trendtop.core.exports import STORYLINES_CSV, Provenance, export

        provenance = Provenance(self.settings, list(self.paths), every=self.every, by_topic=self.by_topic)
        for path in dict.fromkeys(self.exports):
            export(path, snapshots, provenance, overwrite=self.overwrite)
        for path in dict.fromkeys(self.exports):
            has_topic_rows = path.suffix.lower() == ".csv" and not path.name.lower().endswith(STORYLINES_CSV)
            is_partial = has_topic_rows and not self.by_topic and any(map(_has_unlisted_storyline, snapshots))
            advice = f"; its rows are topics, so for every storyline export {path.stem}{STORYLINES_CSV}"
            note(f"Wrote {path}{advice if is_partial else ''}")

    def _print(self, snapshots: Iterable[Snapshot]) -> None:
        with until_closed(sys.stdout):
            if self.as_json:
                for snapshot in snapshots:
                    write_json(snapshot)
                return
            from trendtop.tui.cli.tables import episodes_text, input_text, snapshot_text

            episodes, counts = Episodes(self.every, by_topic=self.by_topic), InputCounts()
            gaps: list[Gap] = []
            for snapshot in snapshots:
                episodes.add(snapshot)
                gaps = joined_gaps([*gaps, *snapshot.window.gaps])
                counts = snapshot.input
                print(snapshot_text(snapshot, by_topic=self.by_topic), end="", flush=True)
            ending = episodes_text(episodes.finish(), gaps) if self.every else ""
            print(input_text(counts) + ending, end="", flush=True)


class _IntervalResults:
    """Takes the snapshots of a run's intervals, and gives them again if they are `stored`."""

    def __init__(self, settings: Settings, every: float, *, stored: bool) -> None:
        self.stored, self._settings, self._every = stored, settings, every
        self.last: Snapshot | None = None
        self.left_out = 0
        """How many posts had left the window by the end of their own interval."""
        self._store = ResultStore(Snapshot, on_disk=True)

    def taking(self, snapshots: Iterable[Snapshot], stopping: threading.Event) -> Iterator[Snapshot]:
        """Yield snapshots as they are taken. If the run is stopped, the last of them says so."""
        for snapshot in snapshots:
            snapshot.interrupted = stopping.is_set()
            self._count(snapshot)
            self.last = snapshot
            if self.stored:
                self._store.add(len(self._store.times), snapshot)
            yield snapshot
        if stopping.is_set() and self.last and not self.last.interrupted:
            self.last = replace(self.last, interrupted=True)
            yield self.last

    def __iter__(self) -> Iterator[Snapshot]:
        interrupted = bool(self.last and self.last.interrupted)
        return (replace(snapshot, interrupted=interrupted) for snapshot in self._store)

    def _count(self, snapshot: Snapshot) -> None:
        arrived = snapshot.input.posts - (self.last.input.posts if self.last else 0)
        if (self._settings.span or 0) < self._every:
            self.left_out += max(arrived - (self._settings.capacity or snapshot.window.posts), 0)


def _has_unlisted_storyline(snapshot: Snapshot) -> bool:
    listed = {topic.topic for topic in snapshot.topics}
    return any(listed.isdisjoint(storyline.topics) for storyline in snapshot.storylines)
