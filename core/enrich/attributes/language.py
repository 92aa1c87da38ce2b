"""A post's language: the service's own tag, unless the post has next to no prose."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from trendtop.core.model.events import Post, ValuePath

# Codes that ISO 639 has withdrawn, and second codes for one language.
_RENAMED = {"in": "id", "iw": "he", "ji": "yi", "fil": "tl", "nb": "no", "nn": "no", "msa": "ms", "jp": "ja"}
_NO_LANGUAGE = {"und", "zxx", "mul", "mis", "art", "xx", "nan", "na"}

_UNSPACED_LANGUAGES = frozenset({"ja", "zh", "yue", "ko", "th", "lo", "my", "km"})
_DEFAULT_GUESSES = frozenset({"tl", "id", "ht", "et", "cy"})
"""What X's detector makes of Latin letters that are no language. These need three plain words."""
ENGLISH = ("en",)

# Two words in a row, neither of them a tag, a mention or a link.
_TWO_WORDS = re.compile(r" [^\w\s@#$]*+[^\W\d_][^\s\d/@#$]*+ ++(?!http)[^\W\d_][^\s\d]")
_UNSPACED_RUN = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u9fff\uac00-\ud7af]{2}")
_TAGS = re.compile(r"#\S+")
_PLAIN_WORDS = re.compile(r" [A-Za-z][a-z]++[,.!?]*+ [a-z]++[,.!?]*+ (?!http)[a-z]")
_ENGLISH_WORD = re.compile(r" (?:the|and|this|with|for|on|at|of) ")


@lru_cache(1024)
def language_of(tag: str) -> ValuePath:
    """The ISO 639 code in a service's tag: "en-US" is English."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    # X uses the private range qaa to qtz for posts that are only media, tags or mentions.
    if (
        not re.fullmatch("[a-z]{2,3}", code)
        or code in _NO_LANGUAGE
        or (len(code) == 3 and "qaa" <= code <= "qtz")
    ):
        return ()
    return (_RENAMED.get(code, code),)


def languages(posts: Sequence[Post]) -> list[ValuePath]:
    return [
        language if language and _has_prose(text, language) else () for text, language in tagged_texts(posts)
    ]


def tagged_texts(posts: Sequence[Post]) -> Iterator[tuple[str, ValuePath]]:
    """Each post's text and the service's tag for it; for a repost, its original's."""
    for post in posts:
        original = post.repost_of
        if original is not None and original.text:
            yield original.text, language_of(original.language or post.language)
        else:
            yield post.text, language_of(post.language)


def _has_prose(text: str, language: ValuePath) -> bool:
    if language[0] in _UNSPACED_LANGUAGES:
        return bool(_UNSPACED_RUN.search(_TAGS.sub("", text) if "#" in text else text))
    # Tickers and company names get tagged as anything from Icelandic to Tagalog.
    if language[0] in _DEFAULT_GUESSES or ("$" in text and language != ENGLISH and text.isascii()):
        return bool(_PLAIN_WORDS.search(" " + text)) and not ("$" in text and _ENGLISH_WORD.search(text))
    return bool(_TWO_WORDS.search(" " + text.replace("\n", " ")))
