import pytest

from afield import AfieldError
from tests.discovery.village import place, village


@pytest.fixture(scope="module")
def model():
    branches = [
        place("Domingo's Pies", "Pizza", item_id=f"-d{at}", at=(10, 20 + at / 20))
        for at in range(3)
    ]
    names = "Café Olé", "Cafe Oleander", "Salt & Straw Hat", "Zebra Grill"
    return village(branches + [place(name, f"Kind {at}") for at, name in enumerate(names)])


@pytest.mark.parametrize(
    ("typed", "name"),
    [("CAFE OLE", "Café Olé"), ("cafe olea", "Cafe Oleander"), ("salt and", "Salt & Straw Hat")],
)
def test_a_name_matches_whatever_its_spelling_and_by_a_unique_prefix(model, typed, name):
    assert model.place(typed)["name"] == name


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Zbera Grill", "Closest: Zebra Grill"),
        ("caf", "2 places.*Cafe Oleander"),
        ("?!", "No place"),
    ],
)
def test_no_match_or_several_lists_the_closest(model, typed, message):
    with pytest.raises(AfieldError, match=message):
        model.recommend(history={typed: 5})


def test_a_chains_name_rates_every_branch_and_gives_no_location(model):
    rows = model.recommend(history={"dominGOs pies": 5}, adventure=0)
    assert "Domingo's Pies" not in rows["name"] and rows["distance_km"].is_null().all()


def test_one_branch_by_id_leaves_the_others_as_familiar_places(model):
    rows = model.recommend(history={"-d0": 5}, adventure=0).filter(name="Domingo's Pies")
    assert set(rows["item_id"]) == {"-d1", "-d2"} and not rows["new"].any()


def test_excluding_a_chain_by_name_excludes_every_branch(model):
    assert "Domingo's Pies" not in model.recommend(exclude="Domingo's Pies")["name"]


def test_search_finds_a_start_a_middle_and_a_misspelling(model):
    for typed in "zeb", "grill", "zebta gr":
        assert model.search(typed)[0]["name"] == "Zebra Grill"


def test_a_rating_off_the_scale_is_refused(model):
    with pytest.raises(AfieldError, match=r"9 for 'Zebra Grill'.*from 1 to 5"):
        model.recommend(history={"Zebra Grill": 9})


def test_a_chains_rating_and_one_of_its_branches_both_count(model):
    branch = model.place("Domingo's Pies")["item_id"]
    for history in ["Domingo's Pies", branch], [branch, "Domingo's Pies"]:
        rows = model.recommend(history=history, adventure=0, within_km=50)
        assert rows.height == 4 and "Domingo's Pies" not in rows["name"]


def test_every_unclear_name_is_listed_at_once(model):
    with pytest.raises(AfieldError, match=r"'Qq'.*Also unclear \(2\): 'caf'; 'Xx'"):
        model.recommend(history=["Qq", "Zebra", "caf", "Xx"])
