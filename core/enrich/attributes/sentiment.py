"""Whether an English post is positive, negative or neutral: a linear model over the words present.

tools/train_sentiment.py fits the weights, and chooses how sure a call must be.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import repeat
from math import exp

import numpy as np

from trendtop.core.enrich.attributes.language import ENGLISH, tagged_texts
from trendtop.core.enrich.attributes.tokens import LONGEST_TEXT, words_in
from trendtop.core.model.events import Post, ValuePath
from trendtop.core.model.tables import TABLES

POSITIVE, NEGATIVE, NEUTRAL = ("positive",), ("negative",), ("neutral",)
WEIGHT_UNIT = 0.02
NEGATED = b"~"
"""Marks a word that follows a negation."""

_NEGATIONS = frozenset(
    b"not no never dont doesnt didnt isnt wasnt arent werent aint wont wouldnt shouldnt couldnt cant cannot "
    b"havent hasnt without hardly".split()
)
_NEGATION_REACH = 2
_FACE = re.compile(r"[:;=<](?:-?[()]|[DP3](?!\w))")
_NOT_PROSE = re.compile(r"[h@\d\u2000-\u2018\u201a-\u2bff\U0001f000-\U0001faff](?:(?<=h)ttps?:\S*|(?<!h)\w*)")
_HALF = 1 << 17

# The commonest words of the languages that could pass for English, where English has no use for them.
_FOREIGN_WORDS = """
    de que el los las una por para con es mi te se lo yo eu um uma não nao meu vou com pra é je le les est pas
    et un une und ich das ist nicht der het een ik niet di yang aku ini itu ga ang ng mga ko che il bir ve
"""
_FOREIGN = frozenset(_FOREIGN_WORDS.encode().split())


class Model:
    def __init__(self) -> None:
        with np.load(TABLES / "sentiment.npz") as table:
            # Both weights in one whole number: one exact sum, whatever the order of the words.
            packed = (table["weights"].astype(np.int64) @ [2 * _HALF, 1]).tolist()
            # Equal weights share one object, which keeps the table in the processor's cache.
            packed = list(map({weight: weight for weight in packed}.__getitem__, packed))
            self.weights = dict(zip(table["features"].tobytes().split(b" "), packed, strict=False))
            self.polar_from, self.neutral_from = table["thresholds"].tolist()
        self.intercept: int = packed[-1]

    def call(self, features: set[bytes]) -> ValuePath:
        high, low = divmod(sum(map(self.weights.get, features, repeat(0)), self.intercept + _HALF), 2 * _HALF)
        # Each class's odds against neutral.
        positive, negative = exp(high * WEIGHT_UNIT), exp((low - _HALF) * WEIGHT_UNIT)
        total = 1 + positive + negative
        if positive >= self.polar_from * total:
            return POSITIVE
        if negative >= self.polar_from * total:
            return NEGATIVE
        return NEUTRAL if self.neutral_from * total <= 1 else ()


@cache
def model() -> Model:
    return Model()


def sentiments(posts: Sequence[Post]) -> list[ValuePath]:
    return [
        () if language and language != ENGLISH else sentiment_of(text, bool(language))
        for text, language in tagged_texts(posts)
    ]


@lru_cache(1 << 12)
def sentiment_of(text: str, known_english: bool = False) -> ValuePath:
    """Unknown when the model is unsure, or the text is not plainly English."""
    features = (known_english or is_english(text)) and features_of(text)
    return model().call(features) if features else ()


def features_of(text: str) -> set[bytes]:
    """Its words, those after a negation marked as such, and its faces and emoji."""
    text = text[:LONGEST_TEXT]
    words = words_in(text)
    features = set(words)
    if not _NEGATIONS.isdisjoint(features):
        negated = []
        for negation in features & _NEGATIONS:
            at = words.index(negation) + 1
            negated += words[at : at + _NEGATION_REACH]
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
    """For sources that tag no language: most of its words are the model's, and next to none foreign."""
    words = words_in(_NOT_PROSE.sub(" ", text[:LONGEST_TEXT]))
    known, foreign = sum(map(model().weights.__contains__, words)), sum(map(_FOREIGN.__contains__, words))
    return known - 3 * foreign > 0.6 * len(words)
