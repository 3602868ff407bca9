import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from afield import Recommender
from afield.cli import run
from afield.data import model_file
from afield.web import server


@contextmanager
def command(path, scratch, *words, **environment):
    """`afield serve` as a user starts it, with its address."""
    scratch.mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "afield", "serve", path, "--port", "0", *words],
        env={**os.environ, "TMPDIR": str(scratch), **environment},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            yield process, address[0]
            os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
            assert process.wait(60) in (0, 130)
            assert "Traceback" not in process.stderr.read()
            assert not list(scratch.iterdir())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def get(address, **options):
    return httpx.get(address, timeout=300, trust_env=False, **options)


def mapped_copies(process):
    """For each worker, the inodes of the model files that it maps."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    maps = (Path(f"/proc/{child}/maps").read_text() for child in children)
    return [found for text in maps if (found := set(re.findall(r"(\d+) +\S+/model\b", text)))]


def test_it_binds_to_loopback_takes_its_token_from_the_environment_and_stops(town_file, tmp_path):
    with command(town_file, tmp_path / "scratch", AFIELD_TOKEN="made-up") as (_, address):
        assert get(f"{address}/health").json()["status"] == "ok"
        assert get(f"{address}/users").status_code == 401
        assert get(f"{address}/users", headers={"Authorization": "Bearer made-up"}).is_success


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_workers_map_one_copy_and_all_switch(town_file, tmp_path):
    path, scratch = shutil.copy(town_file, tmp_path / "live.afield"), tmp_path / "scratch"
    with command(path, scratch, "--workers", "2") as (process, address):

        def settle():
            deadline = time.monotonic() + 300
            while True:
                serving = get(f"{address}/health").json()["model"]
                shared = {str(next(scratch.glob("*/model")).stat().st_ino)}
                if serving == model_file.checksum(path) and mapped_copies(process) == [shared] * 2:
                    return serving
                assert time.monotonic() < deadline
                time.sleep(0.2)

        first, model = settle(), Recommender.load(path)
        model.update(model.data.table().head(1).with_columns(rating=1.0, user_id="item_id"))
        model.save(path)
        assert settle() != first


def test_a_port_in_use_is_a_users_mistake(town_file, capsys):
    with server.listening("127.0.0.1", 0) as taken:
        assert run(["serve", str(town_file), "--port", str(taken.getsockname()[1])]) == 2
    assert "in use. Choose another --port" in capsys.readouterr().err


def test_a_missing_model_or_extra_is_a_users_mistake(tmp_path, capsys, monkeypatch):
    assert run(["serve", str(tmp_path / "absent.afield"), "--port", "0"]) == 2
    assert "absent.afield: No such file" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert run(["serve", "any.afield"]) == 2
    assert 'pip install ".[web]"' in capsys.readouterr().err
