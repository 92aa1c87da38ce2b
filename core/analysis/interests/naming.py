"""Names the groups: "photography", "#HazbinHotel & Alastor", "German-language".

A group whose subjects largely belong to one of the built-in themes is named by that. Any other is named by
its subjects themselves, so the table of themes can make a name plainer but is never needed.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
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

    `spellings` has the topics that are fit to be in a name. Groups of one theme or language that nothing sets
    apart share a name, and are then one value. A subgroup's name repeats nothing of its parent's.
    """
    names: dict[int, Name] = {}
    taken: set[str] = set()
    in_use: set[int] = set()
    # Parents come first and then, so that a newcomer cannot take a name in use, those that keep theirs.
    for is_top, keeping in ((True, True), (True, False), (False, True), (False, False)):
        for number, group in enumerate(groups):
            if (group.parent < 0) == is_top and number not in names:
                subgroups = [each for each in groups if each.parent == number]
                namer = _Namer(group, names.get(group.parent, Name()), subgroups, spellings, in_use)
                old = earlier[group.predecessor] if group.predecessor >= 0 else Name()
                choices = filter(namer.is_still_apt, [old]) if keeping else namer.choices()
                barred = taken if is_top else {names.get(group.parent, Name()).text}
                twin = None if keeping else namer.plainest()
                if name := next((each for each in choices if each.text not in barred), twin):
                    names[number] = name
                    taken.add(name.text)
                    if is_top and name.parts == (name.text,):
                        in_use.update(each.key for each in group.subjects[: THRESHOLDS.leading_subjects])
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
    """Proposes names for one group, whose parent has the name `above`.

    `in_use` has the leading subjects of the groups that a theme alone names, which cannot set this one apart.
    """

    def __init__(
        self,
        group: FoundGroup,
        above: Name,
        subgroups: list[FoundGroup],
        spellings: Mapping[int, str],
        in_use: set[int],
    ) -> None:
        self._spellings, self._in_use = spellings, in_use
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
        themes = [
            theme
            for theme in sorted(cues, key=lambda theme: -self._scores[theme])
            if cues[theme] > 1 and voices[theme] >= needed and theme not in (*above.parts, above.text)
        ]
        self._themes = [theme for theme in themes if self._scores[theme] >= enough]
        local = _local_themes(group, subjects, subgroups)
        leading = [*self._themes, *(_themes().get(each.key, "") for each in self._subjects), ""][0]
        if leading in local:
            self._widen(leading, themes, local, voices)

    def _widen(self, best: str, themes: list[str], local: list[str], voices: Counter[str]) -> None:
        """Name a group by more than its best theme, which is only one subgroup's.

        Another theme will do if it is nearly as strong and the whole group's, or stronger. Else a second
        subgroup's is added.
        """
        scores, least = self._scores, THRESHOLDS.min_wider_voices * voices[best]
        wider = [theme for theme in themes if theme not in local and voices[theme] >= least]
        wider += [theme for theme in themes if scores[theme] > scores[best]]
        pairs = [f"{best} & {theme}" for theme in local if theme != best and theme in themes]
        has_own_kind = any(best in theme != best for theme in local)  # "art" covers "furry art".
        if wider or (pairs and self._themes and not has_own_kind):
            scores.update(dict.fromkeys(pairs, scores.pop(best)))
            self._themes = wider or pairs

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

    def plainest(self) -> Name | None:
        """Return the name that its language or its best theme alone gives it, if it has either."""
        return next(self.choices()) if self._language or self._themes else None

    def choices(self) -> Iterator[Name]:
        """Yield names, best first. The later ones are for when a sibling has the earlier."""
        if self._language:
            yield Name(f"{value_name(LANGUAGE, (self._language,))}-language", (), self._language)
        if self._themes:
            theme = self._themes[0]
            yield self._name(theme, (theme,))
            # A tag or a theme's word lasts, where another name is the day's news.
            apart = [each for each in self._subjects if each.voices >= THRESHOLDS.min_strong_voices]
            apart = [each for each in apart if self._is_lasting(each) and each.key not in self._in_use]
            apart.sort(key=lambda each: -each.voices)
            for start, first in enumerate(apart):
                others = (each for each in apart[start + 1 :] if self._stands_beside(first, each))
                keys = tuple(each.key for each in (first, *islice(others, 1)))
                yield self._name(f"{theme} ({', '.join(map(self._spelled, keys))})", (theme, *keys))
            return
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
        dilutes = first.key in _themes() and second.key not in _themes()
        return not (alike or dilutes) and second.score >= THRESHOLDS.min_second_score * first.score

    def _is_lasting(self, subject: Subject) -> bool:
        return subject.key in _themes() or self._spellings[subject.key].startswith("#")

    def _stands_beside(self, first: Subject, second: Subject) -> bool:
        """Tell whether a second subject is of another theme than the first, and nearly as much used."""
        differs = _themes().get(first.key, first.key) != _themes().get(second.key, second.key)
        return differs and second.voices >= THRESHOLDS.min_wider_voices * first.voices


def _local_themes(group: FoundGroup, subjects: list[Subject], subgroups: list[FoundGroup]) -> list[str]:
    """Return the themes that one small subgroup accounts for, the largest subgroup's first."""
    local = []
    for subgroup in sorted(subgroups, key=lambda each: -each.authors):
        own = {each.key: each.voices for each in subgroup.subjects}
        inside, voices = Counter[str](), Counter[str]()
        for subject in subjects:
            if theme := _themes().get(subject.key):
                inside[theme] += own.get(subject.key, 0)
                voices[theme] += subject.voices
        needed = max(THRESHOLDS.min_local_share, THRESHOLDS.min_local_lift * subgroup.authors / group.authors)
        for theme, own_voices in inside.most_common(1):
            if own_voices >= max(needed * voices[theme], THRESHOLDS.min_strong_voices):
                local.append(theme)
    return local


@cache
def _themes() -> dict[int, str]:
    """Return the theme of each topic that is a cue for one, as a name or as a tag."""
    cues = [(cue, theme) for theme, names in rows_of("themes.tsv") for cue in names.split(";")]
    return {topic_key(sign + cue): theme for cue, theme in cues for sign in ("", "#")}
