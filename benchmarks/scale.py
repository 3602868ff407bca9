"""The size of the full Yelp release, beside what a user assembles today.

    python -m benchmarks.scale --peers PYTHON

Fits a made-up town and a tenth of it, lists for every user, and times one warm request and one
whole process. The peer loads with pandas, fits Surprise's SVD and implicit's ALS with their
defaults, and lists with implicit.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from afield import Recommender
from benchmarks import timing

AFIELD = [sys.executable, "-m", "afield"]
REGIONS = 11
STRANGERS = 300


def fitted(reviews, folder):
    model = folder / f"{reviews}.afield"
    return model, timing.run([*AFIELD, "fit", timing.town(reviews, REGIONS), "--output", model])


def warm_request(model):
    """The median seconds for a stranger with five ratings, from the call to the frame."""
    data, seconds = model.data, []
    for user in np.flatnonzero(data.histories.lengths == 5)[: 2 * STRANGERS]:
        past = data.histories.between(user, user + 1)
        history = dict(zip(data.catalog.ids.take(past.items), past.ratings.tolist(), strict=True))
        started = time.perf_counter()
        model.recommend(history=history)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[len(seconds) // 2 :])


def best_of_five(command):
    return min(timing.run(command).seconds for _ in range(5))


def row(job, unit, ours, theirs, against):
    ratio = f"{theirs / ours:.2f}" if theirs else None
    return {
        "Job": job,
        "Unit": unit,
        "afield": ours,
        "Other": theirs,
        "Ratio": ratio,
        "Which": against,
    }


def main():
    parser = timing.parser(__doc__, folders=False, peers=True)
    parser.add_argument("--reviews", type=int, default=7_000_000)
    options = parser.parse_args()
    print(timing.machine())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, _ = fitted(options.reviews // 100, folder)
        timing.run([*AFIELD, "recommend", small, "--all", "--output", folder / "lists.parquet"])
        sizes = []
        for reviews in options.reviews // 10, options.reviews:
            path, fit = fitted(reviews, folder)
            lists = timing.run(
                [*AFIELD, "recommend", path, "--all", "--output", folder / "lists.parquet"]
            )
            model = Recommender.load(path)
            sizes.append(
                {
                    "Reviews": reviews,
                    "Users": len(model.data.users),
                    "Places": len(model.data.catalog),
                    "Fit, s": fit.seconds,
                    "Fit, MB": fit.peak_mb,
                    "File, MB": path.stat().st_size / 2**20,
                    "All lists, s": lists.seconds,
                    "All lists, MB": lists.peak_mb,
                }
            )
        timing.table(sizes, "Whole processes, from the files")
        request = warm_request(model)
        process = best_of_five([*AFIELD, "recommend", path, "--user", model.data.users[0]])
        imports = best_of_five([sys.executable, "-c", "import numba, polars, scipy.sparse"])
        theirs = dict.fromkeys(("fit", "each", "request"), 0)
        if options.peers:
            script = Path(__file__).with_name("scale_peer.py")
            theirs, run = timing.peer(
                options.peers, script, timing.town(reviews, REGIONS), STRANGERS
            )
            print(f"\nThe peer's steps in seconds: {theirs['steps']}; peak {run.peak_mb:,.0f} MB.")
        each = lists.seconds / len(model.data.users)
        rows = [
            row(
                "Fit", "s", fit.seconds, theirs["fit"], "pandas, Surprise's SVD and implicit's ALS"
            ),
            row(
                "A list for each user", "µs", 1e6 * each, 1e6 * theirs["each"], "implicit's top ten"
            ),
            row(
                "A stranger's request",
                "ms",
                1e3 * request,
                1e3 * theirs["request"],
                "implicit, `recalculate_user`",
            ),
            row(
                "`afield recommend --user`",
                "s",
                process,
                imports,
                "importing Numba, Polars and SciPy",
            ),
        ]
        timing.table(rows, f"At {reviews:,} reviews; the ratio is the other's time over afield's")


if __name__ == "__main__":
    main()
