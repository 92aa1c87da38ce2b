"""Self-similarity (OT3): how much an author repeats themselves."""

import re
from collections.abc import Sequence

_NOT_PROSE = re.compile(r"https?://\S+|@[\w.]+")
# Words under four letters stand in for a list of stop words in each language. Chinese, Japanese and Korean
# are taken two characters at a time.
_WORD = re.compile(r"[\u3040-\ud7a3]{2}|[^\s\d!-/:-@\[-`{-~\u2000-\ud7a3]{4,}")


def self_similarity(texts: Sequence[str]) -> float:
    """The share of a text's words that an earlier text has too, averaged over all pairs; 0 below two texts.

    Counting the earlier texts that hold each word gives the sum over pairs in one pass.
    """
    earlier: dict[str, int] = {}
    shared, count = 0.0, 0
    for text in texts:
        if words := set(_WORD.findall(_NOT_PROSE.sub(" ", text).lower())):
            repeats = 0
            for word in words:
                repeats += (seen := earlier.get(word, 0))
                earlier[word] = seen + 1
            shared += repeats / len(words)
            count += 1
    return shared / (count * (count - 1) / 2) if count > 1 else 0.0
