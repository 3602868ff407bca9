"""Places unlike anything a person has tried, and that they will still love.

Names are imported on first use, so that the command line starts without a numerical library.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "AfieldError": "afield.errors",
    "Dataset": "afield.data.dataset",
    "Recommender": "afield.recommender",
    "Request": "afield.discovery.request",
    "evaluate": "afield.evaluation.stars",
    "evaluate_discovery": "afield.evaluation.discovery",
    "inspect": "afield.evaluation.inspection",
    "read": "afield.readers",
    "star_model": "afield.ratings.star_model",
    "tune": "afield.evaluation.tuning",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'afield' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
