import re

import numpy as np
import polars as pl


def test_every_figure_in_a_reason_is_true_of_the_data(town_model):
    town, catalog = town_model.data, town_model.data.catalog
    reviews = town.table().join(catalog.table().select("item_id", "name"), on="item_id")
    users = town.users.take(np.flatnonzero(np.isin(town.histories.lengths, range(3, 9)))[:15])
    checked = set()
    for row in pl.concat(town_model.recommend_each(users, adventure=0)).iter_rows(named=True):
        own, here = reviews.filter(user_id=row["user_id"]), reviews.filter(item_id=row["item_id"])
        assert row["reasons"][0].startswith("New to you") == row["new"]
        for reason in row["reasons"]:
            if found := re.fullmatch(
                r"(\d+) people who liked (.*), as you did, rate it (.*)", reason
            ):
                sources = own.filter(pl.col("rating") >= 4, name=found[2])["item_id"]
                theirs = [
                    here.join(reviews.filter(pl.col("rating") >= 4, item_id=x), "user_id", "semi")
                    for x in sources
                ]
                assert any(
                    x.height == int(found[1]) >= 3
                    and abs(x["rating"].mean() - float(found[3])) < 0.06
                    for x in theirs
                )
            elif found := re.search(r"(?:kind|crowd) as (.*), which you rated (.*)", reason):
                assert (
                    float(found[2]) >= 4 and float(found[2]) in own.filter(name=found[1])["rating"]
                )
            elif found := re.fullmatch(r"Averages (.*) over (.*) reviews", reason):
                assert (f"{here['rating'].mean():.1f}", f"{here.height:,}") == found.groups()
            checked.add(found and found.re.pattern)
    assert len(checked) == 4


def test_a_disliked_place_is_never_cited(town_model):
    catalog = town_model.data.catalog
    best_known = int(town_model.data.item_counts.argmax())

    def cited(stars):
        rows = town_model.recommend(history={catalog.ids[best_known]: stars}, adventure=0, n=30)
        return rows["reasons"].explode().str.contains(catalog.name(best_known), literal=True).any()

    assert cited(5) and not cited(1) and not cited(3)
