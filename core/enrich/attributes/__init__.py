"""What can be told about a post and its author: location, device, language and the rest.

The names below load on first use, so that the console can import `words` without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trendtop.core.enrich.attributes.inference import Inference, Inferred

__all__ = ["Inference", "Inferred"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.inference"), name)
