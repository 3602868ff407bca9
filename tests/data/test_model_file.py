import json
import struct
from pathlib import Path

import numpy as np
import pytest

from afield import AfieldError, Recommender
from afield.data import model_file

# Fitted on a made-up town by the first release. They are never made again.
FORMAT_1 = Path(__file__).with_name("format_1")
ANSWERS = json.loads((FORMAT_1 / "answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS["models"])
def test_a_file_in_format_1_opens_whole_and_answers_as_it_did(name):
    model, then = Recommender.load(FORMAT_1 / f"{name}.afield"), ANSWERS["models"][name]
    reviews = model.data.table()
    assert [len(reviews), reviews["rating"].sum()] == ANSWERS["reviews"]
    assert model.place(ANSWERS["place"]["item_id"]) == ANSWERS["place"]
    predicted = model.predict(ANSWERS["pairs"])["prediction"]
    np.testing.assert_allclose(predicted, then["predictions"], atol=1e-4)
    rows = model.recommend(user=ANSWERS["pairs"][0][0], n=3)
    assert rows["item_id"].to_list() == then["list"]
    np.testing.assert_allclose(rows["familiarity"], then["familiarity"], atol=1e-4)


@pytest.fixture
def load_with(town_model_file, tmp_path):
    def load(change):
        (tmp_path / "model").write_bytes(change(town_model_file.read_bytes()))
        return Recommender.load(tmp_path / "model")

    return load


@pytest.mark.parametrize("keep", [9, 20, 1000, -8, -1])
def test_a_file_cut_short_is_refused(load_with, keep):
    with pytest.raises(AfieldError, match="damaged or cut short"):
        load_with(lambda whole: whole[:keep])


def test_any_changed_bit_is_refused(load_with, town_model_file):
    for at in np.random.default_rng(0).integers(12, town_model_file.stat().st_size, 20).tolist():
        with pytest.raises(AfieldError, match="damaged"):
            load_with(lambda x, at=at: x[:at] + bytes([x[at] ^ 4]) + x[at + 1 :])


@pytest.mark.parametrize("content", [b"", b"user,item\n", b"\x80\x04\x95 a pickle"])
def test_another_kind_of_file_is_refused(load_with, content):
    with pytest.raises(AfieldError, match="not an afield model"):
        load_with(lambda _: content)


def test_a_newer_format_asks_for_an_upgrade(load_with):
    with pytest.raises(AfieldError, match="Upgrade afield"):
        load_with(lambda x: x[:8] + struct.pack("<I", model_file.VERSION + 1) + x[12:])


def test_a_whole_file_that_holds_no_model_is_refused(tmp_path):
    model_file.write(tmp_path / "model", {"stars": np.arange(3)})
    with pytest.raises(AfieldError, match="damaged"):
        Recommender.load(tmp_path / "model")
