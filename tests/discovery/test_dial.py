import numpy as np
import pytest

from afield import Request
from afield.discovery.dial import quota
from afield.discovery.people import People
from tests.discovery.village import place, village


@pytest.mark.parametrize(
    ("new", "adventure", "expected"),
    [(4, 0, 4), (4, 0.5, 7), (4, 1, 10), (5, 0.7, 9), (0, 0.25, 3)],
)
def test_the_quota_adds_a_share_of_the_rest_to_the_new_kinds_already_there(
    new, adventure, expected
):
    familiar = np.array([False] * new + [True] * (10 - new) + [False] * 5)
    assert quota(familiar, 10, float(adventure)) == expected


def test_auto_is_higher_for_someone_who_likes_trying_new_kinds():
    pizzas = [place(f"Pizza {at}", "Pizza") for at in range(6)]
    others = [place(f"Other {at}", f"Kind {at}") for at in range(6)]
    model = village(pizzas + others)

    def auto(places, stars):
        request = Request(history={x["item_id"]: stars for x in places}, adventure="auto")
        people = People.asking([request], model.data, model.guide.names)
        return model.guide.adventure(people, request)[0]

    everyones = model.guide.knowledge.appetite.everyones
    assert auto([], 5) == pytest.approx(everyones)
    assert auto(others, 5) == pytest.approx((5 + 5 * everyones) / 10)
    assert auto(pizzas, 5) == auto(others, 2) == pytest.approx(everyones / 2)
