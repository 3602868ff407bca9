"""The model in service, and the change to a new one when its file is replaced.

What is mapped is always a private copy. Were it the operator's file, a `cp` over that would change
the arrays under a running request, or end the process with SIGBUS.
"""

import gc
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from afield.data import model_file
from afield.errors import AfieldError
from afield.recommender import Recommender
from afield.runtime import progress
from afield.web.atlas import Atlas
from afield.web.warming import warm

_POLL_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class Edition:
    """One warm model. A request keeps to the edition with which it began."""

    model: Recommender
    atlas: Atlas
    checksum: str

    @classmethod
    def load(cls, path: Path) -> "Edition":
        model = Recommender.load(path)
        warm(model)
        return cls(model, Atlas(model), model_file.checksum(path))

    @classmethod
    def of_copy(cls, path: Path, keep: Path | None = None) -> "Edition":
        """With `keep`, a copy that proves sound moves there, for other processes to map."""
        with tempfile.TemporaryDirectory(
            prefix="afield-", dir=keep and keep.parent, ignore_cleanup_errors=True
        ) as folder:
            copy = Path(folder) / "model"
            try:
                shutil.copyfile(path, copy)
                edition = cls.load(copy)
            except OSError as error:
                cause = error.strerror or "it is not a file"
                raise AfieldError(f"Cannot take a copy of the model {path}: {cause}.") from error
            except AfieldError as error:
                raise AfieldError(str(error).replace(str(copy), str(path))) from error
            if keep:
                copy.replace(keep)
        return edition


class Shelf:
    """Holds the edition of a file, and while `watched`, that of each sound replacement."""

    def __init__(self, path: Path, load: Callable[[Path], Edition] = Edition.of_copy) -> None:
        self._path, self._load = path, load
        self._tried = _stamp(path)
        self.edition = load(path)

    @contextmanager
    def watched(self) -> Iterator[None]:
        stop = threading.Event()
        threading.Thread(target=self._watch, args=[stop], daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _watch(self, stop: threading.Event) -> None:
        seen = self._tried
        while not stop.wait(_POLL_SECONDS):
            before, seen = seen, _stamp(self._path)
            # A file that changed since the last look may still be being written.
            if seen == before != self._tried:
                self._tried = seen
                self._change()
                # A model holds cycles, and would stay mapped until a full collection came round.
                stop.wait(_POLL_SECONDS)
                gc.collect()

    def _change(self) -> None:
        try:
            self.edition = self._load(self._path)
        except Exception as error:  # Whatever is wrong with the new file, the old model is sound.
            progress.note(f"Refused the new model, and kept the old one. {error}")
        else:
            progress.note(f"Switched to the new model ({self.edition.checksum}).")


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
