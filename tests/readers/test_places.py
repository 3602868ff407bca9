"""Categories, attributes and hours in each published shape, on made-up places."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afield.data.hours import DAY, DAYS, WEEK
from afield.errors import AfieldError
from afield.readers import read, read_tables
from afield.readers.attributes import parse_attributes
from afield.readers.opening_hours import parse_hours

SHUT = dict.fromkeys(DAYS, "closed")


def place(**fields):
    return read([("u", "a", 4)], [{"business_id": "a", **fields}]).catalog.details(0)


@pytest.mark.parametrize(
    "cell",
    [
        ["Thai", "Beer, Wine & Spirits", "Thai"],
        [["Thai"], ["Beer, Wine &amp; Spirits"]],
        "Thai, Beer, Wine & Spirits",
        "Thai;Beer, Wine & Spirits;",
        "Thai|Beer, Wine & Spirits",
        "[u'Thai', \"Beer, Wine & Spirits\"]",
        "['Thai' 'Beer, Wine & Spirits']",
    ],
)
def test_categories_in_each_shape(cell):
    assert place(categories=cell)["categories"] == ["Beer, Wine & Spirits", "Thai"]


@pytest.mark.parametrize("cell", [None, "", [], "[]", "(no genres listed)"])
def test_no_categories(cell):
    assert place(categories=cell)["categories"] == []


@pytest.mark.parametrize(
    "cell",
    [
        {"Wi-Fi": "none", "Parking": {"lot": True}, "Price Range": 2},
        ["WiFi: none", "BusinessParking: {'lot': True}", "RestaurantsPriceRange2: 2"],
        {"WiFi": "u'none'", "BusinessParking": "{'lot': True, 'valet': None}", "Caters": "None",
         "RestaurantsPriceRange2": "2"},
    ],
)  # fmt: skip
def test_attributes_are_the_same_in_every_generation(cell):
    found = place(attributes=cell)
    assert found["attributes"] == [
        "BusinessParking.lot=true",
        "RestaurantsPriceRange2=2",
        "WiFi=none",
    ]
    assert found["price"] == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"hours": {"Sunday": {"open": "17:30", "close": "02:00"}}},
        {"hours": ["Sunday 17:30-2:0"]},
        {"hours": {"Sunday": "17:30-2:0"}},
        {"hours": [["Sunday", "5:30PM\N{EN DASH}2AM"], ["Monday", "Closed"]]},
        {"hours": "Mon-Sat closed; Sun 17:30-02:00"},
        {"saturday": "None", "sunday": "17:30-2:0"},
    ],
)
def test_hours_in_each_shape(fields):
    assert place(**fields)["hours"] == SHUT | {"Sunday": "17:30-02:00"}


@pytest.mark.parametrize(
    ("span", "minutes"),
    [
        ("5-9PM", [1020, 1260]),
        ("11-2PM", [660, 840]),
        ("12-3PM, 6PM-12AM", [720, 900, 1080, 1440]),
        ("Open 24 hours", [0, 1440]),
    ],
)
def test_twelve_hour_clocks(span, minutes):
    assert parse_hours(json.dumps({"Monday": span}))[0] == minutes


def test_zeros_are_all_day_but_on_monday_alone_unknown():
    always = parse_hours(json.dumps(dict.fromkeys(DAYS, "0:0-0:0")))
    assert always == ([minute for day in range(7) for minute in (day * DAY, day * DAY + DAY)], 127)
    hours = place(hours={"Monday": "0:0-0:0", "Tuesday": "9:0-17:0"})["hours"]
    assert "Monday" not in hours
    assert (hours["Tuesday"], hours["Friday"]) == ("09:00-17:00", "closed")


@pytest.mark.parametrize("cell", [None, {}, [], "None"])
def test_no_hours_is_unknown_and_not_shut(cell):
    assert place(hours=cell)["hours"] == {}


def test_details_that_cannot_be_read_are_unknown_and_counted():
    listing = {"id": "a", "hours": "ask Ann", "attributes": "{", "lat": "north", "open": "maybe"}
    tables = read_tables(None, [listing, {"id": "#NAME?"}])
    assert set(tables.places.drop("item_id").row(0)) == {None}
    assert list(tables.reading.skipped.values()) == [1] * 5


def test_a_sum_of_money_is_not_a_price_level():
    listings = [{"id": at, "price": price} for at, price in enumerate([2, 12.5, 30])]
    assert "price" not in read_tables(None, listings).places.columns
    assert place(price="€€€")["price"] == 3


def test_one_table_may_hold_reviews_and_places():
    data = read([{"user": "u", "item": "a", "stars": 4, "name": "Aster", "cuisine": "Thai"}])
    assert data.catalog.details(0)["categories"] == ["Thai"]


PIECES = [*DAYS, "Mon-Fri", *"-:,; []{}'\"\\()", "9", "24", "0:0", "pm", "None", "u'", "\\ud800"]
WORDS = st.text() | st.lists(st.sampled_from(PIECES)).map("".join)
CLOCKS = st.from_regex(r"\d?\d(:\d\d?)?([AP]M)?-\d?\d(:\d\d?)?([AP]M)?", fullmatch=True)
NESTED = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS | CLOCKS,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(DAYS) | WORDS, inner),
    max_leaves=6,
)
CELLS = WORDS | NESTED.map(json.dumps) | NESTED.map(repr)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(CELLS | st.dictionaries(st.sampled_from(DAYS), CLOCKS, max_size=2).map(json.dumps))
def test_any_text_gives_hours_or_a_clean_error(text):
    with suppress(AfieldError):
        minutes, known = parse_hours(text)
        assert 0 <= known < 128
        for opens, closes in zip(minutes[::2], minutes[1::2], strict=True):
            assert 0 <= opens < WEEK
            assert opens < closes <= opens + DAY


@settings(max_examples=200, deadline=None, derandomize=True)
@given(CELLS)
def test_any_text_gives_attributes_or_a_clean_error(text):
    with suppress(AfieldError):
        assert all(b"=" in word.encode() for word in parse_attributes(text))
