import numpy as np
import polars as pl
import pytest

from afield.data.texts import Ids, Texts, folded


@pytest.mark.parametrize("copies", [1, 100])
def test_texts_come_back_alike_one_by_one_and_in_bulk(copies):
    texts = Texts.of(["crêpe", None, "a\0b", "寿司"])
    taken = texts.take(np.tile([3, 2, 1, 0], copies))
    assert taken.to_list() == ["寿司", "a\ufffdb", "", "crêpe"] * copies


@pytest.mark.parametrize("copies", [1, 100])
def test_a_code_is_a_position_and_a_stranger_is_minus_one(copies):
    ids = Ids.of(["é", "7", "007", "z"])
    asked = pl.Series(["007", "z", "é", "07", None] * copies)
    assert ids.codes(asked).tolist() == [2, 3, 0, -1, -1] * copies


def test_no_ids_know_nobody():
    assert (len(Ids.of([])), Ids.of([]).code("a")) == (0, -1)


def test_spellings_of_one_name_fold_together():
    names = pl.Series(["Café & Bar", "CAFE and bar!", "寿司 1"])
    assert folded(names).to_list() == ["cafeandbar", "cafeandbar", "寿司1"]
