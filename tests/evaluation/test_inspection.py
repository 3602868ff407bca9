import json
from itertools import permutations

import numpy as np
import pytest

import afield
from afield.evaluation.graph import Shape, pearson_sample
from afield.evaluation.locality import Locality


def test_a_chain_of_reviews_has_its_length_as_its_diameter(made_up):
    chain = [(f"u{at}", f"p{at + step}", 3) for at in range(20) for step in (0, 1)]
    shape = Shape.of(made_up([*chain, ("loner", "shed", 5)]))
    assert (shape.diameter, shape.diameter_at_most, shape.components) == (40, 40, 2)
    assert shape.largest_share == pytest.approx(41 / 43)


def test_the_diameter_is_bracketed(town):
    from scipy.sparse import block_array
    from scipy.sparse.csgraph import shortest_path

    few = town.where(np.arange(len(town)) % 5 == 0)
    links = few.matrix(np.ones(len(few)))
    apart = shortest_path(block_array([[None, links], [links.T, None]]).tocsr(), unweighted=True)
    shape = Shape.of(few)
    assert shape.diameter <= apart[np.isfinite(apart)].max() <= shape.diameter_at_most


def test_pearson_is_the_reports_formula(made_up):
    rng = np.random.default_rng(0)
    stars = np.where(rng.random((30, 6)) < 0.5, rng.integers(1, 6, (30, 6)), np.nan)
    rows = [(f"u{u}", f"p{i}", x) for (u, i), x in np.ndenumerate(stars) if x > 0]
    centred, expected = stars - np.nanmean(stars, axis=0), []
    for pair in permutations(range(6), 2):
        a, b = centred[~np.isnan(centred[:, pair]).any(axis=1)][:, pair].T
        expected.append((round(a @ b / np.sqrt((a @ a) * (b @ b)), 6), len(a)))
    coefficients, shared = pearson_sample(made_up(rows))
    assert sorted(zip(coefficients.round(6), shared, strict=True)) == sorted(expected)


def test_a_traveller_is_counted_away_from_home(made_up):
    data = made_up(
        [("ann", "a", 5), ("ann", "b", 4), ("ann", "far", 3), ("bob", "far", 2)],
        item_id=["a", "b", "far"],
        city=["Near", "Near", "Yonder"],
        latitude=[10.0, 10.01, 40.0],
        longitude=[5.0, 5.0, 5.0],
    )
    locality = Locality(data)
    assert locality.figures() == {"count": 2, "users_in_one_region": 0.5, "ratings_at_home": 0.75}
    assert locality.table().rows() == [("1 Near", 2, 1, 2, 1.0), ("2 Yonder", 1, 2, 2, 0.5)]
    assert locality.flows()["share_of_ratings"].to_list() == pytest.approx([2 / 3, 1 / 3, 0, 1])


def test_one_row_gives_figures_and_a_page(made_up, tmp_path):
    figures = afield.inspect(made_up([("ann", "cafe", 4)]), report=tmp_path)
    assert json.loads(json.dumps(figures, allow_nan=False)) == figures
    assert [figures[x] for x in ("users", "items", "ratings", "mean_rating")] == [1, 1, 1, 4]
    assert (figures["sparsity"], figures["graph"]["diameter_estimate"]) == (0, 1)
    assert "no text" in (tmp_path / "index.html").read_text()


def test_the_page_has_each_of_the_reports_plots(town, tmp_path):
    afield.inspect(town, report=tmp_path)
    assert {path.stem for path in tmp_path.glob("*.png")} >= {
        "degree-users", "degree-items", "stars", "mean-stars-users", "mean-stars-items",
        "review-length", "pearson-1", "sparsity", "distances", "regions",
    }  # fmt: skip


def test_a_negative_seed_is_a_mistake_with_a_message(town):
    with pytest.raises(afield.AfieldError, match="from 0 up"):
        afield.inspect(town, seed=-1)
