"""Puts a storyline into words: what has happened, how it stands, and who cares."""

import re
from collections.abc import Sequence
from datetime import datetime

from trendtop.core.common.text import clean
from trendtop.core.model.snapshot import Community, HeadlinePost, Storyline
from trendtop.core.wording.attributes import describe
from trendtop.core.wording.numerals import minute, percent, times
from trendtop.core.wording.phrases import shortened

MAX_HEADLINE_LENGTH = 300
"""A whole post of Bluesky's or Twitter's fits. Mastodon's and X's may be thousands of characters long."""
MAX_WORD_LENGTH = 20
MAX_NAMED_TOPICS = 8
MIN_CHANGE = 1.5
"""One day differs from the next by less."""
_LINK = re.compile(r"https?://\S+")


def headline_text(headline: HeadlinePost) -> str:
    """Quote a headline on one line, without the links at its end."""
    words = clean(headline.text).split()
    while len(words) > 1 and _LINK.fullmatch(words[-1]):
        words.pop()
    text = shortened(whole := " ".join(words), MAX_HEADLINE_LENGTH)
    # The cut is moved back to the end of a word, in a script that has spaces.
    if text != whole and " " in text[-MAX_WORD_LENGTH:]:
        text = text.rpartition(" ")[0] + "…"
    return f"“{text}”"


def writer_of(headline: HeadlinePost) -> str:
    """Name a headline's writer as "@handle", or return "" if only an id is known, which tells nothing."""
    return f"@{headline.handle}" if headline.handle else ""


def breaking_in_words(storyline: Storyline, now: datetime | None) -> str:
    """Say "breaking since 07:03, 14× usual", with a date if it is not that of `now`; or "" if it is not."""
    if not storyline.breaking:
        return ""
    rise = f", {times(storyline.rise)} usual" if storyline.rise >= 1.5 else ""
    return f"breaking since {minute(storyline.since, now)}{rise}"


def against_yesterday(storyline: Storyline) -> str:
    """Say "3× yesterday", "as yesterday" or "below yesterday"; or "" if no store remembers that."""
    if storyline.yesterday is None:
        return ""
    if storyline.yesterday >= MIN_CHANGE:
        return f"{times(storyline.yesterday)} yesterday"
    return "as yesterday" if storyline.yesterday > 1 / MIN_CHANGE else "below yesterday"


def other_topics(title: str, topics: Sequence[str]) -> list[str]:
    """Return the topics that a storyline's title does not name."""
    return [topic for topic in topics if f", {topic}, " not in f", {title}, "]


def title_and_count(title: str, topics: Sequence[str]) -> str:
    """Follow a title with the number of the storyline's other topics: "Kestrel Bridge +4"."""
    others = other_topics(title, topics)
    return f"{title} +{len(others)}" if others else title


def other_topics_in_words(storyline: Storyline) -> str:
    """List the largest topics that a storyline's title does not name, and count the rest."""
    others = other_topics(storyline.title, storyline.topics)
    rest = len(others) - MAX_NAMED_TOPICS
    return ", ".join(others[:MAX_NAMED_TOPICS]) + (f" and {rest:,} more" if rest > 0 else "")


def community_in_words(community: Community) -> str:
    """Describe a community, with its share and the usual: "mostly people in Ottawa (71% against 3%)"."""
    shares = f"{percent(community.support)} against {percent(community.expected)}"
    return f"{describe(community.values, community.support)} ({shares})"
