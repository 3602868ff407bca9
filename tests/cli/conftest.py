import pytest

from afield.cli import run


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `afield` in an empty folder: its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def call(*words):
        return run([str(word) for word in words]), *capsys.readouterr()

    return call
