import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal


@pytest.fixture
def recommend(command, town_model_file):
    def call(*words):
        status, out, err = command("recommend", town_model_file, *words, "--format", "json")
        assert status == 0, err
        return json.loads(out)

    return call


def test_the_command_line_and_python_agree(recommend, town_model):
    town = town_model.data
    user = next(x for x in town.users.series if x.startswith("-"))
    (latitude, longitude), name = town.catalog.coordinates[0], town.catalog.name(3)
    assert longitude < 0
    typed = recommend(
        *("--user", user, "--rate", f"{name.upper()}=2", "--near", f"{latitude},{longitude}"),
        *("--within", 20, "--open-at", "Fri 19:00", "--max-price", 3, "--adventure", "auto"),
        *("--attribute", "wifi", "--min-chance", 0.2, "-n", 5, "--exclude-category", "Pizza"),
    )
    called = town_model.recommend(
        user=user,
        history={name: 2},
        near=(latitude, longitude),
        within_km=20,
        open_at="Fri 19:00",
        max_price=3,
        adventure="auto",
        attribute="wifi",
        min_chance=0.2,
        n=5,
        exclude_category="Pizza",
    )
    assert len(typed) == 5 and typed == called.to_dicts()


def test_a_history_file_is_the_same_as_typed_ratings(recommend, town_model):
    first, second = town_model.data.catalog.ids.series[:2]
    Path("mine.csv").write_text(f"item_id,rating\n{first},5\n{second},\n")
    typed = recommend("--rate", f"{first}=5", "--rate", f"{second}=")
    assert recommend("--history", "mine.csv") == typed != recommend("--rate", f"{first}=5")


def test_several_users_are_a_group(recommend, town_model):
    a, b = town_model.data.users.series[:2]
    assert recommend("--user", a, "--user", b) == town_model.recommend(group=[a, b]).to_dicts()


def test_every_format_holds_the_same_lists(command, town_model, town_model_file):
    for name in "all.csv", "all.json", "all.parquet":
        command("recommend", town_model_file, "--all", "-n", 2, "--output", name)
    lists = pl.read_parquet("all.parquet")
    assert lists["user_id"].unique(maintain_order=True).equals(town_model.data.users.series)
    assert json.loads(Path("all.json").read_text()) == lists.to_dicts()
    columns = ["user_id", "item_id", "score"]
    assert_frame_equal(pl.read_csv("all.csv", columns=columns), lists.select(columns))


def test_predict_keeps_the_order_and_flags_the_unknown(command, town_model, town_model_file):
    user, item = town_model.data.users[5], town_model.data.catalog.ids[7]
    pairs = [(user, item), ("007", item), (user, "nowhere"), (user, item)]
    pl.DataFrame(pairs, ["user_id", "business_id"], orient="row").write_csv("pairs.csv")
    _, out, err = command("predict", town_model_file, "pairs.csv", "--format", "json")
    rows = pl.DataFrame(json.loads(out))
    assert rows.select("user_id", "item_id").rows() == pairs
    assert rows["user_known"].to_list() == [True, False, True, True]
    assert rows["item_known"].to_list() == [True, True, False, True] and "unknown user" in err


def test_an_explanation_sums_to_the_lists_prediction(
    command, recommend, town_model, town_model_file
):
    town = town_model.data
    user = town.users[int((town.histories.lengths == 5).argmax())]
    top = recommend("--user", user)[0]
    words = "explain", town_model_file, "--user", user, "--item", top["item_id"]
    parts = json.loads(command(*words, "--format", "json")[1])
    assert sum(part["contribution"] for part in parts) == pytest.approx(top["prediction"], abs=1e-4)
    assert command(*words)[1].count("your review of") == 5


def test_the_demo_shows_three_lists_and_keeps_a_model_that_works(command):
    status, out, _ = command("demo", "--reviews", 3000, "--folder", "town")
    assert status == 0 and "made-up" in out and out.count("Adventure") == 3
    assert "Familiar" not in out.split("Adventure 1")[1]
    assert command("recommend", "town/town.afield", "--all", "--output", "all.csv")[0] == 0
