"""The quick coding and settling of repeats, held to plain Python on made-up rows."""

from datetime import date

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from afield.data.assembly import assemble
from afield.data.coding import coded, sorted_with_order

IDS = st.tuples(st.sampled_from(["", "a long start "]), st.text("aZé", min_size=1, max_size=2))
DAYS = st.none() | st.dates(date(2020, 1, 1), date(2020, 1, 3))
ROWS = st.tuples(IDS.map("".join), st.sampled_from("xy"), st.integers(1, 5), DAYS)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(ROWS, min_size=1, max_size=40))
def test_each_pair_keeps_its_latest_review(rows):
    schema = {"user_id": pl.String, "item_id": pl.String, "rating": pl.Float64, "date": pl.Date}
    latest = {row[:2]: row for row in sorted(rows, key=lambda row: row[3] or date.min)}
    data = assemble(pl.DataFrame(rows, schema, orient="row"))
    assert data.table().rows() == sorted(latest.values())


def test_strings_that_share_a_hash_stay_apart(monkeypatch):
    sound = pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda column, seed: sound(column, seed) * min(seed, 1))
    distinct, codes = coded(pl.Series(["b", "a", "b"]))
    assert (distinct.to_list(), codes.tolist()) == (["a", "b"], [1, 0, 1])


def test_hashes_that_differ_only_in_their_last_bits_stay_apart(monkeypatch):
    monkeypatch.setattr(pl.Series, "hash", lambda column, seed: column.cast(pl.UInt64))
    distinct, codes = coded(pl.Series(["1", "0", "1", "0"]))
    assert (distinct.to_list(), codes.tolist()) == (["0", "1"], [1, 0, 1, 0])


def test_keys_too_wide_to_carry_their_rows_sort_the_same():
    keys = np.random.default_rng(0).integers(0, 50, 300)
    for bits in 6, 63:
        rising, order = sorted_with_order(keys, bits)
        assert order.tolist() == np.argsort(keys, kind="stable").tolist()
        assert rising.tolist() == sorted(keys)
