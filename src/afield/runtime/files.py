"""Writing a file so that it is replaced whole or not at all."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from afield.errors import AfieldError


def check_writable(path: str | Path) -> None:
    """Refuse now, before any long work, a path that `replacing` could not write."""
    target = Path(path).resolve()
    with _explained(path):
        if target.is_dir():
            raise AfieldError(f"Cannot write {path}: it is a folder. Give a file name.")
        if not target.parent.is_dir():
            raise AfieldError(f"Cannot write {path}: there is no folder {target.parent}.")
        if target.exists() and not os.access(target, os.W_OK):
            raise AfieldError(f"Cannot write {path}: it is read-only. Choose another path.")
        if not _is_stream(path):
            tempfile.TemporaryFile(dir=target.parent).close()


def make_folder(path: str | Path) -> Path:
    """A folder that exists and can be written in."""
    folder = Path(path)
    if folder.exists() and not folder.is_dir():
        raise AfieldError(f"Cannot write in {path}: it is a file. Give a folder.")
    with _explained(path):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    return folder


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once the block has ended well."""
    if _is_stream(path):
        with _explained(path), Path(path).open("wb") as stream:
            yield stream
        return
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".afield-{secrets.token_hex(6)}.part")
    with _explained(path):
        try:
            with _drafting(draft) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _is_stream(path: str | Path) -> bool:
    """A pipe or a device is written to, never replaced."""
    return Path(path).is_fifo() or Path(path).is_char_device()


@contextmanager
def _drafting(draft: Path) -> Iterator[BinaryIO]:
    """On Linux the draft has no name until it is whole, so even a kill leaves nothing behind."""
    try:
        descriptors = os.open("/proc/self/fd", os.O_RDONLY)
    except OSError:
        descriptors = None
    try:
        nameless = descriptors and os.open(draft.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
    except OSError:
        nameless = None
    try:
        with os.fdopen(nameless, "wb") if nameless else draft.open("xb") as file:
            yield file
            if nameless:
                os.link(str(nameless), draft, src_dir_fd=descriptors)
    finally:
        if descriptors:
            os.close(descriptors)


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or str(error)
        raise AfieldError(f"Cannot write {path}: {cause}. Any earlier file is whole.") from error
