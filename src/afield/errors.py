"""The one exception for a user's mistake, and the wording that its messages share."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError

_MOST_COMPARED = 1_000


class AfieldError(ValueError):
    """Something that the user can mend. The message names the cause and the mend."""


def closest(typed: str, choices: Iterable[str], limit: int = 5) -> str:
    """A sentence, with a leading space, that offers the choices nearest to a misspelt word."""
    from rapidfuzz import fuzz, process, utils

    typed, distinct = typed[:64], list(dict.fromkeys(choices))
    if len(distinct) > _MOST_COMPARED:
        # The careful scorer would hold a server for seconds, so a rough one sifts first.
        rough = process.cdist([typed], distinct, scorer=fuzz.ratio, processor=str.lower)[0]
        distinct = [distinct[at] for at in (-rough).argsort(kind="stable")[:_MOST_COMPARED]]
    found = process.extract(
        typed,
        distinct,
        scorer=fuzz.WRatio,
        processor=utils.default_process,
        limit=limit,
        score_cutoff=50,
    )
    return " Closest: " + "; ".join(name for name, _, _ in found) + "." if found else ""


def invalid(error: "ValidationError", known: Iterable[str]) -> AfieldError:
    """One message that names each field that pydantic refused."""
    faults = []
    for fault in error.errors()[:5]:
        field = ".".join(str(step)[:80] for step in fault["loc"])
        if fault["type"] == "extra_forbidden":
            faults.append(f"{field!r} is not known here. Choose from: {', '.join(known)}.")
        else:
            cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
            faults.append(f"{field}: {cause}." if field else f"{cause}.")
    return AfieldError(" ".join(faults))


def optional_module(name: str, extra: str) -> ModuleType:
    """Import a library that only one of afield's extras installs."""
    try:
        return import_module(name)
    except ImportError as error:
        raise AfieldError(
            f"This needs {name.partition('.')[0]}, from afield's `{extra}` extra. "
            f'In the afield checkout, run: pip install ".[{extra}]"'
        ) from error


def registered(what: str, name: str, package: str, classes: Mapping[str, str]) -> Any:
    """The class that a registry lists as "module.Class", imported now."""
    if name not in classes:
        hint = closest(name, classes, limit=1)
        raise AfieldError(f"No {what} is called {name!r}.{hint} Choose from: {', '.join(classes)}.")
    module, _, attribute = classes[name].rpartition(".")
    return getattr(import_module(f"{package}.{module}"), attribute)
