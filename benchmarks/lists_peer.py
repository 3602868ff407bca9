"""Fits implicit's ALS at several settings, for `benchmarks.lists`, under the peers' interpreter."""

import json
import sys
from pathlib import Path

import implicit
import numpy as np
import scipy.sparse as sp
from threadpoolctl import threadpool_limits

# Factors, regularisation and the weight of a visit.
SETTINGS = (64, 30, 5), (32, 100, 10), (16, 100, 30), (64, 100, 20), (32, 20, 2), (64, 50, 3)


def main():
    folder = Path(sys.argv[1])
    reviews, names = np.load(folder / "reviews.npz"), []
    ages = reviews["ages"]
    for weights in [np.ones_like(ages), np.exp(-ages / 365)][: 1 + ages.any()]:
        visits = sp.csr_matrix((weights, (reviews["users"], reviews["items"])))
        for setting in SETTINGS:
            with threadpool_limits(1, "blas"):
                als = implicit.als.AlternatingLeastSquares(*setting, random_state=0)
                als.fit(visits, show_progress=False)
            names.append(f"{len(names)}.npz")
            np.savez(folder / names[-1], users=als.user_factors, items=als.item_factors)
    print(json.dumps(names))


if __name__ == "__main__":
    main()
