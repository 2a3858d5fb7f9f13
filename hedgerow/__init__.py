"""Reading lists, recommendations and edge-cache plans from one Neo4j graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hedgerow.recommender.steiner import SteinerSolver
    from hedgerow.schema.errors import HedgerowError

__all__ = ["HedgerowError", "SteinerSolver"]

# Resolved on first use, so that `hedgerow --help` loads neither numba nor the driver.
_MODULES = {
    "HedgerowError": "hedgerow.schema.errors",
    "SteinerSolver": "hedgerow.recommender.steiner",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hedgerow' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
