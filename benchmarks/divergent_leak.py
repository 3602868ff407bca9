"""What it does to leave a review's own text and stars in the features that predict it.

No afield model can be made to do this, so the report's features are built here as it describes
them: the mean and spread of the user's stars and of the place's, and the mean of each one's text.
"""

import numpy as np
from scipy.sparse import csr_array

from afield.data.dataset import Dataset
from afield.features.regressors.linear import Linear, LinearSettings
from afield.features.text_vectors import text_vectors
from benchmarks.divergent_stars import Fold

_DIMENSIONS = 100


def errors(data: Dataset, folds: list[Fold]) -> list[dict]:
    """features, own review, training and test, for each fold."""
    ratings = data.histories.ratings.astype(np.float64)
    sources = {"stars": np.column_stack([ratings, ratings**2])}
    if written := text_vectors(data, _DIMENSIONS):
        sources["text"] = np.zeros((len(data), _DIMENSIONS))
        sources["text"][written.corpus.reviews] = written.vectors
    sets = [[name] for name in sources] + [list(sources)] * (len(sources) > 1)
    rows = []
    for fold in folds:
        train, test = fold.split.train, fold.split.test
        ways = {
            "left out": (train, True),
            "in the training rows": (train, False),
            "in every row": (train | test, False),
        }
        for names in sets:
            for way, (counted, leave_out) in ways.items():
                parts = [_profiles(data, x, sources[x], counted, leave_out) for x in names]
                inputs = np.hstack(parts, dtype=np.float32)
                model = Linear.learn(inputs[train], ratings[train], LinearSettings(), 0)
                found = [fold.error(model(inputs[part]), ratings[part]) for part in (train, test)]
                rows.append((" and ".join(names), way, *found))
    return [dict(zip(("features", "own review", "training", "test"), x, strict=True)) for x in rows]


def _profiles(
    data: Dataset, source: str, values: np.ndarray, counted: np.ndarray, leave_out: bool
) -> np.ndarray:
    """For each review, the mean of `values` over its user's counted reviews, and its place's."""
    columns, own = [], (counted * leave_out)[:, None]
    for groups in data.histories.owners, data.histories.items:
        members = csr_array((counted.astype(float), (groups, np.arange(len(data)))))
        sizes = members.sum(axis=1)[groups, None] - own
        sums = (members @ values)[groups] - own * values
        means = np.where(sizes > 0, sums / np.maximum(sizes, 1), values[counted].mean(axis=0))
        if source == "stars":
            means[:, 1] = np.sqrt(np.maximum(means[:, 1] - means[:, 0] ** 2, 0))
        columns.append(means)
    return np.hstack(columns)
