"""Finds a location in a bio, since Bluesky and Mastodon profiles have no field for one."""

import re

_PHRASE = r"[^\s|•·;!?()/:][^\n|•·;!?()/]{1,60}"
_LABELLED = re.compile(
    rf"(?:📍|\b(?:location|standort|wohnort|ubicación|localização|lieu) ?:)[\s:\ufe0f]*({_PHRASE})", re.I
)
_IN_A_SENTENCE = re.compile(
    r"(?i:\b(?:(?:based|living|lives?|located|residing|lebe|lebt|wohne|wohnt|woon|woont) in"
    r"|(?:vivo|viviendo|vive) en|(?:moro|morando) em|(?:vit|vis|habite|basée?) à)(?: the)?) "
    # Capitals tell "living in New York" from "living in hope", and show where the name ends.
    r"((?:(?:St\. )?[A-ZÀ-Þ][\w'’-]+(?:,? (?:(?:de|do|am|upon) )?)?){1,5})"
)
_BASED = re.compile(r"((?:[A-ZÀ-Þ]\w+ ){0,2}[A-ZÀ-Þ]\w+)-based\b")
_JAPANESE = re.compile(r"([\u4e00-\u9fff]{2,6})在住")
# "Portland, OR" between separators. A longer tail could as well be "Writer, Mother".
_TOWN_AND_CODE = re.compile(r"(?:^|[\n|•·.] *)((?:[A-Z][a-z]+ ){0,2}[A-Z][a-z]+, [A-Z]{2,3}) *(?:$|[\n|•·.])")
# Each pattern is tried at every character, so a bio is first searched for a literal that its match must have.
_PATTERNS = (
    (re.compile("[📍:](?:(?<=📍)|(?<=(?i:[ntou ]):))"), _LABELLED),
    (re.compile(r" (?i:in|en|em|à) "), _IN_A_SENTENCE),
    (re.compile("-based"), _BASED),
    (re.compile("在住"), _JAPANESE),
    (re.compile(", [A-Z]{2}"), _TOWN_AND_CODE),
)
_SENTENCE_END = re.compile(r"(?<=\w{3})\. .*|\.$")
_MAX_BIO_CHARACTERS = 2000


def stated_location(bio: str) -> str:
    """Return the words of a bio that say where its writer lives, or "". They may not be a real place."""
    for clue, pattern in _PATTERNS:
        if clue.search(bio) and (match := pattern.search(bio, 0, _MAX_BIO_CHARACTERS)):
            return _SENTENCE_END.sub("", match[1]).strip(" ,")
    return ""
