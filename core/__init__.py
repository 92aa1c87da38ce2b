"""Everything but the terminal: sources, the window and the analysis.

The names here are the Python API (docs/api.md). They load on first use, so that the command line,
which needs only `Settings`, starts without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trendtop.core.engine import Engine
    from trendtop.core.errors import TrendtopError
    from trendtop.core.post import Account, Delete, Follow, Post
    from trendtop.core.saved_input import analyse
    from trendtop.core.settings import Settings

__all__ = ["Account", "Delete", "Engine", "Follow", "Post", "Settings", "TrendtopError", "analyse"]

_MODULES = {"analyse": "saved_input", "Engine": "engine", "Settings": "settings", "TrendtopError": "errors"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'post')}"), name)
