"""The finished work of a search, a line at a time, so that an interruption loses none of it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import xxhash

from afield.data.splits import Folds
from afield.data.stored import to_tree
from afield.data.texts import Texts
from afield.errors import AfieldError
from afield.runtime import progress
from afield.runtime.files import check_writable

Figures = dict[str, float]


class Journal:
    """Figures by the key of the trial that gave them. With no file, they are only remembered."""

    def __init__(self, file: BinaryIO | None = None) -> None:
        self._file = file
        self.done: dict[str, Figures] = {}

    def add(self, key: str, figures: Figures) -> None:
        self.done[key] = figures
        if self._file:
            # The break comes first, so that a line cut short by a kill spoils no later one.
            line = b"\n" + json.dumps([key, figures]).encode()
            try:
                self._file.write(line)
            except OSError as error:
                self._file = None
                progress.note(f"The journal stops here ({error.strerror}). The search goes on.")


@contextmanager
def journal_at(path: str | Path | None, folds: Folds, search: str) -> Iterator[Journal]:
    """Open or resume a journal.

    A file is kept, and serves any search of the same folds. In a folder, the journal is named
    after the folds and the `search`, and is removed once the search has ended well.
    """
    if path is None:
        yield Journal()
        return
    mark, path = fingerprint(folds), Path(path)
    if temporary := path.is_dir():
        path /= f"tune-{xxhash.xxh3_128_hexdigest((mark + search).encode())}.jsonl"
    check_writable(path)
    heading = json.dumps({"afield_journal": mark}).encode()
    with path.open("a+b", buffering=0) as file:
        journal = Journal(file)
        if not os.fstat(file.fileno()).st_size:
            file.write(heading)
        else:
            file.seek(0)
            if file.read(len(heading)) != heading:
                raise AfieldError(
                    f"{path} is not a journal of this data, these folds and this version of "
                    "afield. Give another file, or delete that one to start afresh."
                )
            for line in file.read().splitlines():
                with suppress(ValueError, TypeError):
                    key, figures = json.loads(line)
                    journal.done[key] = figures
            progress.note(f"Resuming from {path}, which holds {len(journal.done):,} fits.")
        yield journal
    if temporary:
        path.unlink(missing_ok=True)


def fingerprint(folds: Folds) -> str:
    """Changes with anything that a model could learn from, or be tested on."""
    digest = xxhash.xxh3_128(version("afield").encode())

    def add(tree: Any) -> None:
        if isinstance(tree, np.ndarray):
            digest.update(str(tree.shape).encode())
            digest.update(np.ascontiguousarray(tree).ravel().view(np.uint8).data)
        elif isinstance(tree, dict | list):
            for part in tree.values() if isinstance(tree, dict) else tree:
                add(part)
        else:
            digest.update(repr(tree).encode())

    add(to_tree(folds))
    for reviews, words in folds.data.texts():
        add([reviews, Texts.of(words).encoded])
    return digest.hexdigest()
