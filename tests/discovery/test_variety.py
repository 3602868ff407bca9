"""What gives way, and in what order."""

from afield import Request
from tests.discovery.village import place, village


def ask(model, **fields):
    answer = model.answer(Request(**fields))
    return answer.recommendations, " ".join(answer.notes)


def several(count, kind, *more):
    return [place(f"{kind} {'ABCDEFGH'[at]}", kind, *more) for at in range(count)]


def test_a_default_cap_gives_way_before_the_dial():
    model = village(several(5, "Pizza") + several(4, "Thai"))
    rows, notes = ask(model, history={"Pizza A": 5}, adventure=1, n=3)
    assert rows["kinds"].to_list() == [["Thai"]] * 3
    assert "up to 3 of a kind" in notes and "least familiar" not in notes


def test_a_cap_that_the_user_set_outlasts_the_dial_and_then_shortens_the_list():
    model = village(several(5, "Pizza") + several(4, "Thai"))
    rows, notes = ask(model, history={"Pizza A": 5}, adventure=1, n=5, max_per_category=2)
    assert sorted(rows.select("new", "fill_in").rows()) == [(False, True)] * 2 + [(True, False)] * 2
    assert "leave room for only 4 places" in notes


def test_the_least_familiar_fill_in_and_are_marked():
    model = village(several(6, "Pizza") + several(3, "Tacos") + several(1, "Thai"))
    history = {"Pizza A": 5, "Pizza B": 5, "Pizza C": 5, "Tacos A": 5}
    rows, notes = ask(model, history=history, adventure=1, n=3)
    assert set(rows["name"]) == {"Thai A", "Tacos B", "Tacos C"}
    assert all("Fills in" in " ".join(x) for x in rows.filter("fill_in")["reasons"])
    assert "least familiar fill 2 places" in notes


def test_a_kind_that_was_asked_for_is_not_capped_by_default():
    model = village(several(6, "Pizza") + several(3, "Thai"))
    rows, notes = ask(model, category="pizza", n=5)
    assert (rows.height, notes) == (5, "")


def test_a_second_branch_comes_only_when_nothing_else_is_left():
    chain = [place("Big Bun", "Burgers", item_id=f"bun{at}") for at in range(4)]
    model = village(chain + several(3, "Thai"))
    assert ask(model, n=4)[0]["name"].to_list().count("Big Bun") == 1
    rows, notes = ask(model, n=5)
    assert rows["name"].to_list().count("Big Bun") == 2 and "up to 2 of a chain" in notes
