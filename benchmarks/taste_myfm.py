"""Fits myFM for benchmarks/taste.py, under the peers' interpreter.

The folder holds its design: a sparse block for people, one for places, and the reviews' quarters.
"""

import json
import sys
from pathlib import Path

import myfm
import numpy as np
from scipy import sparse

from benchmarks import timing


def main(folder: Path) -> None:
    given = np.load(folder / "reviews.npz")
    people, places, quarters = (
        sparse.csr_matrix(sparse.load_npz(folder / f"{name}.npz"))
        for name in ("people", "places", "quarters")
    )

    def design(rows: np.ndarray) -> tuple:
        sides = (given["users"][rows], people), (given["items"][rows], places)
        return quarters[rows], [myfm.RelationBlock(*x) for x in sides]

    machine = myfm.MyFMRegressor(rank=10, random_seed=0)
    when, blocks = design(given["train"])
    stars, groups = given["ratings"][given["train"]], given["groups"].tolist()
    took = timing.timed(
        lambda: machine.fit(
            when, stars, blocks, group_shapes=groups, n_iter=200, n_kept_samples=180
        ),
        repeats=1,
    )
    np.save(folder / "answers.npy", machine.predict(*design(given["test"])))
    print(json.dumps({"seconds": took.best, "cpu": took.cpu}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
