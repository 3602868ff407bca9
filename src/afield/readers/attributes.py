"""A place's attributes, in any of their published shapes, as words like "WiFi=free"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from afield.errors import AfieldError
from afield.readers import published
from afield.readers.literals import literal, writable

_DEEPEST = 8
_UNKNOWN = ("None", "", "Na", "nan")


def parse_attributes(text: str) -> list[str]:
    """From a mapping, or from a list such as ["WiFi: free"]. What is unknown is left out.

    >>> parse_attributes('''{"WiFi": "u'no'", "Parking": "{'lot': True}", "Caters": "None"}''')
    ['WiFi=no', 'BusinessParking.lot=true']
    """
    value = literal(text)
    if isinstance(value, str):
        value = [] if value in _UNKNOWN else re.split(r"[;|,]", value)
    if isinstance(value, list):
        parts = (re.split("[:=]", str(entry), maxsplit=1) for entry in value)
        value = {part[0]: part[1] if part[1:] else True for part in parts}
    if not isinstance(value, dict):
        raise AfieldError(f"{text[:40]!r} is not a set of attributes.")
    return [word for key, part in value.items() for word in of_attribute(str(key), part)]


def of_attribute(key: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        return _of_text(key, value)
    return tuple(_words(_name(key, grouped=isinstance(value, list)), value, 0))


@lru_cache(maxsize=1 << 14)
def _of_text(key: str, value: str) -> tuple[str, ...]:
    return tuple(_words(_name(key), value, 0))


@lru_cache(maxsize=1 << 10)
def _name(key: str, grouped: bool = False) -> str:
    """One spelling for every generation: "Wi-Fi" is "WiFi". Google's groups are not Yelp's."""
    group, dot, member = key.partition(".")
    name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\s/=-]+", group))
    return (name if grouped else published.RENAMED_ATTRIBUTES.get(name, name)) + dot + member


def _words(name: str, value: Any, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        raise AfieldError(f"The attribute {name[:40]!r} nests deeper than {_DEEPEST} levels.")
    value = literal(value.strip()) if isinstance(value, str) else value
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _words(f"{name}.{key}", part, depth + 1)
    elif isinstance(value, list):
        for part in value:
            yield writable(f"{name}.{_name(str(part), grouped=True)}=true")
    elif name and (word := str(value)) not in _UNKNOWN:
        yield writable(f"{name}={word.lower() if word in ('True', 'False') else word}")
