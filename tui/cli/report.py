"""What the `report` command does: read, analyse, print and export."""

import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from trendtop.core.common.callbacks import Stage
from trendtop.core.history.episodes import Episodes
from trendtop.core.history.store import ResultStore
from trendtop.core.model.settings import Settings, format_duration
from trendtop.core.model.snapshot import InputCounts, Snapshot
from trendtop.core.runs.intervals import run_intervals
from trendtop.core.runs.saved_input import analyse
from trendtop.tui.cli.output import write_json
from trendtop.tui.cli.progress import note, progress_bar


@dataclass
class Report:
    """One run of `report`. With `every`, in seconds, it gives each interval; otherwise the final window."""

    paths: Sequence[str]
    settings: Settings
    every: float | None
    cluster: str | None
    as_json: bool
    exports: Sequence[Path]
    overwrite: bool
    stopping: threading.Event

    def run(self) -> None:
        """Print the results, and then write the exports, whose names are checked before any reading."""
        if self.exports:
            from trendtop.core.exports import Provenance, check_target, export
        for path in self.exports:
            check_target(path, self.overwrite, self.paths)
        snapshots = self._final_window() if self.every is None else self._intervals(self.every)
        if self.stopping.is_set():
            note("Stopped early: this covers only what had been read.")
        for path in self.exports:
            provenance = Provenance(self.settings, list(self.paths), every=self.every)
            export(path, list(snapshots), provenance, overwrite=self.overwrite)
            note(f"Wrote {path}")

    def _final_window(self) -> Iterable[Snapshot]:
        with progress_bar() as on_progress:
            engine = analyse(
                self.paths, self.settings, on_note=note, on_progress=on_progress, stopping=self.stopping
            )
            on_progress(Stage.RANKING, None)
            snapshot = engine.snapshot()
        self._print([snapshot])
        if engine.window.has_slid:
            span = self.settings.span
            size = format_duration(span) if span else f"{self.settings.capacity:,} posts"
            note(
                f"The window (the last {size}) holds {snapshot.window.posts:,} of the "
                f"{snapshot.input.posts:,} posts read. For the rest, use a larger --window, or --every."
            )
        return [snapshot]

    def _intervals(self, every: float) -> Iterable[Snapshot]:
        # A file may prove to need sorting and be read again, so its results wait for the end.
        piped = not (self.cluster or all(Path(path).is_file() or Path(path).is_dir() for path in self.paths))

        def collect(snapshots: Iterator[Snapshot]) -> ResultStore[Snapshot]:
            store = ResultStore(Snapshot, on_disk=True)

            def keep(snapshot: Snapshot) -> Snapshot:
                if self.exports or not piped:
                    store.add(len(store.times), snapshot)
                return snapshot

            if piped:
                self._print(map(keep, snapshots))
            for snapshot in snapshots:
                keep(snapshot)
            return store

        run = partial(run_intervals, collect, self.paths, self.settings, every)
        if self.cluster:
            from trendtop.core.runs.cluster.run import run_on_cluster

            run = partial(run_on_cluster, collect, self.paths, self.settings, every, self.cluster)
        with progress_bar(shown=not (piped and sys.stdout.isatty())) as on_progress:
            store = run(on_note=note, on_progress=on_progress, stopping=self.stopping)
        if not piped:
            self._print(store)
        return store

    def _print(self, snapshots: Iterable[Snapshot]) -> None:
        if self.as_json:
            for snapshot in snapshots:
                write_json(snapshot)
            return
        from trendtop.tui.cli.tables import episodes_text, input_text, snapshot_text

        episodes, counts = Episodes(self.every), InputCounts()
        for snapshot in snapshots:
            episodes.add(snapshot)
            counts = snapshot.input
            print(snapshot_text(snapshot), end="", flush=True)
        print(
            input_text(counts),
            episodes_text(episodes.finish()) if self.every else "",
            sep="",
            end="",
            flush=True,
        )
