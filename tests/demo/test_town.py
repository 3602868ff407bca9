"""The made-up town has the shape of Yelp's data, and holds what was planted in it."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import afield
from afield.demo import town_lore
from afield.demo.town import BUSINESS_FILE, NOTE_FILE, REVIEW_FILE, make_town
from afield.errors import AfieldError
from afield.runtime import threads


def all_text(data):
    pieces = [pl.DataFrame({"review": at, "text": text}) for at, text in data.texts()]
    return pl.concat(pieces).sort("review")["text"]


def test_the_files_read_back_as_the_same_data(town, town_folder):
    read = afield.read(town_folder)
    assert_frame_equal(read.table(), town.table())
    assert_frame_equal(read.catalog.table(), town.catalog.table())
    assert all_text(read).equals(all_text(town))
    assert "made up" in (town_folder / NOTE_FILE).read_text()


def test_the_files_have_yelps_quirks(town_folder):
    places = [json.loads(line) for line in (town_folder / BUSINESS_FILE).read_text().splitlines()]
    weeks = [place["hours"] for place in places if place["hours"]]
    assert len(weeks) < len(places)
    assert any(week.get("Monday") == "0:0-0:0" != week.get("Friday") for week in weeks)
    assert any(week.get("Friday", "").endswith("-2:0") for week in weeks)
    assert any((place["attributes"] or {}).get("WiFi") == "u'free'" for place in places)
    assert any(place["business_id"].startswith("-") for place in places)
    assert 0.1 < np.mean([not place["is_open"] for place in places]) < 0.3


def test_there_is_a_long_tail_with_chains_and_a_few_repeats():
    data = make_town(20_000).dataset()
    assert 0.54 < np.mean(data.histories.lengths == 1) < 0.6
    assert 0.95 * 20_000 < len(data) < 0.99 * 20_000
    assert len(data.catalog) > 500
    assert np.bincount(data.catalog.chain).max() >= 5


def test_people_stay_in_their_region_and_mostly_near_home():
    made = make_town(6_000, regions=3)
    assert made.dataset().catalog.region.max() == 2
    home, went = made.people.home[made.visits.person], made.places.district[made.visits.place]
    size = made.places.districts_per_region
    assert (home // size == went // size).all()
    assert np.mean(home == went) > 0.6


def test_people_prefer_what_was_planted():
    made = make_town(6_000)
    person, place, stars = made.visits.person, made.visits.place, made.visits.stars
    suited = made.people.trait[person] == made.places.trait[place]
    assert stars[suited].mean() > stars[~suited].mean() + 0.4
    assert made.people.tastes[made.people.circle[person], made.places.kind[place]].mean() > 0.3


def test_text_tells_the_stars(town):
    glowing = all_text(town).str.contains_any(list(town_lore.VERDICTS[-1])).to_numpy()
    assert set(town.histories.ratings[glowing]) == {5}


def test_the_seed_alone_decides_the_files(tmp_path, monkeypatch):
    monkeypatch.setattr("afield.demo.town_text.REVIEWS_AT_ONCE", 100)
    written = []
    for count, seed in (1, 3), (3, 3), (3, 4):
        monkeypatch.setattr(threads, "_limit", count)
        written.append((make_town(450, seed=seed).write(tmp_path) / REVIEW_FILE).read_bytes())
    assert written[0] == written[1] != written[2]
    assert written[0].count(b"\n") == 450


def test_a_real_download_is_never_written_over(tmp_path):
    (tmp_path / REVIEW_FILE).write_text("precious")
    with pytest.raises(AfieldError, match="already holds"):
        make_town(10).write(tmp_path)
    assert (tmp_path / REVIEW_FILE).read_text() == "precious"


@pytest.mark.parametrize("size", [(0, 1), (10, 0), (10, 1000)])
def test_an_impossible_size_is_refused(size):
    with pytest.raises(AfieldError, match="A town needs"):
        make_town(*size)


@pytest.mark.parametrize("size", [(1, 1), (3, 5), (60, 40)])
def test_a_tiny_town_has_the_reviews_asked_for(size):
    made = make_town(*size)
    assert len(made.visits) == size[0]
    assert len(made.dataset().catalog) == len(made.places)
