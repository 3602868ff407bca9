import numpy as np
import pytest

from afield.data import regions
from afield.data.history import Histories


def regions_of(*towns):
    """Each made-up town is (latitude, longitude, places)."""
    coordinates = np.array([town[:2] for town in towns]).repeat([x[2] for x in towns], axis=0)
    found = regions.find_regions(regions.points(coordinates))
    return found[np.cumsum([town[2] for town in towns]) - 1].tolist()


def test_there_is_no_seam_at_the_date_line():
    east, west = regions.points(np.array([[0, 179.5], [0, -179.5]]))
    assert np.linalg.norm(east - west) == pytest.approx(111.2, abs=0.1)
    assert regions.coordinates_of(west) == pytest.approx((0, -179.5))


def test_the_largest_region_is_first_and_an_unlocated_place_has_none():
    assert regions_of((10, 10, 60), (np.nan, np.nan, 1), (40, 40, 70)) == [1, -1, 0]
    assert regions_of((np.nan, np.nan, 2)) == [-1]


def test_a_hamlet_joins_a_nearby_city_but_a_second_city_does_not():
    assert regions_of((10, 10, 90), (10.8, 10, 3), (9.2, 10, 60), (20, 10, 3)) == [0, 0, 1, 2]


def test_a_split_numbers_places_within_each_region_and_leaves_out_absent_people():
    reviews = Histories.joined([Histories.one([0, 1, 2], [1, 2, 3]), Histories.one([2], [4])])
    first, last = regions.split(reviews, np.array([2, 0, 2]))
    assert (first[0].tolist(), first[2].lengths.tolist()) == ([1], [1])
    assert (last[0].tolist(), last[1].tolist()) == ([0, 2], [0, 2, 3])
    assert (last[2].items.tolist(), last[2].lengths.tolist()) == ([0, 1, 1], [2, 1])
