"""The model file: a tree of JSON values and memory-mapped arrays.

    magic (8 bytes) | format version (u32) | length of the JSON (u64) | JSON | arrays | checksum

Numbers are little-endian. In the JSON, {"$array": [dtype, shape, offset]} stands for an array at
that offset from the first 64-byte boundary after the JSON. The checksum is the XXH3-64 of all that
comes before it.
"""

import json
import math
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from afield.errors import AfieldError
from afield.runtime.files import replacing

VERSION = 1
_MAGIC = b"\x89afield\n"
_OPENING = struct.Struct("<8sIQ")
_ALIGNMENT = 64
_CHECKSUM_BYTES = 8


def write(path: str | Path, tree: dict[str, Any]) -> None:
    checksum = xxhash.xxh3_64()
    with replacing(path) as file:
        for piece in _pieces(tree):
            checksum.update(piece)
            file.write(piece)
        file.write(checksum.digest())


def read(path: str | Path) -> dict[str, Any]:
    content = _mapped(path)
    _, version, length = _OPENING.unpack_from(content)
    if version > VERSION:
        raise AfieldError(
            f"{path} is in model format {version}, from a newer afield; this one reads up to "
            f"format {VERSION}. Upgrade afield."
        )
    if xxhash.xxh3_64_digest(memoryview(content)[:-_CHECKSUM_BYTES]) != content[-_CHECKSUM_BYTES:]:
        raise damaged(path)
    first = _aligned(_OPENING.size + length)

    def array(node: dict[str, Any]) -> Any:
        if "$array" not in node:
            return node
        kind, shape, offset = node["$array"]
        return np.frombuffer(content, kind, math.prod(shape), first + offset).reshape(shape)

    try:
        return json.loads(content[_OPENING.size : _OPENING.size + length], object_hook=array)
    except (ValueError, TypeError, RecursionError) as error:
        raise damaged(path) from error


def checksum(path: str | Path) -> str:
    """What tells one model from another."""
    return _mapped(path)[-_CHECKSUM_BYTES:].hex()


def damaged(path: str | Path) -> AfieldError:
    return AfieldError(f"{path} is damaged or cut short. Copy it again, or run `afield fit` anew.")


def _pieces(tree: dict[str, Any]) -> Iterator[bytes | memoryview]:
    arrays: dict[int, tuple[np.ndarray, int]] = {}  # by identity, so a shared one is kept once
    size = 0

    def placed(array: np.ndarray) -> dict[str, Any]:
        nonlocal size
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
            raise TypeError(f"a model file cannot hold {array!r}")
        if id(array) not in arrays:
            arrays[id(array)] = array, size
            size += _aligned(array.nbytes)
        return {"$array": [array.dtype.str, array.shape, arrays[id(array)][1]]}

    described = json.dumps(tree, default=placed, separators=(",", ":")).encode()
    opening = _OPENING.pack(_MAGIC, VERSION, len(described)) + described
    yield opening.ljust(_aligned(len(opening)), b"\0")
    for array, _ in arrays.values():
        yield np.ravel(array).view(np.uint8).data
        yield bytes(_aligned(array.nbytes) - array.nbytes)


def _mapped(path: str | Path) -> mmap.mmap:
    try:
        with Path(path).open("rb") as file:
            opening = file.read(_OPENING.size)
            if not opening.startswith(_MAGIC):
                raise AfieldError(f"{path} is not an afield model. Make one with `afield fit`.")
            if len(opening) < _OPENING.size:
                raise damaged(path)
            # Copy-on-write: processes share the pages, and since the arrays count as writable,
            # kernels are not compiled a second time for read-only ones.
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise AfieldError(f"Cannot open the model {path}: {error.strerror}.") from error


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT
