"""Makes a storyline's title from the names of its topics."""

from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.words import name_word


def title_of(names: list[str], authors: list[int]) -> str:
    """Join the first name with up to two more that say something else, given each one's authors."""
    chosen = names[:1]
    for name, count in zip(names[1:], authors[1:], strict=True):
        if len(chosen) == THRESHOLDS.max_title_names or count < THRESHOLDS.min_title_share * authors[0]:
            break
        word = name_word(name)
        repeats = any(word in other or other in word for other in map(name_word, chosen))
        if not repeats and len(", ".join([*chosen, name])) <= THRESHOLDS.max_title_chars:
            chosen.append(name)
    return ", ".join(chosen)
