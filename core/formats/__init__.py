"""From a file's decompressed bytes to events."""

from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json.lines import decode_lines
from trendtop.core.formats.recognition import recognise

__all__ = ["NoPosts", "decode_lines", "recognise"]
