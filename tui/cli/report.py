"""The `report` command's run: read, analyse, write."""

import shutil
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from trendtop.core.common.callbacks import Stage
from trendtop.core.common.text import json_line
from trendtop.core.engine import Engine
from trendtop.core.history.episodes import Episodes
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings, format_duration
from trendtop.core.model.snapshot import InputCounts, Snapshot
from trendtop.core.runs.intervals import interval_snapshots
from trendtop.core.runs.saved_input import analyse, run_on_input
from trendtop.tui.cli.progress import note, progress_bar

SPOOL_IN_MEMORY = 16 << 20


class Report:
    def __init__(
        self, paths: Sequence[str], settings: Settings, every: float | None, *, as_json: bool
    ) -> None:
        self._paths, self._settings, self._every, self._as_json = paths, settings, every, as_json
        self._exports: Sequence[Path] = ()
        self._overwrite = False
        self._kept: list[Snapshot] = []

    def export_to(self, paths: Sequence[Path], *, overwrite: bool) -> None:
        self._exports, self._overwrite = paths, overwrite
        for path in paths:
            from trendtop.core.exports import check_target

            check_target(path, overwrite, self._paths)

    def run(self, stopping: threading.Event, cluster: str | None) -> None:
        if self._every is None:
            self._final_window(stopping)
        else:
            self._intervals(self._every, stopping, cluster)
        if stopping.is_set():
            note("Stopped early: this covers only what had been read.")
        for path in self._exports:
            from trendtop.core.exports import Provenance, export

            provenance = Provenance(self._settings, list(self._paths), every=self._every)
            export(path, self._kept, provenance, overwrite=self._overwrite)
            note(f"Wrote {path}")

    def _final_window(self, stopping: threading.Event) -> None:
        with progress_bar() as on_progress:
            engine = analyse(
                self._paths, self._settings, on_note=note, on_progress=on_progress, stopping=stopping
            )
            on_progress(Stage.RANKING, None)
            snapshot = engine.snapshot()
        self._write([snapshot], sys.stdout.buffer)
        if engine.window.has_slid:
            span = self._settings.span
            size = (
                f"the last {format_duration(span)}" if span else f"the last {self._settings.capacity:,} posts"
            )
            note(
                f"The window ({size}) holds {snapshot.window.posts:,} of the "
                f"{snapshot.input.posts:,} posts read. For the rest, use a larger --window, or --every."
            )

    def _intervals(self, every: float, stopping: threading.Event, cluster: str | None) -> None:
        # A file may prove to need sorting and be read again, so its results wait for the end.
        flowing = not all(Path(path).is_file() or Path(path).is_dir() for path in self._paths)
        with SpooledTemporaryFile(SPOOL_IN_MEMORY) as spool:

            def write_intervals(engine: Engine, batches: Iterator[Batch]) -> None:
                spool.seek(0)
                spool.truncate()
                snapshots = _or_else_final(interval_snapshots(engine, batches, every), engine)
                self._write(_until(stopping, snapshots), sys.stdout.buffer if flowing else spool)

            with progress_bar(shown=not (flowing and sys.stdout.isatty())) as on_progress:
                if cluster:
                    from trendtop.core.runs.cluster import cluster_snapshots

                    snapshots = cluster_snapshots(
                        self._paths, self._settings, every, cluster, on_progress, note, stopping
                    )
                    self._write(snapshots, spool)
                else:
                    run_on_input(
                        write_intervals,
                        self._paths,
                        self._settings,
                        on_note=note,
                        on_progress=on_progress,
                        stopping=stopping,
                    )
            spool.seek(0)
            shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.buffer.flush()

    def _write(self, snapshots: Iterable[Snapshot], output: IO[bytes]) -> None:
        self._kept = []
        for piece in self._pieces(snapshots):
            output.write(piece if isinstance(piece, bytes) else piece.encode(sys.stdout.encoding, "replace"))
            output.flush()

    def _pieces(self, snapshots: Iterable[Snapshot]) -> Iterator[bytes | str]:
        snapshots = self._keeping(snapshots)
        if self._as_json:
            yield from map(json_line, snapshots)
            return
        from trendtop.tui.cli.tables import episodes_text, input_text, snapshot_text

        episodes, counts = Episodes(self._every), InputCounts()
        for snapshot in snapshots:
            episodes.add(snapshot)
            counts = snapshot.input
            yield snapshot_text(snapshot)
        yield input_text(counts)
        if self._every:
            yield episodes_text(episodes.finish())

    def _keeping(self, snapshots: Iterable[Snapshot]) -> Iterator[Snapshot]:
        for snapshot in snapshots:
            if self._exports:
                self._kept.append(snapshot)
            yield snapshot


def _until(stopping: threading.Event, snapshots: Iterator[Snapshot]) -> Iterator[Snapshot]:
    for snapshot in snapshots:
        yield snapshot
        if stopping.is_set():
            return


def _or_else_final(snapshots: Iterator[Snapshot], engine: Engine) -> Iterator[Snapshot]:
    """Scripts read the last line, so there is one even when no interval had a post."""
    yield next(snapshots, None) or engine.snapshot()
    yield from snapshots
