"""The built-in attributes, and the values that several layers must know. It loads no NumPy."""

SPORTS = ("baseball", "basketball", "football", "hockey")

BUILT_IN = ("location", "language", "gender", "age", "politics", *SPORTS, "device", "sentiment")

PRIVATE = frozenset({"age", "gender", "politics"})
"""These describe groups, and are never shown for an account."""


SENTIMENT = "sentiment"


HANDSETS = tuple(
    ("mobile", name) for name in ("iPhone", "iPad", "Android", "BlackBerry", "Windows Phone", "Nokia")
)
"""The services' own apps, which say what people own rather than what tool drives them."""


AGE_BANDS = ("under 13", "13-18", "19-22", "23-29", "30+")

AGE_BAND_STARTS = (13, 19, 23, 30)

MAX_AGE = 120
