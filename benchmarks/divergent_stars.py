"""The divergent-recommendations report's errors in stars: figures 3 to 7."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

import afield
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.data.splits import Split
from afield.evaluation import star_metrics
from afield.features.corpus import corpus_of
from afield.ratings.contract import Queries
from afield.ratings.pair_features import Examples, FeatureSettings
from afield.ratings.registry import rule_named

LEARNERS = ["linear", "svm", "forest", "mlp", "naive-bayes"]
PLAIN = ["user-mean", "user-knn", "baseline"]
EARLY = {
    "tfidf": {"features": "tfidf"},
    "metadata, all attributes": {"attributes": "all"},
    "tfidf+metadata": {"features": "tfidf+metadata", "attributes": "all"},
}
IMPROVED = {
    "word2vec": {"features": "word2vec"},
    "doc2vec": {"features": "doc2vec"},
    "metadata, common attributes": {},
    "metadata, no attributes": {"attributes": "none"},
    "word2vec+metadata": {"features": "word2vec+metadata", "attributes": "none"},
    "doc2vec+metadata": {"features": "doc2vec+metadata", "attributes": "none"},
}
TREES = [1, 2, 3, 5, 7, 10, 15, 20]


@dataclass(frozen=True)
class Fold:
    split: Split
    train: Dataset
    test: Histories

    @classmethod
    def of(cls, data: Dataset, split: Split) -> "Fold":
        return cls(split, data.where(split.train), data.histories.where(split.test))

    @property
    def asked(self) -> Queries:
        return Queries.of(self.train.histories, self.test.starts, self.test.items)

    def error(self, stars: np.ndarray | float, truth: np.ndarray) -> float:
        return rmse(np.clip(stars, self.train.scale.low, self.train.scale.high), truth)


def rmse(guesses: np.ndarray | float, truth: np.ndarray) -> float:
    return star_metrics.errors(np.asarray(guesses), truth)[0]


def errors(folds: list[Fold]) -> list[dict]:
    """features, model, training and test, for each fold."""
    rows = []
    for fold in folds:
        mean = fold.train.histories.ratings.mean()
        found = [fold.error(mean, part.ratings) for part in (fold.train.histories, fold.test)]
        rows.append(("none", "constant", *found))
        rows += [("none", name, *_served(fold, name, {})) for name in PLAIN]
        done: dict[FeatureSettings, list[tuple]] = {}
        for title, chosen in (EARLY | IMPROVED).items():
            if "features" in chosen and corpus_of(fold.train) is None:
                continue
            # Where places have no attributes, the sets that differ only in those are one.
            plain = not (len(fold.train.catalog.attributes.names) or fold.train.catalog.price.any())
            settings = FeatureSettings(**chosen | ({"attributes": "none"} if plain else {}))
            done[settings] = done.get(settings) or _with_features(fold, settings)
            rows += [(title, *row) for row in done[settings]]
    return [dict(zip(("features", "model", "training", "test"), row, strict=True)) for row in rows]


def _with_features(fold: Fold, settings: FeatureSettings) -> list[tuple]:
    """The learners share one description of the reviews, which each would otherwise remake."""
    examples, rows = Examples.of(fold.train, settings), []
    unseen = examples.features.rows(fold.asked)
    for name in LEARNERS:
        kind = rule_named(name)
        rule = kind.from_examples(examples, kind.Settings(**dict(settings)))
        training = fold.error(rule.stars_of(examples.inputs), examples.ratings)
        rows.append((name, training, fold.error(rule.stars_of(unseen), fold.test.ratings)))
    return [*rows, ("content", *_served(fold, "content", dict(settings)))]


def _served(fold: Fold, name: str, settings: dict) -> list[float]:
    """These learn no weights. Their training error is with the review itself in the history."""
    model = afield.star_model(name, **settings).fit(fold.train)
    parts = fold.train.histories, fold.test
    return [fold.error(model.predict_reviews(part), part.ratings) for part in parts]


def forest_curve(fold: Fold) -> pl.DataFrame:
    """trees, curve and RMSE, for afield's trees and for fully grown ones."""
    features = "tfidf+metadata" if corpus_of(fold.train) else "metadata"
    examples = Examples.of(fold.train, FeatureSettings(features=features))
    parts = {
        "training": (examples.inputs, examples.ratings),
        "test": (examples.features.rows(fold.asked), fold.test.ratings),
    }
    kind, rows = rule_named("forest"), []
    for title, leaf in ("default leaves", None), ("fully grown", 1):
        rule = kind.from_examples(examples, kind.Settings(trees=max(TREES), leaf=leaf))
        for part, (inputs, truth) in parts.items():
            for trees in TREES:
                stars = replace(rule, regressor=rule.regressor.first(trees)).stars_of(inputs)
                rows.append((trees, f"{title}, {part}", fold.error(stars, truth)))
    return pl.DataFrame(rows, ["trees", "curve", "RMSE"], orient="row")
