"""Builds common_words.txt: words that are usually in lower case, so that a capital does not make them names.

Usage: python -m tools.build_common_words WORD_LIST TOKENIZER

WORD_LIST is SCOWL's american-english (Debian's wamerican). TOKENIZER is the tokenizer.json of
XLM-RoBERTa, whose vocabulary gives the frequency of each spelling in a hundred languages.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tools.common import captured_tweets, sentiment_examples, write_rows
from trendtop.core.common.text import fold

WORD = re.compile(r"[^\W\d_]{2,}")
LATIN_OR_CYRILLIC = re.compile(r"[a-zß-ɏḀ-ỿ]{2,20}|[а-яёіїєґ]{2,20}")
MID_SENTENCE = re.compile(r"(?<=[\w,] )([^\W\d_]{2,})(?![\w…'’/:]|\.\w)")
MIN_WRITERS = 3
MIN_LOG_PROBABILITY = -12.2
"""The log probability below which most of the vocabulary is parts of words, or other languages."""


def main(word_list: Path, tokenizer: Path) -> None:
    """Write the table, weighing the word list, the tokenizer and the captured posts."""
    dictionary = set(word_list.read_text("utf-8").split())
    vocabulary = json.loads(tokenizer.read_text("utf-8"))["model"]["vocab"]
    pieces = {piece[1:]: score for piece, score in vocabulary if piece.startswith("▁")}
    seen, lower, capital = count_cases()

    def is_common(word: str) -> bool:
        title = word.title()
        writers = lower[word] + capital[word]
        share = lower[word] / max(writers, 1)
        on_the_web = pieces.get(word, -16) - pieces.get(title, -16)
        if word in dictionary and title not in dictionary:
            # Brands take ordinary words (Tinder), which both sources of counts then agree on.
            return seen[word] >= 2 and not (writers >= 10 and share < 0.1 and on_the_web < -1)
        if word in dictionary:
            return on_the_web > 0 or (writers >= 5 and share >= (0.3 if on_the_web > -1 else 0.6))
        if title in dictionary:
            # Many type names in lower case, but some names are also words of other languages.
            return on_the_web > 1 and (share >= 0.7 or not writers)
        if writers >= MIN_WRITERS:
            return share >= (0.9 if on_the_web < -1 else 0.6 if word in pieces else 0.7)
        return word in pieces and on_the_web > 0.5 and (word in seen or pieces[word] > MIN_LOG_PROBABILITY)

    words = [word for word in seen.keys() | pieces if LATIN_OR_CYRILLIC.fullmatch(word) and is_common(word)]
    write_rows("common_words.txt", [(fold(word),) for word in words])


def count_cases() -> tuple[Counter[str], Counter[str], Counter[str]]:
    """Count the uses of each word, and the writers who put it in lower case and in capitals mid-sentence."""
    seen: Counter[str] = Counter()
    uses: set[tuple[str, str]] = set()
    for text, writer in dict(texts()).items():
        prose = re.sub(r"https?://\S*|[@#$]\w+", "|", text)
        seen.update(WORD.findall(fold(prose)))
        words = MID_SENTENCE.findall(prose)
        capitalised = sum(not word.islower() for word in words)
        # Those who never press Shift, and those who always do, say nothing about a word.
        if not prose.islower() and capitalised <= 0.4 * len(words):
            uses.update((word, writer) for word in words)
    lower = Counter(fold(word) for word, _ in uses if word.islower())
    capital = Counter(
        fold(word) for word, _ in uses if not word.islower() and (len(word) < 5 or not word.isupper())
    )
    return seen, lower, capital


def texts() -> Iterator[tuple[str, str]]:
    """Yield each captured post, bio and training example, with its writer."""
    for tweet in captured_tweets():
        original = tweet.get("retweeted_status") or tweet
        yield (
            original.get("extended_tweet", {}).get("full_text") or original["text"],
            original["user"]["screen_name"],
        )
        yield tweet["user"].get("description") or "", tweet["user"]["screen_name"]
    for number, (_, text) in enumerate(sentiment_examples()):
        yield text, str(number)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
