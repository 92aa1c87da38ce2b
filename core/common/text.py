"""Makes outside text safe to show, and folds names so that they can be compared."""

import json
import re
import unicodedata

import msgspec
from xxhash import xxh3_64_intdigest

# Control characters move the cursor; direction marks reorder the rest of the line; XML forbids the last two.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u206f\ud800-\udfff\ufffe\uffff]+"
)


def clean(text: str) -> str:
    """Return the text as one line, with a space for each run of characters that could steer a terminal."""
    return _UNSAFE.sub(" ", text)


def json_line(value: object) -> bytes:
    """Encode a value as one line of JSON, with its newline. Whatever `clean` removes is escaped."""
    line = msgspec.json.encode(value).decode()
    return (_UNSAFE.sub(lambda run: json.dumps(run[0])[1:-1], line) + "\n").encode()


def fold(name: str) -> str:
    """Return a form of a name that is the same for spellings that differ only in case or Unicode form."""
    if name.isascii():
        return name.lower()
    # Turkish İ folds to i and a dot above, which nobody types.
    return unicodedata.normalize("NFKC", name).casefold().replace("i\u0307", "i")


def key_of(text: str) -> int:
    """Return the key of a text, or 0 if it is empty."""
    return xxh3_64_intdigest(text.encode()) if text else 0
