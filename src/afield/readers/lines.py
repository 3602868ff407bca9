"""A source's text as blocks of whole UTF-8 lines, so that memory does not grow with the file."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from math import inf

from afield.errors import AfieldError
from afield.readers import limits
from afield.readers.sources import Source

BLOCK = 4 * limits.MIB
_HEAD = 1 << 17
# Left open, a few accented letters are as often taken for Baltic or Turkish as for French.
# The first of these that fits is right: the middle two need their mark, and the last fits most.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]

NOT_UTF8 = "it is not UTF-8 like the lines before. Save the file as UTF-8."


def fault(name: str, where: str, cause: str) -> AfieldError:
    return AfieldError(f"{name}, {where}: {cause}")


def head(source: Source) -> str:
    """The first lines."""
    text = next(blocks(source, _HEAD), b"").decode(errors="replace")
    if text.count("\0", 0, 200) > 3:
        raise _not_text(source)
    return text


def blocks(source: Source, size: int | None = None) -> Iterator[bytes]:
    """The text, with no byte-order mark. Every block but the last ends with a line feed."""
    pieces = _in_utf8(source, _pieces(source, size or BLOCK))
    first = next(pieces, b"").removeprefix(codecs.BOM_UTF8)
    old_mac = first.count(b"\r", 0, _HEAD) > 2 * first.count(b"\n", 0, _HEAD)
    for block in chain([first], pieces):
        if block:
            yield block.replace(b"\r", b"\n") if old_mac else block


def whole_text(source: Source) -> str:
    """All of the text, however long its lines."""
    text = b"".join(_in_utf8(source, iter([source.whole()])))
    return text.removeprefix(codecs.BOM_UTF8).decode()


def each_line(text: Iterable[bytes]) -> Iterator[bytes]:
    return chain.from_iterable(map(io.BytesIO, text))


def _pieces(source: Source, size: int) -> Iterator[bytes]:
    # Once it has freed this much at a stroke, glibc reuses the memory of pieces and stops mapping
    # each anew, which takes a fifth of the time. The pages are never touched.
    bytes(7 * size)
    with source.open() as stream:
        done = 0
        while True:
            if source.is_bare:
                # Finding the end first saves copying the piece, which costs more than reading it.
                stream.seek(done + size)
                rest = stream.readline(limits.LONGEST_LINE)
                stream.seek(done)
                piece = stream.read(size + len(rest))
            else:
                piece = stream.read(size) + (rest := stream.readline(limits.LONGEST_LINE))
            # A JSON array may be one line, and is read by `whole_text` after a look at its head.
            if len(rest) == limits.LONGEST_LINE and not (size == _HEAD and b"[" in piece[:8]):
                cause = f"it is longer than the limit of {limits.size(limits.LONGEST_LINE)}."
                line = _line_at(source, done + size)
                raise fault(source.name, line, f"{cause} Put each record on a line of its own.")
            if not piece:
                return
            done += len(piece)
            yield piece


def _in_utf8(source: Source, pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Plain ASCII is UTF-8 already, and says nothing of the encoding of what follows."""
    done = 0
    for piece in pieces:
        if piece.isascii():
            done += len(piece)
            yield piece
            continue
        encoding, rest = _encoding(source, piece), chain([piece], pieces)
        yield from rest if encoding == "utf_8" else _recoded(source, rest, encoding, done)


def _encoding(source: Source, sample: bytes) -> str:
    from charset_normalizer import from_bytes

    # A line feed in UTF-16 is two bytes, of which a piece may end with the first.
    even = sample.removesuffix(b"\n") if len(sample) % 2 else sample
    fits = from_bytes(even, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    if not fits:
        raise _not_text(source)
    return min((name for fit in fits for name in fit.could_be_from_charset), key=_ENCODINGS.index)


def _not_text(source: Source) -> AfieldError:
    return AfieldError(
        f"{source.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or give it "
        "the ending of its format, such as .gz, .zip, .xlsx or .parquet."
    )


def _recoded(source: Source, pieces: Iterator[bytes], encoding: str, done: int) -> Iterator[bytes]:
    decoder, begun = codecs.getincrementaldecoder(encoding)(), ""
    try:
        for piece in pieces:
            lines, feed, begun = (begun + decoder.decode(piece)).rpartition("\n")
            done += len(piece)
            if feed:
                yield (lines + feed).encode()
        yield (begun + decoder.decode(b"", final=True)).encode()
    except UnicodeDecodeError as error:
        cause = f"it is not {encoding} text like the lines before. Save the file as UTF-8."
        raise fault(source.name, _line_at(source, done + error.start), cause) from None


def _line_at(source: Source, offset: int) -> str:
    with source.open() as stream:
        sizes = (min(BLOCK, offset - start) for start in range(0, offset, BLOCK))
        feeds = sum(stream.read(size).count(b"\n") for size in sizes)
    return f"line {feeds + 1}"
