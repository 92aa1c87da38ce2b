"""Puts blanks in a real capture's records, so that each copy can be filled in differently.

Every copy has new ids, authors and handles. Each text, name and bio gains a word, and a hashtag or a profile
location that the capture has only once is new in each copy, so that no cache sees more repeats than it would.
Each author has another's date of joining and followers, or the copies of one would be a ring.
"""

import bz2
import json
import re
from collections import Counter
from functools import cache
from typing import Any, NamedTuple

from tools.common import corpus

Record = dict[str, Any]

CAPTURE = "sample-2019-07"
# The blanks.
COPY, WORD, MARK, SERIAL = "~~copy~~", "~~word~~", "~~mark~~", "~~serial~~"
TWITTER_TIME, ISO_TIME, MILLISECONDS = "~~twitter~~", "~~iso~~", "~~ms~~"
JOINED, FOLLOWERS = "~~joined~~", "~~followers~~"

_HASHTAG = re.compile(r"#\w+")
_MENTION = re.compile(r"@\w+", re.ASCII)
_TEXTS = ("text", "full_text")


class Capture(NamedTuple):
    """A real capture's records with their blanks, and the words that its texts use."""

    records: list[Record]
    """Tweets and delete notices, in the capture's order."""
    words: list[bytes]
    traits: list[tuple[bytes, bytes]]
    """For each tweet, when its author joined and how many follow them."""


def number(digits: str) -> str:
    """Return a string that `as_template` turns into a JSON number with these digits."""
    return f"<<{digits}>>"


def as_template(text: str) -> bytes:
    """Turn a record's blanks into fields for the % operator."""
    text = re.sub(r'"<<([\w~]+)>>"', r"\1", text.replace("%", "%%"))
    return re.sub(r"~~(copy|word|mark|serial|twitter|iso|ms|joined|followers)~~", r"%(\1)s", text).encode(
        "utf-8", "replace"
    )


@cache
def capture() -> Capture:
    """Read the real capture, and put blanks in its records."""
    paths = sorted((corpus() / "streams" / CAPTURE).glob("*.bz2"))
    records = [
        json.loads(line) for path in paths for line in bz2.decompress(path.read_bytes()).splitlines() if line
    ]
    tweets = [record for record in records if "user" in record]
    seen = Counter(
        name for tweet in tweets for name in {tweet["user"]["location"], *_HASHTAG.findall(tweet["text"])}
    )
    words = sorted(
        {word for tweet in tweets for word in re.findall(r"\b[a-z]{3,12}\b", tweet["text"], re.ASCII)}
    )
    traits = [
        (tweet["user"]["created_at"].encode(), b"%d" % tweet["user"]["followers_count"]) for tweet in tweets
    ]
    blanker = _Blanker({name for name, count in seen.items() if count > 1})
    for record in records:
        blanker.visit(record)
        timed = record.get("delete", record)
        timed["timestamp_ms"] = MILLISECONDS
        if "user" in record:
            record["created_at"] = TWITTER_TIME
            record["user"] |= {"created_at": JOINED, "followers_count": number(FOLLOWERS)}
    return Capture(records, [word.encode() for word in words], traits)


class _Blanker:
    def __init__(self, repeated: set[str]) -> None:
        self._repeated = repeated
        self._serials: dict[str, int] = {}

    def visit(self, record: Record) -> None:
        """Put blanks in a record and the records within it, in place."""
        for name, value in record.items():
            if isinstance(value, dict):
                self.visit(value)
            elif isinstance(value, list):
                for item in value:
                    if isinstance(item, dict):
                        self.visit(item)
            elif not value or not isinstance(value, str):
                continue
            elif name.endswith("id_str"):
                digits = 15 if len(value) > 11 else 6
                record[name] = f"1{COPY}{self._serials.setdefault(value, len(self._serials)):0{digits}}"
                if name.removesuffix("_str") in record:
                    record[name.removesuffix("_str")] = number(record[name])
            elif name.endswith("screen_name"):
                record[name] = value + COPY
            elif name in _TEXTS and "indices" not in record:
                text = _MENTION.sub(rf"\g<0>{COPY}", value)
                record[name] = f"{_HASHTAG.sub(self._hashtag, text)} {WORD}"
            elif name in ("name", "description") and "screen_name" in record:
                record[name] = f"{value} {WORD}"
            elif name == "location" and value not in self._repeated:
                record[name] = f"{value} {MARK}"

    def _hashtag(self, match: re.Match[str]) -> str:
        return match[0] if match[0] in self._repeated else match[0] + COPY
