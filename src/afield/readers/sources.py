"""Where bytes come from: a file, perhaps compressed or inside archives. Nothing goes to disk."""

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from afield.errors import AfieldError
from afield.readers import limits

_COMPRESSIONS = {".gz": "gzip", ".tgz": "gzip", ".bz2": "bz2", ".xz": "xz"}
# zipfile raises RuntimeError for a password, and for a method that it lacks.
_DAMAGE = (EOFError, RuntimeError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Source:
    """Bytes that can be opened again and again, in this process or another."""

    name: str  # as the user would write it
    path: Path
    stamp: tuple[int, int]  # size, and time of the last change
    members: tuple[str, ...] = ()  # the way down through archives
    piped: bytes | None = field(default=None, repr=False)

    @classmethod
    def at(cls, where: str | os.PathLike[str]) -> "Source":
        name = os.fspath(where)
        path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (pathlib's can raise)
        with _explained(name):
            status = path.stat()
            source = cls(name, path, (status.st_size, status.st_mtime_ns))
            if path.is_file() or path.is_dir():
                return source
            with path.open("rb") as pipe:
                piped = _held(pipe, name)
        return replace(source, stamp=(len(piped), 0), piped=piped)

    @property
    def file_name(self) -> str:
        """Its last name in lower case, without the ending that compression added."""
        return _plain_name(self.members[-1] if self.members else self.path.name)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.file_name).suffix

    @property
    def is_bare(self) -> bool:
        """Whether the file on disk is the bytes themselves."""
        packed = self.members or self.path.suffix.lower() in _COMPRESSIONS
        return self.piped is None and not packed

    @property
    def holds_files(self) -> bool:
        return self.suffix in (".zip", ".tar") or (not self.members and self.path.is_dir())

    @property
    def in_tar(self) -> bool:
        """A tar has no index, so looking further in it means reading all that lies between."""
        return any(_plain_name(name).endswith(".tar") for name in (self.path.name, *self.members))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _explained(self.name), ExitStack() as stack:
            stream = stack.enter_context(self._outermost())
            name = self.path.name
            stream = self._unpacked(stream, name)
            for member in self.members:
                stream = self._unpacked(self._member(stack, stream, name, member), member)
                name = member
            yield stream if self.is_bare else self._bounded(stream)

    def whole(self) -> bytes:
        with self.open() as stream:
            return _held(stream, self.name)

    def files(self) -> Iterator["Source"]:
        """What a folder or an archive holds, but for hidden files."""
        if not self.members and self.path.is_dir():
            with _explained(self.name):
                paths = sorted(Path(self.name).expanduser().iterdir())
            wanted = (path for path in paths if path.is_file() or path.is_dir())
            yield from (Source.at(path) for path in wanted if not _hidden(path.name))
            return
        if len(self.members) >= limits.DEEPEST_ARCHIVE:
            raise AfieldError(
                f"{self.name} passes the limit of {limits.DEEPEST_ARCHIVE} archives, one inside "
                "another. Unpack it first."
            )
        for count, member in enumerate(self._member_names()):
            if count == limits.MOST_FILES:
                raise AfieldError(
                    f"{self.name} passes the limit of {count:,} files. Unpack the ones you need."
                )
            if member and not _hidden(member):
                yield replace(self, name=f"{self.name}/{member}", members=(*self.members, member))

    def check_unpacked(self, size: int) -> None:
        if size > (most := limits.most_unpacked(self.stamp[0])):
            raise AfieldError(
                f"{self.name} unpacks to over {limits.size(most)}, which passes the limit of "
                f"{limits.MOST_EXPANSION} times its size. If it is sound, unpack it first."
            )

    def _outermost(self) -> IO[bytes]:
        if self.piped is not None:
            return io.BytesIO(self.piped)
        self.check_unchanged()
        return self.path.open("rb")

    def check_unchanged(self) -> None:
        if Source.at(self.path).stamp != self.stamp:
            raise AfieldError(f"{self.name} has changed since it was opened. Read it again.")

    def _unpacked(self, stream: IO[bytes], name: str) -> IO[bytes]:
        if method := _COMPRESSIONS.get(PurePosixPath(name).suffix.lower()):
            from fsspec.compression import compr

            return compr[method](stream, mode="rb")
        return stream

    def _member(self, stack: ExitStack, stream: IO[bytes], archive: str, member: str) -> IO[bytes]:
        if _plain_name(archive).endswith(".zip"):
            return stack.enter_context(stack.enter_context(zipfile.ZipFile(stream)).open(member))
        tar = stack.enter_context(tarfile.open(fileobj=stream))  # noqa: SIM115
        found = tar.extractfile(next(e for e in self._entries(tar) if e.name == member))
        assert found is not None
        return found

    def _member_names(self) -> Iterator[str]:
        """A name for each entry, which is empty for folders and links."""
        with self.open() as stream:
            if self.suffix == ".zip":
                with zipfile.ZipFile(stream) as archive:
                    yield from ("" if e.is_dir() else e.filename for e in archive.infolist())
            else:
                with tarfile.open(fileobj=stream) as tar:
                    yield from (e.name if e.isfile() else "" for e in self._entries(tar))

    def _entries(self, tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
        for entry in tar:
            self.check_unpacked(entry.offset_data + entry.size)
            yield entry

    def _bounded(self, stream: IO[bytes]) -> IO[bytes]:
        return io.BufferedReader(_Bounded(stream, self))


class _Bounded(io.RawIOBase):
    """A stream that refuses to unpack past its source's limit."""

    def __init__(self, stream: IO[bytes], source: Source) -> None:
        self._stream, self._source = stream, source

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self._source.check_unpacked(self._stream.tell())
        return len(data)


def _plain_name(name: str) -> str:
    path = PurePosixPath(name.lower())
    if path.suffix == ".tgz":
        return path.stem + ".tar"
    return path.stem if path.suffix in _COMPRESSIONS else path.name


def _hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in PurePosixPath(name).parts)


def _held(stream: IO[bytes], name: str) -> bytes:
    whole = io.BytesIO()
    while piece := stream.read(limits.MIB):
        if whole.write(piece) and whole.tell() > limits.LARGEST_HELD:
            raise AfieldError(
                f"{name} cannot be streamed, and passes the limit of "
                f"{limits.size(limits.LARGEST_HELD)}. Save it as a file of JSON lines or CSV."
            )
    return whole.getvalue()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise AfieldError(f"There is no file or folder {name}. Check the path.") from None
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.strerror:
            raise AfieldError(f"Cannot read {name}: {error.strerror}.") from error
        cause = str(error).splitlines()[0].rstrip(":") if str(error) else "it ends early"
        raise AfieldError(
            f"Cannot unpack {name}: it is cut off, damaged or misnamed ({cause}). "
            "Download it again, or unpack it first."
        ) from error
