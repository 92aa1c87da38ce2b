"""The files to read, what is known of each, and the order in which they begin."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import inf
from pathlib import Path

from trendtop.core.common.callbacks import OnProgress, Stage
from trendtop.core.formats import NoPosts
from trendtop.core.formats.networks.recording import first_part, next_part, part_number, parts_of
from trendtop.core.model.settings import Settings
from trendtop.core.sources.files import File
from trendtop.core.sources.notes import Notes
from trendtop.core.sources.order import Disordered, Order
from trendtop.core.sources.pool import Executor
from trendtop.core.sources.probe import Damaged, FileProbe, probe_file

MOST_SURVEYED = 40
"""More files than this are sampled, in the hope that their names are in time order."""
_SAMPLED = 10


class Catalogue:
    def __init__(
        self,
        files: Sequence[File],
        settings: Settings,
        runner: Executor,
        notes: Notes,
        on_progress: OnProgress,
        *,
        trusting: bool,
    ) -> None:
        """Unless `trusting`, no file that may be sorted is taken to be in order."""
        self._settings, self._runner, self._notes, self._on_progress = settings, runner, notes, on_progress
        self._surveys: dict[File, FileProbe | NoPosts] = {}
        self._surprises_left = 2 if trusting else 0
        self.later_parts: dict[File, list[File]] = {}
        """For the first file of each rotated recording."""
        self.numbers = {file: number for number, file in enumerate(self._joining_parts(files))}
        self.by_name = trusting and len(self.numbers) > MOST_SURVEYED and self._sample_is_in_order()
        """Whether files are surveyed only as they are reached."""
        self._survey_all()
        if files and not self.known():
            if len(files) == 1:
                raise NoPosts(str(self._surveys[files[0]]))
            raise NoPosts(f"none of the {len(files):,} files holds posts; {self._surveys[files[0]]}")
        if files and all(found.first == inf for found in self.known()):
            raise NoPosts(f"{self.known()[0].file.name} holds only notices, such as deletes, and no posts")
        self._tell()

    def known(self) -> list[FileProbe]:
        """The files that were surveyed and hold posts."""
        surveys = (self._surveys.get(file) for file in self.numbers)
        return [found for found in surveys if isinstance(found, FileProbe)]

    def damaged(self) -> int:
        return sum(isinstance(found, Damaged) for found in self._surveys.values())

    def stored(self) -> int:
        """The bytes of the files that hold posts, or may."""
        firsts = [file for file in self.numbers if not isinstance(self._surveys.get(file), NoPosts)]
        return sum(part.size for file in firsts for part in [file, *self.later_parts.get(file, [])])

    def complete(self) -> None:
        """Learn what must be known before a pass."""
        self._survey_all()
        self._tell()

    def unordered(self) -> list[FileProbe]:
        return [found for found in self.known() if found.order is not Order.IN_TIME]

    def ordered(self) -> Iterator[FileProbe]:
        """The files that are in time order, by their first times."""
        if not self.by_name:
            in_time = [found for found in self.known() if found.order is Order.IN_TIME]
            yield from sorted(in_time, key=lambda found: found.first)
            return
        previous = -inf
        for found in self.surveyed(list(self.numbers)):
            if found.order is not Order.IN_TIME or found.first < previous:
                self.by_name = False
                raise Disordered(f"{found.file.name} is out of order; starting again, to put it in its place")
            previous = found.first
            yield found

    def surveyed(self, files: Sequence[File]) -> Iterator[FileProbe]:
        """Those of these files that hold posts."""
        for found in self._each(files):
            self._tell_of(found)
            if isinstance(found, FileProbe):
                yield found

    def disordered(self, found: FileProbe) -> None:
        """After a second surprise everything is sorted: each costs a new start."""
        self._surprises_left -= 1
        self._surveys[found.file] = replace(found, order=Order.IN_RUNS)
        self.by_name = False
        raise Disordered(f"{found.file.name} is not in time order; starting again, to sort it first")

    def _survey_all(self) -> None:
        if self.by_name:
            return
        unknown = [file for file in self.numbers if file not in self._surveys]
        for done, _ in enumerate(self._each(unknown), 1):
            self._on_progress(Stage.OPENING, done / len(unknown))
        if self._surprises_left <= 0:
            for found in self.known():
                if found.order is Order.IN_TIME and not found.layout.keeps_order:
                    self._surveys[found.file] = replace(found, order=Order.IN_RUNS)

    def _each(self, files: Sequence[File]) -> Iterator[FileProbe | NoPosts]:
        unknown = {
            file: partial(probe_file, file, self._settings) for file in files if file not in self._surveys
        }
        results = self._runner.ahead(unknown.values())
        for file in files:
            if file in unknown:
                self._surveys[file] = next(results)
            if isinstance(found := self._surveys[file], NoPosts) and file.named:
                raise found
            yield found

    def _tell(self) -> None:
        for found in self._surveys.values():
            self._tell_of(found)
        if not self.by_name:
            self._notes.sum_up()

    def _tell_of(self, found: FileProbe | NoPosts) -> None:
        if isinstance(found, NoPosts):
            self._notes.skipped(found)
        else:
            self._notes.layout(found.file.name, found.layout)

    def _sample_is_in_order(self) -> bool:
        files = list(self.numbers)
        spread = [files[(len(files) - 1) * step // _SAMPLED] for step in range(_SAMPLED + 1)]
        chosen = sorted({*files[:2], *spread, *files[-2:]}, key=self.numbers.__getitem__)
        sample = [found for found in self._each(chosen) if isinstance(found, FileProbe)]
        in_order = all(earlier.first < later.first for earlier, later in pairwise(sample))
        return len(sample) > 2 and in_order and all(found.order is Order.IN_TIME for found in sample)

    def _joining_parts(self, files: Sequence[File]) -> list[File]:
        """The files, less the later parts of recordings, which are read after the first and never merged."""
        families: dict[Path, list[File]] = {}
        for file in files:
            families.setdefault(first_part(Path(file.name)), []).append(file)
        for family in families.values():
            first, *later = sorted(family, key=lambda file: part_number(Path(file.name)))
            # Naming a recording as it was named when it was made means all of it.
            if first.named and not later and part_number(first.path) == 1 and next_part(first.path).exists():
                later = [File.at(path) for path in parts_of(Path(first.name))[1:]]
            if (
                later
                and isinstance(found := next(self._each([first])), FileProbe)
                and found.layout.keeps_order
            ):
                self.later_parts[first] = later
        joined = {part for later in self.later_parts.values() for part in later}
        return [file for file in files if file not in joined]
