"""Dataclasses to a tree of JSON values and arrays, and back.

The types come from the code's own annotations and never from the file, so loading runs nothing
that a file chooses. A field may be an array, a JSON scalar, a pydantic model, a dataclass, a named
tuple, or a list, a dict by name or an optional of those. `metadata={"stored": False}` leaves a
field out.
"""

from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

T = TypeVar("T")


def to_tree(value: Any) -> Any:
    if is_dataclass(value):
        return {name: to_tree(getattr(value, name)) for name in _stored_names(type(value))}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return to_tree(value._asdict())
    if isinstance(value, dict):
        return {name: to_tree(part) for name, part in value.items()}
    if isinstance(value, list):
        return [to_tree(part) for part in value]
    if isinstance(value, np.generic):
        return value.item()
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else value


def from_tree(kind: type[T], tree: Any) -> T:
    return _rebuilt(kind, tree)


def _rebuilt(kind: Any, tree: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if tree is None:
        return None
    if origin in (Union, UnionType):
        return _rebuilt(next(part for part in arguments if part is not NoneType), tree)
    if origin is list:
        return [_rebuilt(arguments[0], part) for part in tree]
    if origin is dict:
        return {name: _rebuilt(arguments[1], part) for name, part in tree.items()}
    if isinstance(kind, type) and (is_dataclass(kind) or issubclass(kind, tuple)):
        hints = _hints(kind)
        return kind(**{name: _rebuilt(hints[name], part) for name, part in tree.items()})
    return kind.model_validate(tree) if hasattr(kind, "model_validate") else tree


def _stored_names(kind: type) -> list[str]:
    return [part.name for part in fields(kind) if part.metadata.get("stored", True)]


_hints = cache(get_type_hints)
