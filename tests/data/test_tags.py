import numpy as np
import polars as pl

from afield.data.catalog import Catalog
from afield.data.tags import Tags

TAGS = Tags.of(pl.Series([["Thai", "Bars", "Thai"], None, ["", None], ["Pubs", "Bars"]]))


def test_nulls_blanks_and_repeats_are_dropped():
    assert TAGS.lists().to_list() == [["Bars", "Thai"], [], [], ["Bars", "Pubs"]]
    assert TAGS.counts().tolist() == [2, 1, 1]
    assert TAGS.matrix().sum(axis=1).tolist() == [2, 0, 0, 2]


def test_choosing_tags_or_places_keeps_their_names():
    wanted = np.array([False, False, True])
    assert TAGS.having(wanted).tolist() == [True, False, False, False]
    assert TAGS.only(wanted).lists().to_list() == [["Thai"], [], [], []]
    assert TAGS.take(np.array([3, -1])).lists().to_list() == [["Bars", "Pubs"], []]


def test_a_column_of_nothing_has_no_tags():
    assert Tags.of(pl.Series([[], []])).lists().to_list() == [[], []]


def test_a_zero_byte_inside_a_word_stays_with_its_own_place():
    catalog = Catalog.of(pl.DataFrame({"item_id": ["a\0b", "c"], "city": ["x\0y", "z"]}))
    assert catalog.cities.lists().to_list() == [["x\ufffdy"], ["z"]]
    assert catalog.chain.tolist() == [0, 1]
