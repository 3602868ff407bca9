"""The tables and pictures of "Divergent Recommendations for Yelp Users", on any data.

    python -m benchmarks.divergent_report FOLDER... [--items FILE] [--min-reviews N] [--report DIR]
    python -m benchmarks.divergent_report FOLDER --costs

Several folders are pooled into one data set. Every RMSE is the mean over the same random folds.
With --costs it gives each model's time and memory instead, on the data and on ten copies of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import afield
from afield.data import splits
from afield.data.assembly import assemble
from afield.data.dataset import Dataset
from afield.evaluation.reports import plots
from afield.evaluation.reports.page import Page, shown
from afield.features.corpus import corpus_of
from benchmarks import divergent_leak, divergent_similarity, divergent_stars, timing
from benchmarks.divergent_stars import Fold

# For the early system and the improved one: feature sets, similarity, and the report's own figure.
SYSTEMS = {
    "early": (divergent_stars.EARLY, "cosine", 0.3909),
    "improved": (divergent_stars.IMPROVED, "linear", 0.1890),
}


def main() -> None:
    arguments = timing.parser(__doc__)
    arguments.add_argument("--items", type=Path, help="the places, if not in the folder")
    arguments.add_argument("--min-reviews", type=int, default=1, help="the report uses 10")
    arguments.add_argument("--folds", type=int, default=5)
    arguments.add_argument("--report", type=Path, help="write a page with pictures in this folder")
    arguments.add_argument("--costs", action="store_true", help="time and memory of each model")
    asked = arguments.parse_args()
    if not asked.folders or (asked.costs and len(asked.folders) > 1):
        arguments.error("give a folder of reviews; only the tables can pool several")
    if asked.costs:
        from benchmarks.divergent_costs import costs

        print(timing.machine())
        timing.table(costs(asked.folders[0], asked.items), "Fitting, with default settings")
        return
    data = pooled([afield.read(folder, asked.items) for folder in asked.folders])
    data = splits.with_min_reviews(data, asked.min_reviews)
    page = regenerate(data, asked.folds)
    if asked.report:
        print(f"\nThe pictures are in {page.write(asked.report)}")


def regenerate(data: Dataset, fold_count: int) -> Page:
    page = Page("Divergent recommendations, measured again")
    folds = [Fold.of(data, split) for split in splits.k_fold(data, fold_count)]

    def show(title: str, table: pl.DataFrame) -> None:
        cells = [{name: shown(x) for name, x in row.items()} for row in table.to_dicts()]
        timing.table(cells, title)
        page.heading(title)
        page.table(table)

    show("The data", _sizes(data))
    stars = _means(divergent_stars.errors(folds), "features", "model")
    for part in "test", "training":
        wide = stars.filter(pl.col("features") != "none").pivot(
            "model", index="features", values=part
        )
        show(f"Stars: {part} RMSE", wide)
        long = wide.unpivot(index="features", variable_name="model", value_name="RMSE")
        page.plot(
            f"stars-{part}",
            plots.heat_map(long, "features", "model", "RMSE", title=f"{part.capitalize()} RMSE"),
        )
    show("Stars without features", stars.filter(features="none").drop("features"))
    show("The oracle: the least training RMSE of a regressor", _oracle(stars))

    curve = divergent_stars.forest_curve(folds[0])
    show("The forest's RMSE by trees, on the first fold", curve.pivot("curve", values="RMSE"))
    page.plot("forest", plots.lines(curve, "trees", "RMSE", by="curve", title="Random forest"))

    similarity = divergent_similarity.Similarity.of(folds)
    alike = _means(similarity.errors, "form")
    show("Similarity: RMSE against the category formula", alike)
    for name, plot in similarity.pictures(data):
        page.plot(name, plot)
    show(
        "Combined error: stars RMSE / top of the scale + similarity RMSE",
        _combined(stars, alike, data),
    )
    leaks = _means(divergent_leak.errors(data, folds), "features", "own review")
    show("What a review's own text and stars do to a linear model's RMSE", leaks)
    return page


@dataclass(frozen=True)
class _HeldText:
    texts: pl.Series

    def batches(self) -> Iterator[pl.Series]:
        yield self.texts


def pooled(parts: Sequence[Dataset]) -> Dataset:
    """Several small data sets as one. Their text is held in memory."""
    if len(parts) == 1:
        return parts[0]
    texts = [pl.repeat("", len(part), eager=True) for part in parts]
    for column, part in zip(texts, parts, strict=True):
        for reviews, words in part.texts():
            order = reviews.argsort()
            column.scatter(reviews[order], words.gather(order))
    reviews = pl.concat([part.table() for part in parts])
    places = pl.concat([part.catalog.table() for part in parts])
    return assemble(reviews, places, text=_HeldText(pl.concat(texts)))


def _sizes(data: Dataset) -> pl.DataFrame:
    lengths, corpus = data.histories.lengths, corpus_of(data)
    sizes = {
        "reviews": len(data),
        "with text": len(corpus) if corpus else 0,
        "users": int((lengths > 0).sum()),
        "users with 10 or more": int((lengths >= 10).sum()),
        "places": int((data.item_counts > 0).sum()),
    }
    return pl.DataFrame([sizes])


def _means(rows: list[dict], *keys: str) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None).group_by(keys, maintain_order=True).mean()


def _oracle(stars: pl.DataFrame) -> pl.DataFrame:
    return stars.filter(pl.col("model").is_in(divergent_stars.LEARNERS)).sort("training").head(1)


def _combined(stars: pl.DataFrame, alike: pl.DataFrame, data: Dataset) -> pl.DataFrame:
    """Section 7 of the report, which takes the best linear model of each system."""
    similarity = dict(alike.select("form", "test").rows())
    rows = [
        (
            "constant guesses",
            stars.filter(model="constant")["test"][0],
            similarity["constant"],
            None,
        )
    ]
    for name, (sets, form, published) in SYSTEMS.items():
        best = stars.filter(pl.col("features").is_in(list(sets)), model="linear")["test"].min()
        rows.append((name, best, similarity[form], published))
    table = pl.DataFrame(rows, ["system", "stars", "similarity", "the report's"], orient="row")
    combined = pl.col("stars") / data.scale.high + pl.col("similarity")
    return table.insert_column(3, combined.alias("combined"))


if __name__ == "__main__":
    main()
