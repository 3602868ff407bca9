"""Made-up files that pass a limit are refused, and say which."""

import gzip
import io
import json
import os
import zipfile

import pytest

from afield.errors import AfieldError
from afield.readers import limits, read

ROW = {"user": "u", "item": "a", "rating": 4}
CSV = "user,item,rating\nu,a,4\n"


def zipped(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [False, True])
def test_an_endless_line(write, monkeypatch, pack):
    monkeypatch.setattr(limits, "LONGEST_LINE", 1000)
    content = CSV.encode() + b"x" * 200_000
    with pytest.raises(AfieldError, match=r"line 3: .*longer than the limit"):
        read(write("a.csv.gz", gzip.compress(content)) if pack else write("a.csv", content))


def test_a_json_array_may_be_one_long_line(write, monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_LINE", 1000)
    assert len(read(write("a.json", json.dumps([ROW] * 5000)))) == 1


@pytest.mark.parametrize("before", ["", (json.dumps(ROW) + "\n") * 300, "["], ids=len)
def test_deep_json(write, before):
    with pytest.raises(AfieldError, match="nests deeper than the limit"):
        read(write("a.json", before + '{"a":' * 50_000 + "1" + "}" * 50_000))


def test_a_file_that_unpacks_to_far_more_than_its_size(write, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 100_000)
    content = (CSV + "u,a,4\n" * 200_000).encode()
    files = {
        "a.csv.gz": gzip.compress(content),
        "a.zip": zipped("ratings.csv", content),
        "a.xlsx": zipped("sheet.xml", content),
    }
    for name, packed in files.items():
        with pytest.raises(AfieldError, match="limit of 100 times its size"):
            read(write(name, packed))


def test_archives_within_archives(write):
    content = zipped("ratings.csv", CSV)
    for _ in range(limits.DEEPEST_ARCHIVE - 1):
        content = zipped("inner.zip", content)
    assert len(read(write("a.zip", content))) == 1
    with pytest.raises(AfieldError, match="one inside another"):
        read(write("b.zip", zipped("inner.zip", content)))


def test_a_table_that_must_be_held_whole(write, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_HELD", 1000)
    with pytest.raises(AfieldError, match="cannot be streamed"):
        read(write("a.json", json.dumps([ROW] * 100)))


def test_a_compressed_file_that_is_cut_off(write):
    with pytest.raises(AfieldError, match=r"a\.csv\.gz: it is cut off"):
        read(write("a.csv.gz", gzip.compress(CSV.encode())[:-6]))


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")  # noqa: PTH112
def test_a_pipe_is_read_once():
    out, into = os.pipe()
    os.write(into, CSV.encode())
    os.close(into)
    assert len(read(f"/dev/fd/{out}")) == 1
    os.close(out)
