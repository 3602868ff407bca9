import json

import pytest

from afield.readers import lines


@pytest.fixture
def write(tmp_path):
    """Write made-up text, bytes or JSON records to a file, and give its path."""

    def written(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a few lines span several blocks, as a large file does."""
    monkeypatch.setattr(lines, "BLOCK", 64)
