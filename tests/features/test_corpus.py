"""Text becomes words, once, in an order that the source's does not decide."""

import re

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import afield
from afield.features import corpus
from afield.features.corpus import corpus_of
from afield.features.tokens import stop_words, tokenise


def spelt(tokens):
    words = tokens.words.gather(tokens.codes).to_list()
    return [words[a:b] for a, b in zip(tokens.starts, tokens.starts[1:], strict=False)]


def reviews(texts):
    people = [f"u{at:04}" for at in range(len(texts))]
    places = [f"p{at % 3}" for at in range(len(texts))]
    return pl.DataFrame({"user_id": people, "item_id": places, "rating": 4, "text": texts})


@settings(deadline=None, max_examples=60, derandomize=True)
@given(st.lists(st.text("theABéЖ寿 \n\0'’—😀7。", max_size=50), min_size=1, max_size=6))  # noqa: RUF001
def test_words_are_runs_of_letters(texts):
    found = [re.findall(r"[^\W\d]+", text.lower()) for text in texts]
    kept = [[x for x in xs if 3 <= len(x.encode()) <= 30 and x not in stop_words()] for xs in found]
    assert spelt(tokenise(pl.Series(texts))) == kept


def test_texts_are_in_order_of_place_whatever_the_source(monkeypatch):
    monkeypatch.setattr(corpus, "_TEXTS_AT_ONCE", 2)
    table = reviews(["Warm bread", "cold soup, cold", None, "the", "Soup!", "Bread and figs"])
    for source in table, table.reverse():
        found = corpus_of(afield.read(source))
        expected = [["warm", "bread"], [], ["cold", "soup", "cold"], ["soup"], ["bread", "figs"]]
        assert spelt(found.tokens) == expected
        assert found.reviews.tolist() == [0, 3, 1, 4, 5]
        assert found.firsts.tolist() == [0, 2, 4, 5]
    assert found.users_of_words.tolist() == [2, 1, 1, 2, 1]
    assert found.counts(2, 4).toarray().tolist() == [[0, 2, 0, 1, 0], [0, 0, 0, 1, 0]]


def test_a_large_data_set_is_sampled_but_no_small_place_is(monkeypatch, town):
    monkeypatch.setattr(corpus, "_MOST_REVIEWS", 1500)
    found = corpus_of(town.where(np.ones(len(town), bool)))
    assert 1200 < len(found) < 1600
    small = town.item_counts <= 6
    assert np.array_equal(np.diff(found.firsts)[small], town.item_counts[small])


def test_the_text_is_read_once(town):
    assert corpus_of(town) is corpus_of(town)


def test_text_without_words_is_no_text():
    assert corpus_of(afield.read(reviews(["!!", "", "the and"]))) is None
    assert corpus_of(afield.read(reviews(["soup"]).drop("text"))) is None
