"""Whether an English post is positive, negative or neutral: a linear model over the words present.

tools/train_sentiment.py fits the weights, and chooses how sure a call must be.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import repeat
from math import exp

import numpy as np

from trendtop.core.attributes.built import TABLES
from trendtop.core.attributes.language import language_of
from trendtop.core.attributes.tokens import words_in
from trendtop.core.post import Post, ValuePath

POSITIVE, NEGATIVE, NEUTRAL = ("positive",), ("negative",), ("neutral",)
WEIGHT_UNIT = 0.001
NEGATED = b"~"
"""Marks a word that follows a negation."""
LONGEST_TEXT = 1000
"""Characters read. The model was fitted on short posts, and is too sure of itself on essays."""

_NEGATIONS = frozenset(
    b"not no never dont doesnt didnt isnt wasnt arent werent aint wont wouldnt shouldnt couldnt cant cannot "
    b"havent hasnt without hardly".split()
)
_NEGATION_REACH = 2
_FACE = re.compile(r"[:;=<](?:-?[()]|[DP3](?!\w))")
_SYMBOL = re.compile("[\u2000-\u2bff\ufe0f\U0001f000-\U0001faff]")
_LINK = re.compile(r"https?://\S*")
_HALF = 1 << 31

# The commonest words of the languages that could pass for English, where English has no use for them.
_FOREIGN = frozenset(
    "de que el los las una por para con es mi te se lo yo eu um uma não nao meu vou com pra é je le les est pas et "
    "un une und ich das ist nicht der het een ik niet di yang aku ini itu ga ang ng mga ko che il bir ve".encode().split()
)


class Model:
    def __init__(self) -> None:
        with np.load(TABLES / "sentiment.npz") as table:
            # Both weights in one whole number: one exact sum, whatever the order of the words.
            packed = (table["weights"].astype(np.int64) @ [1 << 32, 1]).tolist()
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
        sentiment_of(written.text, tag == ("en",))
        if (tag := language_of((written := _written(post)).language or post.language)) in (("en",), ())
        else ()
        for post in posts
    ]


def _written(post: Post) -> Post:
    original = post.repost_of
    return original if original is not None and original.text else post


@lru_cache(1 << 12)
def sentiment_of(text: str, known_english: bool = False) -> ValuePath:
    """Unknown when the model is unsure, or the text is not plainly English."""
    features = features_of(text)
    if not features or not (known_english or is_english(text)):
        return ()
    return model().call(features)


def features_of(text: str) -> set[bytes]:
    """Its words, those after a negation marked as such, and its faces and emoji."""
    text = text[:LONGEST_TEXT]
    words = _words_and_symbols(text)
    features = set(words)
    if not _NEGATIONS.isdisjoint(features):
        for at in [at for at, word in enumerate(words) if word in _NEGATIONS]:
            reach = slice(at + 1, at + 1 + _NEGATION_REACH)
            words[reach] = [NEGATED + word for word in words[reach]]
        features = set(words)
    if "!" in text:
        features.add(b"!")
    if "?" in text:
        features.add(b"?")
    if ")" in text or "(" in text or "<3" in text or ":D" in text or ":P" in text:
        features.update([face.replace("-", "").encode() for face in _FACE.findall(text)])
    return features


def _words_and_symbols(text: str) -> list[bytes]:
    if not text.isascii():
        text = text.replace("’", "")
        for symbol in set(_SYMBOL.findall(text)):
            text = text.replace(symbol, f" {symbol} ")
    return words_in(text)


def is_english(text: str) -> bool:
    """For sources that tag no language: most of its words are the model's, and next to none foreign."""
    words = [
        word for word in words_in(_SYMBOL.sub(" ", _LINK.sub("", text[:LONGEST_TEXT]))) if word[0] > ord("@")
    ]
    known, foreign = sum(map(model().weights.__contains__, words)), sum(map(_FOREIGN.__contains__, words))
    return known - 3 * foreign > 0.6 * len(words)
