"""Classifies an English post as positive, negative or neutral, with a linear model over its words.

tools/train_sentiment.py fits the weights, and the probability that each class needs.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import repeat
from math import exp

import numpy as np
from msgspec import Struct

from trendtop.core.enrich.attributes.language import ENGLISH, tagged_texts
from trendtop.core.enrich.attributes.tokens import MAX_READ_CHARS, words_in
from trendtop.core.enrich.markup import NOT_WORDS
from trendtop.core.model.events import Post, ValuePath
from trendtop.core.model.tables import TABLES

POSITIVE, NEGATIVE, NEUTRAL = ("positive",), ("negative",), ("neutral",)
WEIGHT_UNIT = 0.02
"""The weights are stored as whole multiples of this."""
NEGATED = b"~"
"""Marks a word that follows a negation."""

_NEGATIONS = frozenset(
    b"not no never dont doesnt didnt isnt wasnt arent werent aint wont wouldnt shouldnt couldnt cant cannot "
    b"havent hasnt without hardly".split()
)
_FACE = re.compile(r"[:;=<](?:-?[()]|[DP3](?!\w))")
_HALF = 1 << 17
"""A word's two weights are packed into one number. Any sum of the lower ones lies within this of zero."""

# The commonest words of the languages that could pass for English, where English has no use for them.
_FOREIGN_WORDS = """
    de que el los las una por para con es mi te se lo yo eu um uma não nao meu vou com pra é je le les est pas
    et un une und ich das ist nicht der het een ik niet di yang aku ini itu ga ang ng mga ko che il bir ve
"""
_FOREIGN = frozenset(_FOREIGN_WORDS.encode().split())


class SentimentThresholds(Struct, frozen=True):
    """Holds the thresholds that are not fitted. The model must be fitted again if `negated_words` changes."""

    negated_words: int = 2
    """Words after a negation that count apart. Two reach the adjective in "not very good"."""
    min_english_share: float = 0.6
    """Untagged text is English above this share of known words, which leaves room for names and slang."""
    foreign_penalty: int = 3
    """Known words that one foreign word cancels, since many short words belong to several languages."""


THRESHOLDS = SentimentThresholds()


class SentimentModel:
    """Holds the fitted logistic regression, read from sentiment.npz."""

    def __init__(self) -> None:
        with np.load(TABLES / "sentiment.npz") as table:
            # Both weights in one whole number: one exact sum, whatever the order of the words.
            packed = (table["weights"].astype(np.int64) @ [2 * _HALF, 1]).tolist()
            # Equal weights share one object, which keeps the table in the processor's cache.
            packed = list(map({weight: weight for weight in packed}.__getitem__, packed))
            self.weights = dict(zip(table["features"].tobytes().split(b" "), packed, strict=False))
            self.min_polar, self.min_neutral = table["thresholds"].tolist()
        self.intercept: int = packed[-1]

    def classify(self, features: set[bytes]) -> ValuePath:
        """Return the class of a set of features; empty if no class is likely enough."""
        high, low = divmod(sum(map(self.weights.get, features, repeat(0)), self.intercept + _HALF), 2 * _HALF)
        # Each class's odds against neutral.
        positive, negative = exp(high * WEIGHT_UNIT), exp((low - _HALF) * WEIGHT_UNIT)
        total = 1 + positive + negative
        if positive >= self.min_polar * total:
            return POSITIVE
        if negative >= self.min_polar * total:
            return NEGATIVE
        return NEUTRAL if self.min_neutral * total <= 1 else ()


model = cache(SentimentModel)
"""Returns the one `SentimentModel`, which is loaded on first use."""


def sentiments(posts: Sequence[Post]) -> list[ValuePath]:
    """Return the sentiment of each post, or of its original; empty where it is not in English."""
    return [
        () if not text or (language and language != ENGLISH) else sentiment_of(text, bool(language))
        for text, language in tagged_texts(posts)
    ]


@lru_cache(1 << 12)
def sentiment_of(text: str, known_english: bool = False) -> ValuePath:
    """Return a text's sentiment; empty when the model is unsure, or the text is not plainly English."""
    features = (known_english or is_english(text)) and features_of(text)
    return model().classify(features) if features else ()


def features_of(text: str) -> set[bytes]:
    """Return a text's words, faces, emoji, ! and ?. Words after a negation are marked with `NEGATED`."""
    text = text[:MAX_READ_CHARS]
    words = words_in(text)
    features = set(words)
    if not _NEGATIONS.isdisjoint(features):
        negated = []
        for negation in features & _NEGATIONS:
            at = words.index(negation) + 1
            negated += words[at : at + THRESHOLDS.negated_words]
        features.difference_update(negated)
        features.update([NEGATED + word for word in negated])
    if "!" in text:
        features.add(b"!")
    if "?" in text:
        features.add(b"?")
    if ")" in text or "(" in text or "<3" in text or ":D" in text or ":P" in text:
        features.update([face.replace("-", "").encode() for face in _FACE.findall(text)])
    return features


def is_english(text: str) -> bool:
    """Guess whether untagged text is English: the model knows most of its words, and few are foreign."""
    words = words_in(NOT_WORDS.sub(" ", text[:MAX_READ_CHARS]))
    spare = sum(map(model().weights.__contains__, words)) - THRESHOLDS.min_english_share * len(words)
    return spare > 0 and spare > THRESHOLDS.foreign_penalty * sum(map(_FOREIGN.__contains__, words))
