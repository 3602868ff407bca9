import os

import pytest

from afield.errors import AfieldError
from afield.runtime.files import check_writable, make_folder, replacing


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old").write_bytes(b"old")
    return path


def test_a_file_changes_only_when_the_new_one_is_whole_and_keeps_its_mode(old):
    old.chmod(0o600)
    with replacing(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_failure_leaves_the_old_file_and_no_draft(old):
    with pytest.raises(AfieldError, match="No space"), replacing(old) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"old", [old])


def test_a_link_is_written_through(old):
    (link := old.with_name("link")).symlink_to(old)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink() and old.read_bytes() == b"new"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(pipe) as file:
            file.write(b"new")
        assert reader.read() == b"new" and pipe.is_fifo()


def test_a_path_that_cannot_serve_is_refused_before_any_work(old):
    with pytest.raises(AfieldError, match="it is a folder"):
        check_writable(old.parent)
    with pytest.raises(AfieldError, match="there is no folder"):
        check_writable(old.parent / "missing" / "file")
    with pytest.raises(AfieldError, match="it is a file"):
        make_folder(old)
