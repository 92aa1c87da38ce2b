"""This module names the groups: "photography", "#HazbinHotel & Alastor", "German-language".

A group whose subjects largely belong to one of the built-in themes is named by that. Any other is named by
its subjects themselves, so the table of themes can make a name plainer but is never needed.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count
from typing import NamedTuple

from trendtop.core.analysis.interests.grouping import FoundGroup
from trendtop.core.analysis.interests.subjects import Subject
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.text import fold
from trendtop.core.model.attributes import LANGUAGE, UNLISTED_INTEREST, UNNAMED_INTEREST
from trendtop.core.model.events import ValuePath
from trendtop.core.model.tables import rows_of
from trendtop.core.model.topics import topic_key
from trendtop.core.wording.attributes import value_name


class Name(NamedTuple):
    """Holds a group's name, "" if it has none, and the themes and topics' keys that it is made of."""

    text: str = ""
    parts: tuple[str | int, ...] = ()
    language: str = ""


def names_of(groups: list[FoundGroup], spellings: Mapping[int, str], earlier: list[Name]) -> list[Name]:
    """Name each group. One that carries on an `earlier` group keeps its name while that still describes it.

    `spellings` has the topics that are fit to be in a name. No two groups get the same name. Subgroups of one
    parent may, and are then one value. A subgroup's name repeats nothing of its parent's.
    """
    names: dict[int, Name] = {}
    taken: set[str] = set()
    # Parents come first and then, so that a newcomer cannot take a name in use, those that keep theirs.
    for is_top, keeping in ((True, True), (True, False), (False, True), (False, False)):
        for number, group in enumerate(groups):
            if (group.parent < 0) == is_top and number not in names:
                namer = _Namer(group, names.get(group.parent, Name()), spellings)
                old = earlier[group.predecessor] if group.predecessor >= 0 else Name()
                choices = filter(namer.is_still_apt, [old]) if keeping else namer.choices()
                if name := next((each for each in choices if not is_top or each.text not in taken), None):
                    names[number] = name
                    taken.add(name.text)
    return [names.get(number, Name()) for number in range(len(groups))]


def paths_of(groups: list[FoundGroup], names: list[Name], *, adult: bool) -> list[ValuePath]:
    """Return each group's value of `interest`. A subgroup without a name has its parent's.

    Unless `adult`, the adult groups share one value that says nothing of them.
    """
    paths: list[ValuePath] = []
    for number, (group, name) in enumerate(zip(groups, names, strict=True), 1):
        if group.is_adult and not adult:
            paths.append((UNLISTED_INTEREST,))
        elif group.parent < 0:
            paths.append((name.text or f"{UNNAMED_INTEREST} {number}",))
        else:
            above = paths[group.parent]
            paths.append((*above, name.text) if name.text and above == (names[group.parent].text,) else above)
    return paths


class _Namer:
    """Proposes names for one group, whose parent has the name `above`."""

    def __init__(self, group: FoundGroup, above: Name, spellings: Mapping[int, str]) -> None:
        self._spellings = spellings
        self._language = "" if group.language == above.language else group.language
        subjects = [each for each in group.subjects if each.key in spellings]
        self._scores = defaultdict[str | int, float](float)
        voices, cues = Counter[str](), Counter[str]()
        for subject in subjects:
            self._scores[subject.key] = subject.score
            if theme := _themes().get(subject.key):
                self._scores[theme] += subject.score
                voices[theme] += subject.voices
                cues[theme] += 1
        # What few of its people use may set a group apart, but does not describe it.
        needed = 0.0
        if group.parent >= 0 or self._language:
            needed = max(THRESHOLDS.min_strong_voices, THRESHOLDS.min_strong_share * group.authors)
        self._subjects = [
            each
            for each in subjects
            if each.voices >= needed
            and each.score >= max(THRESHOLDS.min_name_score, THRESHOLDS.min_score_per_voice * each.voices)
            # Within a group, a name in the news sets apart only those who saw one post about it.
            if group.parent < 0 or spellings[each.key].startswith("#")
            if each.key not in above.parts and _themes().get(each.key) not in above.parts
        ]
        enough = THRESHOLDS.min_theme_share * sum(subject.score for subject in subjects)
        self._themes = [
            theme
            for theme in sorted(cues, key=lambda theme: -self._scores[theme])
            if cues[theme] > 1 and voices[theme] >= needed and self._scores[theme] >= enough
            if theme not in above.parts
        ]

    def is_still_apt(self, name: Name) -> bool:
        """Tell whether a name from the last tick is nearly as good as the best new one."""
        best = next(self.choices(), Name())
        if not name.text or name.language != self._language:
            return False
        if not name.parts:
            return True
        if self._themes and not isinstance(name.parts[0], str):
            return False
        scores = [self._scores[part] for part in name.parts]
        return all(scores) and scores[0] >= THRESHOLDS.min_kept_score * self._scores[(*best.parts, 0)[0]]

    def choices(self) -> Iterator[Name]:
        """Yield names, best first. The later ones are for when a sibling has the earlier."""
        if self._language:
            yield Name(f"{value_name(LANGUAGE, (self._language,))}-language", (), self._language)
        if self._themes:
            theme = self._themes[0]
            yield self._name(theme, (theme,))
            for subject in self._subjects:
                if _themes().get(subject.key) != theme and subject.voices >= THRESHOLDS.min_strong_voices:
                    yield self._name(f"{theme} ({self._spelled(subject.key)})", (theme, subject.key))
            yield from (self._name(f"{theme} {number}", (theme,)) for number in count(2))
        for start, first in enumerate(self._subjects):
            seconds = (each.key for each in self._subjects[start + 1 :] if self._adds_to(first, each))
            keys = (first.key, *filter(None, [next(seconds, 0)]))
            plain = dict.fromkeys(_themes().get(key) or self._spelled(key) for key in keys)
            yield self._name(" & ".join(plain), keys)
            yield self._name(" & ".join(map(self._spelled, keys)), keys)

    def _name(self, text: str, parts: tuple[str | int, ...]) -> Name:
        spoken = value_name(LANGUAGE, (self._language,))
        return Name(
            f"{text} ({spoken})" if self._language and spoken not in text else text, parts, self._language
        )

    def _spelled(self, key: int) -> str:
        return unicodedata.normalize("NFKC", self._spellings[key])

    def _adds_to(self, first: Subject, second: Subject) -> bool:
        """Tell whether a second subject is strong enough for the name, and no variant of the first."""
        one, other = (re.sub(r"\W", "", fold(self._spellings[each.key])) for each in (first, second))
        alike = one in other or other in one or one[:5] == other[:5]
        return not alike and second.score >= THRESHOLDS.min_second_score * first.score


@cache
def _themes() -> dict[int, str]:
    """Return the theme of each topic that is a cue for one, as a name or as a tag."""
    cues = [(cue, theme) for theme, names in rows_of("themes.tsv") for cue in names.split(";")]
    return {topic_key(sign + cue): theme for cue, theme in cues for sign in ("", "#")}
