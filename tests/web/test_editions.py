import json
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from afield.cli import run
from afield.data import model_file


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def listed(http):
    reply = http.post("/recommend", json={})
    assert reply.status_code == 200
    return [row["item_id"] for row in reply.json()["recommendations"]]


@contextmanager
def under_traffic(http):
    stop = threading.Event()

    def ask():
        while not stop.wait(0.02):
            listed(http)

    with ThreadPoolExecutor(3) as pool:
        askers = [pool.submit(ask) for _ in range(3)]
        try:
            yield
        finally:
            stop.set()
    for asker in askers:
        asker.result()


@pytest.fixture
def path(town_file, tmp_path):
    return shutil.copy(town_file, tmp_path / "live.afield")


def test_an_update_is_switched_to_without_dropping_a_request(serve, path, tmp_path):
    http = serve(path)
    before = listed(http)
    closure = tmp_path / "closure.json"
    closure.write_text(json.dumps({"business_id": before[0], "is_open": 0}) + "\n")
    with under_traffic(http):
        assert run(["update", str(path), "--items", str(closure)]) == 0
        eventually(lambda: http.get("/health").json()["model"] == model_file.checksum(path))
    assert before[0] not in listed(http)


def test_a_damaged_file_is_refused_even_when_written_in_place(serve, path, town_file, caplog):
    http, sound = serve(path), town_file.read_bytes()
    before = listed(http)
    flipped = sound[:-5000] + bytes([sound[-5000] ^ 1]) + sound[-4999:]
    damages = [lambda x=x: path.write_bytes(x) for x in (b"", sound[:2000], flipped)]
    with under_traffic(http):
        for damage in *damages, path.unlink:
            caplog.clear()
            damage()
            eventually(lambda: "Refused the new model" in caplog.text)
            assert str(path) in caplog.text
            assert listed(http) == before
        path.write_bytes(sound)
        eventually(lambda: "Switched" in caplog.text)
