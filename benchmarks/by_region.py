"""What fitting each region by itself costs in accuracy, on a made-up town of several regions.

    python -m benchmarks.by_region [FOLDER...]

A random fifth of the reviews is hidden.
"""

import afield
from afield.data import splits
from afield.evaluation.star_metrics import errors
from afield.runtime.workers import workers
from benchmarks import timing


def main():
    rows = []
    for folder in timing.parser(__doc__).parse_args().folders or [timing.town(700_000, 11)]:
        data = afield.read(folder)
        split = splits.k_fold(data, 5)[0]
        train, hidden = data.where(split.train), data.histories.where(split.test)
        row = {"Data": folder.name, "Reviews": len(data)}
        with workers() as pool:
            for name, where in ("RMSE as one", None), ("RMSE by region", pool):
                predicted = afield.star_model().fit(train, where).predict_reviews(hidden)
                row[name] = f"{errors(predicted, hidden.ratings)[0]:.4f}"
        rows.append(row)
    timing.table(rows)


if __name__ == "__main__":
    main()
