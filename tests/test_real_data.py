"""Lists from Yelp's own files, checked against their raw lines."""

import json

import pytest

import afield


def test_a_pizza_lover_in_phoenix_gets_well_liked_eating_places_with_no_pizza(shared_data):
    model = afield.Recommender().fit(afield.read(shared_data / "phoenix"))
    history = {"Pizzeria Bianco": 5, "Domino's Pizza": 4, "Oregano's Pizza Bistro": 5}
    rows = model.recommend(history=history, adventure=1)
    places = [model.place(item) for item in rows["item_id"]]
    assert rows.height == 10 and rows["distance_km"].median() < 5 and rows["prediction"].min() > 3.5
    for place in places:
        assert not place["closed"] and "Pizza" not in place["categories"]
        assert {"Restaurants", "Food", "Nightlife"} & set(place["categories"])


@pytest.mark.parametrize("number", range(5))
def test_filters_hold_in_each_town(shared_data, number):
    folder = sorted(path for path in (shared_data / "towns").iterdir() if path.is_dir())[number]
    lines = next(folder.glob("*business*.json")).read_text().splitlines()
    raw = {place["business_id"]: place for place in map(json.loads, lines)}
    model = afield.Recommender("baseline").fit(afield.read(folder))

    # A town is every listing with its name, and those may lie in several states.
    busiest = model.data.catalog.coordinates[model.data.item_counts.argmax()]

    def listed(near=tuple(busiest), **fields):
        return [raw[item] for item in model.recommend(n=50, near=near, **fields)["item_id"]]

    for place in listed(open_at="Fri 19:00"):
        opens, closes = (float(x.replace(":", ".")) for x in place["hours"]["Friday"].split("-"))
        assert place["is_open"] and opens <= 19 and (closes > 19 or closes <= opens)
    assert {x["attributes"]["RestaurantsPriceRange2"] for x in listed(max_price=1)} == {"1"}
    assert {x["attributes"]["GoodForKids"] for x in listed(attribute="GoodForKids")} == {"True"}
    first = listed()[0]
    for place in listed(near=(first["latitude"], first["longitude"]), within_km=1):
        assert abs(place["latitude"] - first["latitude"]) < 0.01
