import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from afield.data import lookup
from afield.data.texts import Ids

WORDS = st.text("07a é", max_size=3) | st.text("ab", min_size=13, max_size=14)


@settings(deadline=None, derandomize=True, max_examples=50)
@given(st.lists(WORDS, unique=True), st.lists(WORDS | st.none()))
def test_codes_are_positions_and_strangers_are_minus_one(known, others):
    asked = [*others, *reversed(known)]
    codes = lookup.Lookup(Ids.of(known)).codes(pl.Series(asked, dtype=pl.String))
    assert codes.tolist() == [known.index(x) if x in known else -1 for x in asked]


def test_ids_that_share_a_hash_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(lookup, "_hashes", lambda values: np.zeros(len(values), np.uint64))
    assert lookup.Lookup(Ids.of(["a", "b"])).codes(pl.Series(["b", "c", "a"])).tolist() == [
        1,
        -1,
        0,
    ]
