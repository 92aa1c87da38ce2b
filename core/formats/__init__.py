"""This package turns a file's decompressed bytes into events.

`recognise` works out how a file is written and returns a `Layout`, which cuts it into chunks and decodes
them. `decode_lines` decodes JSON Lines from a live service, where there is no file to recognise.
"""

from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.formats.recognition import recognise

__all__ = ["NoPosts", "decode_lines", "recognise"]
