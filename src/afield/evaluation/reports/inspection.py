"""The page of `afield inspect`: the sparse-graph report's figures, for any data."""

from typing import Any

import numpy as np
import polars as pl

from afield.data import groups
from afield.data.dataset import Dataset
from afield.data.exports import flattened
from afield.evaluation.graph import Shape, pearson_sample
from afield.evaluation.locality import Locality
from afield.evaluation.reports import plots
from afield.evaluation.reports.page import Page, shown

# Users, items and ratings, from Table 1 of the report.
_PUBLISHED = {
    "The report's Yelp": (130_873, 13_490, 330_071),
    "Netflix": (480_189, 17_770, 100_480_507),
    "MovieLens 10M": (72_000, 10_000, 10_000_000),
    "Yahoo! KDD": (1_000_990, 624_961, 262_810_175),
}
_SEVERAL_REVIEWERS = 5


def page(
    data: Dataset, figures: dict[str, Any], shape: Shape, locality: Locality, seed: int
) -> Page:
    made = Page("The graph of reviews")
    _sparsity(made, figures)
    _degrees(made, data)
    _stars(made, data)
    _lengths(made, data)
    _similarities(made, data, seed)
    _distances(made, shape)
    _regions(made, data, locality)
    made.heading("What was read, and every figure")
    rows = [(name.replace("_", " "), shown(value)) for name, value in flattened(figures)]
    made.table(pl.DataFrame(rows, ["figure", "value"], orient="row"))
    return made


def _sparsity(made: Page, figures: dict[str, Any]) -> None:
    names = ["users", "items", "ratings"]
    sets = {"This data": tuple(figures[name] for name in names), **_PUBLISHED}
    sizes = pl.DataFrame([(x, *y) for x, y in sets.items()], ["data", *names], orient="row")
    filled = 100 * pl.col("ratings") / pl.col("users") / pl.col("items")
    made.heading("Sparsity")
    made.table(sizes.with_columns(sparsity_percent=100 - filled))
    rated = sizes.with_columns(percent_rated=filled)
    title = "Pairs of a user and an item that have a rating"
    made.plot("sparsity", plots.bars(rated, "data", "percent_rated", title=title))


def _degrees(made: Page, data: Dataset) -> None:
    made.heading("Degrees")
    made.text("Both axes are logarithmic, so a power law is a straight line.")
    for who, counts in ("users", data.histories.lengths), ("items", data.item_counts):
        ratings, often = np.unique(counts[counts > 0], return_counts=True)
        table = pl.DataFrame({"ratings": ratings, who: often})
        title = f"{who.capitalize()} by their number of ratings"
        plot = plots.lines(table, "ratings", who, title=title, log="xy", joined=False)
        made.plot(f"degree-{who}", plot)


def _stars(made: Page, data: Dataset) -> None:
    reviews, scale = data.histories, data.scale
    made.heading("Stars")
    often = np.bincount(scale.level_of(reviews.ratings), minlength=len(scale.levels))
    table = pl.DataFrame({"stars": scale.levels.round(2), "ratings": often})
    made.plot("stars", plots.bars(table, "stars", "ratings", title="Ratings by their stars"))
    # Whole and half stars fall in the middle of a bin.
    edges = scale.low + scale.width * (np.arange(18) - 0.5) / 16
    for who, codes in ("users", reviews.owners), ("items", reviews.items):
        means = groups.means(codes, reviews.ratings)[np.bincount(codes) > 0]
        title = f"{who.capitalize()} by their mean stars"
        plot = plots.histogram(means, "mean stars", who, title=title, bins=edges)
        made.plot(f"mean-stars-{who}", plot)


def _lengths(made: Page, data: Dataset) -> None:
    made.heading("Length of reviews")
    counted = [text.str.count_matches(r"\S+").to_numpy() for _, text in data.texts()]
    if not counted:
        made.text("These reviews have no text.")
        return
    words = np.concatenate(counted)
    made.text(
        f"{len(words):,} reviews have text. The median is {np.median(words):,.0f} words, and the "
        f"longest has {words.max():,}. The plot leaves out the longest 1%."
    )
    top = int(np.quantile(words, 0.99)) + 1
    edges = np.arange(0, top + (step := top // 40 + 1), step)
    title = "Reviews by their length"
    made.plot("review-length", plots.histogram(words, "words", "reviews", title=title, bins=edges))


def _similarities(made: Page, data: Dataset, seed: int) -> None:
    made.heading("Pearson similarity of items")
    coefficients, shared = pearson_sample(data, seed)
    if not len(shared):
        made.text("No two items have a shared reviewer and ratings that vary.")
        return
    made.text(
        f"Among {len(shared):,} sampled pairs of items that share a reviewer, "
        f"{np.mean(shared == 1):.0%} share only one, which forces the coefficient to 1 or -1."
    )
    edges = np.linspace(-1, 1, 42)
    for least in 1, _SEVERAL_REVIEWERS:
        if len(enough := coefficients[shared >= least]):
            title = f"Pairs of items with {least} or more shared reviewers"
            plot = plots.histogram(enough, "Pearson coefficient", "pairs", title=title, bins=edges)
            made.plot(f"pearson-{least}", plot)


def _distances(made: Page, shape: Shape) -> None:
    made.heading("Diameter")
    made.text(
        f"The largest connected part holds {shape.largest_share:.1%} of the users and rated items. "
        f"Its diameter, in reviews, is estimated at {shape.diameter}, and is no less than that and "
        f"no more than {shape.diameter_at_most}. Nine pairs in ten are within "
        f"{shape.effective_diameter}."
    )
    steps = np.arange(len(shape.distances)) + 1
    table = pl.DataFrame({"distance": steps, "share_of_pairs": shape.distances})
    title = "Shortest paths from a sample of nodes"
    made.plot("distances", plots.lines(table, "distance", "share_of_pairs", title=title))


def _regions(made: Page, data: Dataset, locality: Locality) -> None:
    made.heading("Regions")
    if not locality.count:
        made.text("These items have no coordinates.")
        return
    made.text(
        f"Clusters of coordinates: {locality.count:,}. A person's home is the region in which they "
        "wrote most, and a local is someone whose home it is."
    )
    made.table(locality.table())
    region, names = data.catalog.region, pl.Series([*locality.names, "others"])
    order = np.argsort(region, kind="stable")[np.count_nonzero(region < 0) :]
    places = pl.DataFrame(data.catalog.coordinates[order], ["latitude", "longitude"], orient="row")
    places = places.with_columns(region=names.gather(np.minimum(region[order], len(names) - 1)))
    title = "Where the items are"
    plot = plots.lines(places, "longitude", "latitude", by="region", title=title, joined=False)
    made.plot("regions", plot)
    if locality.count > 1:
        title = "Where each region's people write"
        plot = plots.heat_map(locality.flows(), "home", "region", "share_of_ratings", title=title)
        made.plot("region-overlap", plot)
