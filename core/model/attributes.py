"""Names the built-in attributes, and the values that several layers must know. It loads no NumPy."""

SPORTS = ("baseball", "basketball", "football", "hockey")
SENTIMENT = "sentiment"
"""Names the one attribute that belongs to a post, and not to its author."""
BUILT_IN = ("location", "language", "gender", "age", "politics", *SPORTS, "device", SENTIMENT)

PRIVATE = frozenset({"age", "gender", "politics"})
"""These describe groups, and are never shown for an account."""

HANDSETS = tuple(
    ("mobile", name) for name in ("iPhone", "iPad", "Android", "BlackBerry", "Windows Phone", "Nokia")
)
"""These devices are the services' own apps, which say what people own rather than what tool they use."""

AGE_BANDS = ("under 13", "13-18", "19-22", "23-29", "30+")
AGE_BAND_STARTS = (13, 19, 23, 30)
"""Gives the first age, in years, of each band after the first."""
MAX_AGE = 120
"""A greater age is taken for a mistake."""
