"""What a user assembles today, timed. Run by `benchmarks.scale` under the peers' interpreter."""

import json
import statistics
import sys
import time
from pathlib import Path

import implicit
import numpy as np
import pandas as pd
import scipy.sparse as sp
import surprise
from threadpoolctl import threadpool_limits

from benchmarks.timing import timed

LISTED = 20_000


def load(folder):
    path = next(folder.glob("*review.json"))
    with pd.read_json(path, lines=True, chunksize=200_000, dtype=False) as chunks:
        return pd.concat(chunk[["user_id", "business_id", "stars"]] for chunk in chunks)


def fit_stars(reviews):
    data = surprise.Dataset.load_from_df(reviews, surprise.Reader(rating_scale=(1, 5)))
    surprise.SVD(random_state=0).fit(data.build_full_trainset())


def fit_ranking(reviews):
    cells = [pd.factorize(reviews[name])[0] for name in ("user_id", "business_id")]
    visits = sp.csr_matrix((np.ones(len(reviews), np.float32), cells))
    with threadpool_limits(1, "blas"):  # As implicit advises, since it has threads of its own.
        als = implicit.als.AlternatingLeastSquares(random_state=0)
        als.fit(visits, show_progress=False)
    return als, visits


def serving(als, visits, strangers):
    users = np.random.default_rng(0).permutation(visits.shape[0])[:LISTED]
    each = timed(lambda: als.recommend(users, visits[users], N=10), 1).best / len(users)
    seconds = []
    for user in np.flatnonzero(visits.getnnz(axis=1) == 5)[:strangers]:
        history = visits[user]
        started = time.perf_counter()
        als.recommend(0, history, N=10, recalculate_user=True)
        seconds.append(time.perf_counter() - started)
    return each, statistics.median(seconds)


def main():
    loaded = timed(lambda: load(Path(sys.argv[1])), 1)
    stars = timed(lambda: fit_stars(loaded.result), 1)
    ranking = timed(lambda: fit_ranking(loaded.result), 1)
    # Serving gets whichever BLAS setting suits it better.
    trials = [serving(*ranking.result, int(sys.argv[2]))]
    with threadpool_limits(1, "blas"):
        trials.append(serving(*ranking.result, int(sys.argv[2])))
    each, request = np.min(trials, axis=0)
    steps = {"pandas": loaded.best, "Surprise": stars.best, "implicit": ranking.best}
    rounded = {name: round(seconds) for name, seconds in steps.items()}
    print(
        json.dumps({"fit": sum(steps.values()), "each": each, "request": request, "steps": rounded})
    )


if __name__ == "__main__":
    main()
