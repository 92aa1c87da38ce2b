"""Gives each post the language that its service tagged it with, unless it has next to no prose."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from trendtop.core.enrich.markup import NOT_A_LINK
from trendtop.core.model.events import Post, ValuePath

# Codes that ISO 639 has withdrawn, and second codes for one language.
_RENAMED = {"in": "id", "iw": "he", "ji": "yi", "fil": "tl", "nb": "no", "nn": "no", "msa": "ms", "jp": "ja"}
# X uses the private range qaa to qtz for posts that are only media, tags or mentions.
_CODE = re.compile("(?!q[a-t][a-z])[a-z]{2,3}")
_NO_LANGUAGE = {"und", "zxx", "mul", "mis", "art", "xx", "nan", "na"}

_UNSPACED_LANGUAGES = frozenset({"ja", "zh", "yue", "ko", "th", "lo", "my", "km"})
_DEFAULT_GUESSES = frozenset({"tl", "id", "ht", "et", "cy"})
"""X's detector gives these tags to gibberish in Latin letters, so they need three plain words."""
ENGLISH = ("en",)

# Two words in a row, neither of them a tag, a mention or a link.
_TWO_WORDS = re.compile(rf" [^\w\s@#$]*+[^\W\d_][^\s\d/@#$]*+ ++{NOT_A_LINK}[^\W\d_][^\s\d]")
_UNSPACED_RUN = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3041-\u9fff\uac00-\ud7af]{2}"
)
_TAGS = re.compile(r"#\S+")
_THREE_PLAIN_WORDS = re.compile(rf" [A-Za-z][a-z]++[,.!?]*+ [a-z]++[,.!?]*+ {NOT_A_LINK}[a-z]")
_ENGLISH_WORD = re.compile(r" (?:the|and|this|with|for|on|at|of) ")


@lru_cache(1024)
def language_of(tag: str) -> ValuePath:
    """Return the ISO 639 code in a service's tag, such as ("en",) for "en-US"; empty if it has none."""
    code = unicodedata.normalize("NFKC", tag).strip().rstrip(".").lower().replace("_", "-").partition("-")[0]
    if not _CODE.fullmatch(code) or code in _NO_LANGUAGE:
        return ()
    return (_RENAMED.get(code, code),)


def languages(posts: Sequence[Post]) -> list[ValuePath]:
    """Return the language of each post; empty where it has no tag or too little prose."""
    return [code if code and _has_prose(text, code) else () for text, code in tagged_texts(posts)]


def tagged_texts(posts: Sequence[Post]) -> list[tuple[str, ValuePath]]:
    """Return each post's text and the language in its tag or attributes. A repost gives its original's."""
    return [
        (original.text, language_of(original.language or post.language or _given_tag(post)))
        if (original := post.repost_of) is not None and original.text
        else (post.text, language_of(post.language or _given_tag(post)) if post.text else ())
        for post in posts
    ]


def _given_tag(post: Post) -> str:
    given = post.attributes and post.attributes.get("language")
    return given if isinstance(given, str) else ""


def _has_prose(text: str, language: ValuePath) -> bool:
    """Tell whether a text has enough words, outside its tags and links, for its tag to be believed."""
    if language[0] in _UNSPACED_LANGUAGES:
        return bool(_UNSPACED_RUN.search(_TAGS.sub("", text) if "#" in text else text))
    text = text.replace("\u00a0", " ")
    # Tickers and company names get tagged as anything from Icelandic to Tagalog.
    if language[0] in _DEFAULT_GUESSES or ("$" in text and language != ENGLISH and text.isascii()):
        return bool(_THREE_PLAIN_WORDS.search(" " + text)) and not (
            "$" in text and _ENGLISH_WORD.search(text)
        )
    return bool(_TWO_WORDS.search(" " + text.replace("\n", " ")))
