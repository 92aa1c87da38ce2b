"""Names the built-in attributes, and the values that several layers must know. It loads no NumPy."""

SPORTS = ("baseball", "basketball", "football", "hockey")
SENTIMENT = "sentiment"
"""Names the one attribute that belongs to a post, and not to its author."""
LANGUAGE = "language"
INTEREST = "interest"
"""Names the one attribute that comes from whom an author attends to, and not from their own posts."""
BUILT_IN = (INTEREST, "location", LANGUAGE, "gender", "age", "politics", *SPORTS, "device", SENTIMENT)

TEXT_ATTRIBUTES = (SENTIMENT, LANGUAGE)
"""These describe a text, so a repost has its original's. All others describe its author."""

PRIVATE = frozenset({"age", "gender", "politics", INTEREST})
"""These describe groups, and are never shown for an account."""

UNLISTED_INTEREST = "unlisted"
"""The one value that all adult interest groups share, unless they are asked for."""
UNNAMED_INTEREST = "unnamed group"
"""With a number, the value of a group that has no subject to be named by."""

HANDSETS = tuple(
    ("mobile", name) for name in ("iPhone", "iPad", "Android", "BlackBerry", "Windows Phone", "Nokia")
)
"""These devices are the services' own apps, which say what people own rather than what tool they use."""

AGE_BANDS = ("under 13", "13-18", "19-22", "23-29", "30+")
AGE_BAND_STARTS = (13, 19, 23, 30)
"""Gives the first age, in years, of each band after the first."""
MAX_AGE = 120
"""A greater age is taken for a mistake."""


def is_named_interest(path: tuple[str, ...]) -> bool:
    """Tell whether a value of `interest` says who its people are."""
    return bool(path) and path[0] != UNLISTED_INTEREST and not path[0].startswith(UNNAMED_INTEREST)
