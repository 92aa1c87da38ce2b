"""Sets the sizes past which input is refused. Each is far above real use."""

MAX_RECORD_BYTES = 64 << 20
"""One line, table row or JSON value. A full page of X search results takes about 4 MB."""

MAX_FRAME_BYTES = 2 << 30
"""A data frame saved as one JSON object, which is held whole. A million rows of forty columns take half."""

MAX_WORKBOOK_BYTES = 1 << 30
"""Unpacked. A sheet's million rows, of twenty columns each, take about this."""
MAX_WORKBOOK_MEMORY = 4 << 30
"""A sheet is held whole, with every empty cell up to its furthest."""

MAX_COLUMNS = 2000
MAX_ATTRIBUTES = 64
"""In one post."""

MAX_PATH_DEPTH = 8
"""Levels in an attribute's value."""

MAX_NAMES = 1000
"""Topics, or mentions, listed in one post."""

TOO_LONG = f"is longer than the limit of {MAX_RECORD_BYTES >> 20} MB"
TOO_DEEP = "nested deeper than the limit of about 1,000 levels"
