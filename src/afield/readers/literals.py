"""Nested values that were written into one cell, as JSON or as Python prints them."""

import ast
import json
import warnings
from typing import Any

from afield.errors import AfieldError

_LONGEST_PYTHON = 1 << 16


def literal(text: str) -> Any:
    """The value that a cell spells, or the cell itself where it is plain text.

    >>> literal("{'lot': True}"), literal("u'free'"), literal("casual")
    ({'lot': True}, 'free', 'casual')
    """
    if not text.startswith(("{", "[", "'", '"', "u'", 'u"')):
        return text
    try:
        try:
            return json.loads(text, strict=False)
        except json.JSONDecodeError:
            with warnings.catch_warnings(action="ignore"):
                return ast.literal_eval(text[:_LONGEST_PYTHON])
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        raise AfieldError(f"{text[:40]!r} is neither JSON nor a Python value.") from None


def writable(text: str) -> str:
    """Without the halves of surrogate pairs, which an escape can spell but UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
