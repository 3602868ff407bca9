"""The sparse-graph report's models, with their defaults, against the report's own baseline.

    python -m benchmarks.star_accuracy FOLDER...

RMSE is over every review, each held out once. Cold users and places count.
"""

import afield
from afield.evaluation.star_metrics import errors
from benchmarks import timing

REPORTS = "the report's baseline"
MODELS = {
    REPORTS: ("baseline", {"form": "report", "user_shrinkage": 10, "item_shrinkage": 10}),
    "baseline": ("baseline", {}),
    "item-knn": ("item-knn", {}),
    "item-knn, implicit": ("item-knn", {"implicit": True}),
    "item-knn, Jaccard": ("item-knn", {"similarity": "jaccard"}),
    "item-knn, Jaccard, implicit": ("item-knn", {"similarity": "jaccard", "implicit": True}),
    "svd": ("svd", {}),
    "category": ("category", {}),
    "hybrid": ("hybrid", {}),
    "hybrid, target kept in": ("hybrid", {"leave_out": False}),
}


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("--folds", type=int, default=5)
    asked = parser.parse_args()
    models = {label: afield.star_model(name, **given) for label, (name, given) in MODELS.items()}
    held_out = {label: {"model": label} for label in models}
    training = {label: {"model": label} for label in models}
    for folder in asked.folders:
        found = afield.evaluate(afield.read(folder), models, folds=asked.folds, against=REPORTS)
        ratings = found.predictions["rating"].to_numpy()
        for label, seen in found.summary.select("model", "train_rmse").rows():
            rmse = errors(found.predictions[label].to_numpy(), ratings)[0]
            held_out[label][folder.name], training[label][folder.name] = (
                f"{rmse:.4f}",
                f"{seen:.4f}",
            )
    timing.table(list(held_out.values()), f"Held-out RMSE, {asked.folds} folds")
    timing.table(list(training.values()), "Training RMSE, the median of the folds")


if __name__ == "__main__":
    main()
