"""The divergent-recommendations report's similarity table, and its figures 2, 8 and 9."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.evaluation.reports import plots
from afield.evaluation.reports.page import Plot
from afield.features.corpus import corpus_of
from afield.features.familiarity import SharedKinds, form_named
from afield.features.learned_likeness import Lessons
from benchmarks.divergent_stars import Fold, rmse

UNLEARNED = ["cosine", "pearson", "knn"]
LEARNED = ["linear", "svm", "forest", "mlp"]
_MOST_POINTS = 2000
_PEOPLE, _KINDS = 12, 16


@dataclass(frozen=True)
class Similarity:
    errors: list[dict]  # form, training and test, for each fold
    forest: dict[str, tuple[np.ndarray, np.ndarray]]  # the last fold's truth and guesses

    @classmethod
    def of(cls, folds: list[Fold]) -> "Similarity":
        """The learned forms read word2vec, as in the report, and then afield's default, TF-IDF."""
        rows, forest = [], {}
        for fold in folds:
            data, asked = fold.train, _held_out_pairs(fold)
            truth = SharedKinds.learn(data, 0).of(*asked)
            # The best constant there is for these pairs, which makes it a hard floor.
            rows.append(("constant", None, rmse(truth.mean(), truth)))
            for name in UNLEARNED:
                rows.append((name, None, rmse(form_named(name).learn(data, 0).of(*asked), truth)))
            methods = {"": "word2vec", ", TF-IDF": "tfidf"} if corpus_of(data) else {"": "tfidf"}
            for suffix, method in methods.items():
                lessons = Lessons.of(data, 0, method)
                for name in LEARNED:
                    form = form_named(name).from_lessons(lessons, 0)
                    seen, unseen = form.shares_of(lessons.inputs).clip(0, 1), form.of(*asked)
                    rows.append((name + suffix, rmse(seen, lessons.shares), rmse(unseen, truth)))
                    if name + suffix == "forest":
                        forest = {"training": (lessons.shares, seen), "test": (truth, unseen)}
        return cls([dict(zip(("form", "training", "test"), x, strict=True)) for x in rows], forest)

    def pictures(self, data: Dataset) -> Iterator[tuple[str, Plot]]:
        title = "Share of each person's history in each kind"
        yield (
            "people-by-kind",
            plots.heat_map(_shares(data), "person", "kind", "share", title=title),
        )
        for part, (truth, guesses) in self.forest.items():
            points = pl.DataFrame({"formula": truth, "predicted": guesses})
            points = points.sample(min(len(points), _MOST_POINTS), seed=0)
            title = f"The forest's similarity, {part} pairs"
            plot = plots.lines(points, "formula", "predicted", title=title, joined=False)
            yield f"similarity-{part}", plot


def _held_out_pairs(fold: Fold) -> tuple[Histories, np.ndarray, np.ndarray]:
    """Held-out visits for which the formula says something, and a form is not the formula itself:
    the place and the history have kinds and reviews to learn from."""
    data = fold.train
    usable = (np.diff(data.catalog.kinds.starts) > 0) & (data.item_counts > 0)
    past = data.histories.where(usable[data.histories.items])
    visits = fold.test.where(usable[fold.test.items] & (past.lengths > 0)[fold.test.owners])
    return past, visits.starts, visits.items


def _shares(data: Dataset) -> pl.DataFrame:
    """The keenest people, by the kinds that they go to most."""
    keenest = np.argsort(-data.histories.lengths, kind="stable")[:_PEOPLE]
    visits = data.matrix(np.ones(len(data), np.float32))[keenest]
    shares = (visits @ data.catalog.kinds.matrix()).toarray() / visits.sum(axis=1)[:, None]
    rows = [
        (f"person {person + 1}", data.catalog.kinds.names[kind], float(shares[person, kind]))
        for kind in np.argsort(-shares.sum(axis=0))[:_KINDS]
        for person in range(len(keenest))
    ]
    return pl.DataFrame(rows, ["person", "kind", "share"], orient="row")
