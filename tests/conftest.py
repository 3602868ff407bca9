"""Fixtures for every test. The town is made up: no place, person or review in it is real."""

import os
from pathlib import Path

import pytest

from afield.demo.town import make_town

TOWN_REVIEWS = 4_000


@pytest.fixture(scope="session")
def town():
    """A made-up town as a Dataset, with text."""
    return make_town(TOWN_REVIEWS).dataset()


@pytest.fixture(scope="session")
def town_folder(tmp_path_factory):
    """The same town, in Yelp's files."""
    return make_town(TOWN_REVIEWS).write(tmp_path_factory.mktemp("town"))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data sets, which may not be redistributed."""
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("AFIELD_DATA") or beside)
    if not folder.is_dir():
        pytest.skip("real data is absent: set AFIELD_DATA to the folder that holds it")
    return folder


@pytest.fixture(scope="session")
def town_model(town):
    """The default recommender, fitted on the town. Do not update it."""
    from afield import Recommender

    return Recommender().fit(town)


@pytest.fixture(scope="session")
def town_model_file(town_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "town.afield"
    town_model.save(path)
    return path
