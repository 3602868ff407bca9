import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afield.discovery.request import LONGEST_LIST, Request
from afield.web.bodies import LARGEST_BODY, MOST_ENTRIES

POSTS = ["/recommend", "/predict", "/explain", "/places"]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"adventur": 1}, "'adventur' is not known"),
        ({"adventure": 2}, "adventure:"),
        ({"n": LONGEST_LIST + 1}, "n:"),
        ({"n": 10**40}, "n:"),
        ({"min_chance": float("nan")}, "min_chance:"),
        ({"near": [91, 0]}, "near.0:"),
        ({"near": [1, 1]}, "near 1,1"),
        ({"open_at": "teatime"}, "open_at:"),
        ({"category": "Pizzza"}, "category: No place has the category 'Pizzza'. Closest: Pizza"),
        ({"user": "nobody"}, "user:"),
        ({"exclude": ["zzzz"]}, "exclude:"),
        ({"within_km": 2}, "(`near`)"),
        ({"history": [["x", 5, "yesterday"]]}, "history.0.date:"),
        ({"history": [f"zzzz {at}" for at in range(MOST_ENTRIES)]}, "history: No place"),
        ({"history": ["x"] * (MOST_ENTRIES + 1)}, "history: send at most 5,000"),
        ({"group": [{"history": ["x"] * MOST_ENTRIES}] * 2}, "at most 5,000 places"),
        ({"history": [[[[[[[1]]]]]]]}, "history: nest at most"),
    ],
)
def test_a_refusal_names_the_field(http, fields, named):
    reply = http.post("/recommend", content=json.dumps(fields))
    assert reply.status_code == 422
    assert named in reply.json()["detail"]


@pytest.mark.parametrize("path", POSTS)
def test_a_body_that_is_no_json_object_is_refused(http, path):
    huge = b'{"n": 1' + b"0" * 9000 + b"}"
    for body in b"", b"[]", b"{", b'{"user": "\xff"}', b'{"user": "\\ud800"}', b"[" * 99_999, huge:
        reply = http.post(path, content=body)
        assert reply.status_code in (400, 422)
        assert reply.json()["detail"].startswith("body:")


def test_a_large_body_is_refused_whether_or_not_it_states_its_size(http):
    for body in b" " * (LARGEST_BODY + 1), iter([b" " * LARGEST_BODY, b"{}"]):
        assert http.post("/recommend", content=body).status_code == 413


def test_a_path_in_a_request_is_only_a_name(http, eateries, tmp_path):
    (path := tmp_path / "history.csv").write_text(f"item_id,rating\n{eateries[0]['item_id']},5\n")
    for route, fields in [
        ("/recommend", {"history": str(path)}),
        ("/recommend", {"group": [{"history": str(path)}]}),
        ("/explain", {"history": str(path), "item": eateries[1]["item_id"]}),
        ("/predict", {"pairs": str(path)}),
    ]:
        assert http.post(route, json=fields).status_code == 422
    assert http.get("/static/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize(
    ("address", "named"),
    [
        ("/search", "q:"),
        ("/search?q=a&n=51", "n:"),
        ("/map?region=-1", "region:"),
        ("/categories?region=" + "9" * 40, "region:"),
        ("/categories?domain=%ED%A0%80", "domain:"),
    ],
)
def test_a_bad_parameter_is_named(http, address, named):
    reply = http.get(address)
    assert (reply.status_code, reply.json()["detail"][: len(named)]) == (422, named)


def test_no_body_gives_a_server_error(http, town_model, eateries):
    place = eateries[0]
    real = [place["item_id"], town_model.data.users[0], "Pizza", "Fri 19:00", "auto", "0001-01-01"]
    real += [[place["latitude"], place["longitude"]], 10**30, 2**63, 1e-320, "\0", 1, 5]
    names = st.sampled_from([*Request.model_fields, "item", "items", "pairs", "rating", "date"])
    values = st.recursive(
        st.sampled_from(real) | st.none() | st.booleans() | st.floats() | st.text(max_size=4),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=2),
        max_leaves=4,
    )

    @settings(max_examples=150, deadline=None, derandomize=True, database=None)
    @given(st.dictionaries(names, values, max_size=2))
    def check(fields):
        for path in POSTS:
            assert http.post(path, content=json.dumps(fields)).status_code < 500

    check()


@pytest.mark.parametrize("name", ["max_per_category", "max_per_chain", "within_km"])
@pytest.mark.parametrize("value", [10**30, 2**63, 2**31, 1e-320])
def test_extreme_numbers_give_no_server_error(http, town_model, name, value):
    fields = {"user": town_model.data.users[0], name: value}
    assert http.post("/recommend", json=fields).status_code in (200, 422)
