"""The words that set a place apart. All the reviews here are made up."""

from dataclasses import replace

import polars as pl

import afield
from afield.demo.town_lore import KINDS
from afield.features.words import WORDS_PER_PLACE, distinctive_words


def words_for(texts, ratings=5):
    """Of a bakery with these reviews, in a town where people only ever say the same."""
    own = pl.DataFrame({"item_id": "ours", "rating": ratings, "text": texts})
    rest = [(f"p{at % 20}", 5, "Lovely staff and the best prices") for at in range(300)]
    reviews = pl.concat([own, pl.DataFrame(rest, own.schema, orient="row")])
    place = {"item_id": "ours", "name": "Zoë's Ovens", "categories": "Bakeries", "city": "Fennelby"}
    data = afield.read(reviews.with_row_index("user_id"), pl.DataFrame([place]))
    return distinctive_words(data).of_place(data.catalog.ids.code("ours"))


def test_what_everyone_says_and_what_the_listing_says_are_left_out():
    said = "Lovely staff at Zoe's oven, the best bakery in Fennelby for kouign"
    assert words_for([said] * 5) == ["kouign"]


def test_words_of_fewer_than_three_reviewers_never_show():
    assert words_for(["cardamom " + "secret " * 50] * 2 + ["cardamom"]) == ["cardamom"]


def test_a_word_shows_once_whatever_its_number():
    assert words_for(["a scone, more scones"] * 5) == ["scone"]


def test_complaints_are_left_out():
    assert words_for(["cardamom"] * 4 + ["mouldy"] * 4, [5] * 4 + [1] * 4) == ["cardamom"]


def test_busy_places_are_told_by_their_wares(town):
    words, wares = distinctive_words(town), {kind.label: set(kind.wares) for kind in KINDS}
    for place in (-town.item_counts).argsort()[:10].tolist():
        found = words.of_place(place)
        assert len(found) <= WORDS_PER_PLACE
        assert any(wares[kind] & set(found) for kind in town.catalog.kinds.of_place(place))


def test_no_text_gives_no_words(town):
    assert distinctive_words(replace(town, text=None)) is None
