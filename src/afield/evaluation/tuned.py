"""The small JSON file in which `afield tune` hands its best settings to `afield fit`."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from afield.errors import AfieldError
from afield.runtime.files import replacing

_MOST_BYTES = 64 << 20


class _Tuned(BaseModel):
    model: str
    settings: dict[str, Any]


def write_tuned(path: str | Path, model: str, settings: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps({"model": model, "settings": settings}, indent=2).encode() + b"\n")


def read_tuned(path: str | Path) -> tuple[str, dict[str, Any]]:
    """The model's name and its settings."""
    try:
        with Path(path).open("rb") as file:
            tuned = _Tuned.model_validate_json(file.read(_MOST_BYTES))
    except OSError as error:
        raise AfieldError(f"Cannot read {path}: {error.strerror}.") from error
    except ValidationError:
        raise AfieldError(
            f"{path} is not a result of `afield tune`. It should hold JSON such as "
            '{"model": "svd", "settings": {"factors": 20}}.'
        ) from None
    return tuned.model, tuned.settings
