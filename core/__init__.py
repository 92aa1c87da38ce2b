"""Everything but the terminal: sources, the window and the analysis.

The names here are the Python API (docs/api.md). They load on first use, so that the command line,
which needs only `Settings`, starts without NumPy.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trendtop.core.common.errors import TrendtopError
    from trendtop.core.model.events import Account, Delete, Follow, Like, Post
    from trendtop.core.model.settings import Settings
    from trendtop.core.runs.saved_input import LoadingEngine as Engine
    from trendtop.core.runs.saved_input import analyse

__all__ = ["Account", "Delete", "Engine", "Follow", "Like", "Post", "Settings", "TrendtopError", "analyse"]

_HOMES = {
    "analyse": "runs.saved_input:analyse",
    "Engine": "runs.saved_input:LoadingEngine",
    "Settings": "model.settings:Settings",
    "TrendtopError": "common.errors:TrendtopError",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_HOMES.get(name, f'model.events:{name}')}")
