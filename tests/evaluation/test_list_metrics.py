"""A made-up street, small enough to score by hand."""

from math import log2

import polars as pl
import pytest

from afield import AfieldError
from afield.evaluation.list_metrics import Future, paired, summary

PLACES = pl.DataFrame(
    [
        ("pizza", ["Pizza"], "Gino's", True),
        ("slice", ["Pizza", "Bars"], "slice", True),
        ("branch", ["Pasta"], "Gino's", True),
        ("thai", ["Thai"], "thai", True),
        ("noodles", ["Thai", "Noodles"], "noodles", True),
        ("plain", [], "plain", True),
        ("tyres", ["Tyres"], "tyres", False),
    ],
    ["item_id", "kinds", "chain", "offered"],
    orient="row",
)
FUTURE = Future(
    pl.DataFrame({"user_id": ["ann", "bob", "cat"], "item_id": ["pizza", "thai", "thai"]}),
    pl.DataFrame(
        [
            ("ann", "slice", 5),
            ("ann", "thai", 4),
            ("ann", "branch", 1),
            ("ann", "tyres", 5),
            ("ann", "opened later", 5),
            ("bob", "noodles", 5),
            ("cat", "tyres", 5),
            ("stranger", "thai", 5),
        ],
        ["user_id", "item_id", "rating"],
        orient="row",
    ),
    PLACES,
)


def lists(**items):
    rows = [(who, at + 1, item) for who, own in items.items() for at, item in enumerate(own)]
    schema = {"user_id": pl.String, "rank": pl.Int32, "item_id": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def test_only_people_with_a_past_and_a_visit_on_offer_are_judged():
    assert FUTURE.users.to_list() == ["ann", "bob"]


def test_each_measure_is_what_counting_by_hand_gives():
    scores = FUTURE.score(lists(ann=["branch", "thai", "noodles", "plain", "slice"]), n=4)
    assert summary(scores).row(0, named=True) == pytest.approx(
        {
            "lists": 2,
            "recall": (1 / 2 + 0) / 2,
            "ndcg": (1 / log2(3)) / (1 + 1 / log2(3)) / 2,
            "new_recall": 1,
            "new_ndcg": 1 / log2(3),
            "new_share": 2 / 4,
            "letdown_share": 1 / 2,
            "variety": 2 / 3,
            "coverage": 4 / 6,
        }
    )


def test_a_full_list_of_finds_has_full_recall():
    scores = FUTURE.score(lists(ann=["slice"], bob=["noodles"]), n=1)
    assert summary(scores).select("recall", "ndcg").row(0) == (1, 1)


def test_lists_are_paired_by_person_and_no_list_finds_nothing():
    ours = FUTURE.score(lists(ann=["slice", "thai"], bob=["noodles"]))
    found = paired(ours, FUTURE.score(lists()).reverse())
    assert found.row(0) == ("recall", 1, 0, 1, 1, 1)
    with pytest.raises(AfieldError, match="same people"):
        paired(ours, ours.head(1))


@pytest.mark.parametrize(
    ("listed", "fault"),
    [(["thai", "thai"], "twice"), (["pizza"], "visited"), (["opened later"], "not known")],
)
def test_a_list_that_breaks_the_rules_is_refused(listed, fault):
    with pytest.raises(AfieldError, match=fault):
        FUTURE.score(lists(ann=listed))
