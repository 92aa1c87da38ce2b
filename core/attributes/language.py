"""A post's language: the service's own tag, unless the post has next to no prose."""

import re
from collections.abc import Sequence
from functools import lru_cache

from trendtop.core.post import Post, ValuePath

# Codes that ISO 639 has withdrawn, and second codes for one language.
_RENAMED = {"in": "id", "iw": "he", "ji": "yi", "fil": "tl", "nb": "no", "nn": "no", "msa": "ms", "jp": "ja"}
_NO_LANGUAGE = {"und", "zxx", "mul", "mis", "art", "xx", "nan", "na"}

_PROSE = re.compile(
    r"(?:^|\s)[^\w\s@#$]*+[^\W\d_]++[^\w\s]*+\s++(?!http)[^\W\d_]{2}|(?:^|\s)[^\s#]*?[\u0e00-\u0e7f\u3041-\u9fff\uac00-\ud7af]{3}"
)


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
    has_prose = _PROSE.search
    return [
        language_of(tag)
        if (tag := (written := post.repost_of or post).language or post.language) and has_prose(written.text)
        else ()
        for post in posts
    ]
