"""From the bytes of a request to its fields, within limits that are checked before any work."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

from fastapi import HTTPException
from pydantic import ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Call

from afield.discovery.request import Fields, Request
from afield.errors import AfieldError, invalid

LARGEST_BODY = 1 << 20
DEEPEST = 6
MOST_ENTRIES = 5_000

F = TypeVar("F", bound=Fields)

_OPTION = re.compile(r"\(--([a-z]+)[ A-Z,]*\)")


async def received(call: Call) -> bytes:
    """A body that says that it is too large is refused unread."""
    body, promised = b"", int(call.headers.get("content-length", 0))
    if promised <= LARGEST_BODY:
        try:
            async for chunk in call.stream():
                if len(body := body + chunk) > LARGEST_BODY:
                    break
        except ClientDisconnect:
            raise HTTPException(400, "body: it was cut short.") from None
    if max(promised, len(body)) > LARGEST_BODY:
        raise HTTPException(413, f"body: send at most {LARGEST_BODY:,} bytes.")
    return body


def parsed(kind: type[F], body: bytes) -> F:
    try:
        fields = from_json(body, cache_strings="keys")
    except ValueError as error:
        raise HTTPException(400, f"body: this is not JSON in UTF-8 ({error}).") from None
    if not isinstance(fields, dict):
        raise AfieldError("body: send a JSON object.")
    if len(fields) > MOST_ENTRIES:
        raise AfieldError(f"body: its fields are {', '.join(kind.model_fields)}.")
    for name, value in fields.items():
        _check_shape(name[:80], value, 1)
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise invalid(error, kind.model_fields) from None


def places_in(request: Request) -> int:
    return len(request.exclude) + sum(len(member.history) for member in request.members)


def reworded(error: AfieldError, asked: Fields) -> AfieldError:
    """The model's refusal for someone who writes JSON: led by the field whose value it quotes."""
    message = _OPTION.sub(r"(`\1`)", str(error))
    for name, value in asked.model_dump(exclude_defaults=True).items():
        if any(repr(text) in message for text in _texts(value)):
            return AfieldError(f"{name}: {message}")
    return AfieldError(message)


def _check_shape(name: str, value: Any, depth: int) -> None:
    if not isinstance(value, list | dict):
        return
    if depth >= DEEPEST:
        raise AfieldError(f"{name}: nest at most {DEEPEST} levels deep.")
    if len(value) > MOST_ENTRIES:
        raise AfieldError(f"{name}: send at most {MOST_ENTRIES:,} entries.")
    for inner in value.values() if isinstance(value, dict) else value:
        _check_shape(name, inner, depth + 1)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
