import pytest

from afield import AfieldError, Request
from afield.data.hours import DAY
from tests.discovery.village import place, village

NORTH, SOUTH = (50.0, -100.0), (-30.0, -60.0)


def town(prefix, at, city):
    return [
        place(f"{prefix} {n}", f"Kind {n}", at=(at[0] + n / 100, at[1]), city=city)
        for n in range(12)
    ]


@pytest.fixture(scope="module")
def two_towns():
    garages = [
        place(f"Garage {n}", f"Repair {n}", umbrella="Automotive", at=NORTH) for n in range(4)
    ]
    return village(town("North", NORTH, "Upton") + town("South", SOUTH, "Downham") + garages)


def first_words(rows):
    return set(rows["name"].str.split(" ").list.first())


def test_a_list_keeps_to_the_persons_main_region_and_domain(two_towns):
    diner = {"South 1": 5, "South 2": 4, "North 1": 5}
    assert first_words(two_towns.recommend(history=diner)) == {"South"}
    assert first_words(two_towns.recommend(history={"North 1": 5})) == {"North"}
    assert first_words(two_towns.recommend(history={"Garage 1": 5})) == {"Garage"}


def test_a_category_overrides_the_domain(two_towns):
    rows = two_towns.recommend(history={"North 1": 5}, category="automotive")
    assert first_words(rows) == {"Garage"}


def test_a_traveller_gets_places_where_they_say_they_are(two_towns):
    rows = two_towns.recommend(history={"North 1": 5}, near=SOUTH, within_km=4)
    assert set(rows["name"]) == {"South 0", "South 1", "South 2", "South 3"}
    assert first_words(two_towns.recommend(history={"North 1": 5}, city="DOWNHAM")) == {"South"}


def test_an_empty_history_among_several_regions_needs_a_location(two_towns):
    with pytest.raises(AfieldError, match=r"2 regions.*--near"):
        two_towns.recommend()
    assert first_words(two_towns.recommend(near=SOUTH)) == {"South"}


def test_a_point_far_from_everything_is_refused(two_towns):
    with pytest.raises(AfieldError, match="latitude first"):
        two_towns.recommend(near=SOUTH[::-1])


def test_distances_hold_across_the_date_line_and_zero_zero_is_nowhere():
    spots = {"East": (-17, 179.99), "West": (-17, -179.99), "Far": (-17, 179.8), "Lost": (0, 0)}
    model = village([place(name, name, at=at) for name, at in spots.items()])
    rows = model.recommend(history={"East": 5})
    assert dict(rows.select("name", "distance_km").rows()) == {
        "West": pytest.approx(2.13, abs=0.01),
        "Far": pytest.approx(20.2, abs=0.1),
        "Lost": None,
    }
    assert model.recommend(history={"East": 5}, within_km=5)["name"].to_list() == ["West"]


def test_open_at_follows_hours_past_midnight_and_counts_the_unknown():
    sunday_night = [6 * DAY + 20 * 60, 7 * DAY + 120]
    model = village(
        [
            place("Owl", "Bars", open_minutes=sunday_night, known_days=127),
            place("Lark", "Cafes", open_minutes=[360, 900], known_days=127),
            place("Vague", "Thai"),
            place("Vaguer", "Greek"),
        ]
    )
    answer = model.answer(Request(open_at="Mon 1:30am"))
    assert answer.recommendations["name"].to_list() == ["Owl"]
    assert "hours are unknown: 2 places" in answer.notes[0]
    with pytest.raises(AfieldError, match="shut at that time: 2; unknown hours: 2"):
        model.recommend(open_at="Mon 2:00")


def test_a_stray_listing_does_not_stand_for_its_city():
    stray = place("Stray", "Thai", at=NORTH, city="Downham")
    model = village([*town("North", NORTH, "Upton"), *town("South", SOUTH, "Downham"), stray])
    assert first_words(model.recommend(history={"North 1": 5}, city="Downham")) == {"South"}


def test_a_filter_on_what_the_data_lacks_says_so(two_towns):
    with pytest.raises(AfieldError, match="gives no place opening hours"):
        two_towns.recommend(near=NORTH, open_at="Fri 19:00")
