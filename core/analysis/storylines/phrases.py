"""Finds the phrases that stand out in a storyline's texts."""

import re
from collections import Counter
from collections.abc import Callable
from math import log

import numpy as np

from trendtop.core.analysis.storylines.words import LINK_OR_MENTION, stem_keys
from trendtop.core.common.arrays import Floats, Indices
from trendtop.core.common.text import clean, fold
from trendtop.core.model.decency import is_unfit_word
from trendtop.core.model.snapshot import Phrase

MAX_PHRASES = 10
MIN_PHRASE_LIFT = 6
"""A phrase starts and ends with words this many times commoner than usual. Long posts lift any word a bit."""
_MAX_PHRASE_WORDS = 3
_TOKEN = re.compile(r"[#$]\w+|(\w[\w\u0900-\u0963\u0971-\u0e4e]{0,23}+(?:['’-]\w+)?)(?!\w)|\w+|\S")


def phrases_in(texts: list[str], names: list[str], usual: Callable[[Indices], Floats]) -> list[Phrase]:
    """Return the runs of one to three words that recur in the texts and are unusual, the best first.

    `usual` gives the share of all texts that have each word, by its key. The storyline's `names` are known
    already, so a phrase needs a word that is not in them.
    """
    spelled = [_TOKEN.findall(LINK_OR_MENTION.sub("|", clean(text))) for text in texts]
    folded = [["" if is_unfit_word(word) else word for word in map(fold, words)] for words in spelled]
    in_texts = Counter(word for words in folded for word in set(words) if len(word) > 2)
    recurring = sorted(word for word, count in in_texts.items() if count > 1)
    # A share was learned for "don", not for "don't".
    stems = stem_keys([re.split("['’-]", word)[0] for word in recurring])
    shares = usual(np.array(stems, np.int64)).tolist()
    lifts = {word: in_texts[word] / len(texts) / share for word, share in zip(recurring, shares, strict=True)}
    telling = {word: log(lift) for word, lift in lifts.items() if lift > MIN_PHRASE_LIFT}

    counts: Counter[tuple[str, ...]] = Counter()
    spellings: dict[tuple[str, ...], str] = {}
    for words, as_written in zip(folded, spelled, strict=True):
        runs = {
            tuple(words[start:stop]): " ".join(as_written[start:stop])
            for start, word in enumerate(words)
            if word in telling
            for stop in range(start + 1, min(start + _MAX_PHRASE_WORDS, len(words)) + 1)
            if words[stop - 1] in telling and all(words[start:stop])
        }
        counts.update(runs.keys())
        spellings = runs | spellings

    scores = {
        run: count * sum(telling.get(word, 0) for word in run) * len(run) for run, count in counts.items()
    }
    used, phrases = set[str](), []
    named = {word for name in names for word in fold(name).lstrip("#$").split()}
    min_texts = 2 if len(texts) < 30 else 3
    for run in sorted((run for run in counts if counts[run] >= min_texts), key=lambda run: -scores[run]):
        if used.isdisjoint(run) and not named.issuperset(run):
            used.update(word for word in run if word in telling and word not in named)
            phrases.append(Phrase(text=spellings[run], share=round(counts[run] / len(texts), 3)))
    return phrases[:MAX_PHRASES]
