"""A spreadsheet's closing row, under made-up places."""

import pytest

from afield.readers import read, read_history

REVIEWS = [("u", "a", 4), ("u", "b", 2)]
ITEMS = "id,name,categories\na,Ash,Thai\nb,Birch,Pubs\n"
HISTORY = "name,rating,date\nAsh,4,2021-03-04\nBirch,5,\n"


@pytest.mark.parametrize("row", ["Total,,", "TOTAL:,2 places,2", "Grand Total,2,\n,,"])
def test_a_total_under_items_is_skipped_and_counted(write, row):
    data = read(REVIEWS, write("items.csv", f"{ITEMS}{row}\n"))
    assert data.catalog.ids.series.to_list() == ["a", "b"]
    assert data.reading.skipped == {"closing rows of totals": 1}


@pytest.mark.parametrize("row", ["Total,9,", "Average,4.5,", "Total,2 places,"])
def test_a_total_under_a_history_is_not_a_visit(write, caplog, row):
    assert read_history(write("me.csv", f"{HISTORY}{row}\n"))["item"].to_list() == ["Ash", "Birch"]
    assert "totals: 1" in caplog.text


@pytest.mark.parametrize("rows", ["Total,Total,Gas Stations", "Total,,\nc,Cedar,Thai"])
def test_a_place_may_have_the_id_total(write, rows):
    assert read(REVIEWS, write("items.csv", f"{ITEMS}{rows}\n")).catalog.ids.code("Total") >= 0


def test_a_dated_visit_to_a_place_called_total_counts(write):
    assert read_history(write("me.csv", f"{HISTORY}Total,3,1614816000\n"))["item"][-1] == "Total"
