"""Hide the future, ask the serving code for lists, and count the liked places that they foresaw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from afield.data import splits as splitting
from afield.data.dataset import Dataset
from afield.data.splits import Cuts, Folds, Split
from afield.discovery.request import Request
from afield.errors import AfieldError
from afield.evaluation import list_metrics
from afield.evaluation.hindsight import as_it_stood, future_of, in_category
from afield.evaluation.star_metrics import history_band
from afield.evaluation.stars import Models, Trial, labelled_models, seeded
from afield.ratings.registry import DEFAULT
from afield.recommender import Recommender
from afield.runtime import progress
from afield.runtime.workers import workers

DIAL = (0.0, 0.35, 0.7, 1.0)
MOST_PEOPLE = 20_000
# The rankings that ours is set beside, by their labels in the results.
RIVALS = {"popularity": "popular", "report's blend": "stars"}
_HOLD_OUT_FOLDS = 5
_LIST = ["ranker", "adventure"]

Dial = Sequence[float | str]


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """The figures of `evaluate_discovery`. `list_metrics` says what each measure means."""

    folds: Folds
    request: dict[str, Any]
    # A row for each ranker, setting of the dial, split and person, with their list in `items`.
    scores: pl.DataFrame

    def __repr__(self) -> str:
        return repr(self.summary)

    @property
    def boldest(self) -> str:
        """The highest setting of the dial that was tried."""
        return max(self.summary["adventure"], key=lambda x: -1 if x == "auto" else float(x))

    @cached_property
    def summary(self) -> pl.DataFrame:
        return list_metrics.summary(self.scores, _LIST)

    @cached_property
    def by_split(self) -> pl.DataFrame:
        return list_metrics.summary(self.scores, ["split", *_LIST])

    @cached_property
    def by_history(self) -> pl.DataFrame:
        """By how many reviews the person had before the cut."""
        banded = self.scores.with_columns(history_band(self.scores["reviews"]))
        return list_metrics.summary(
            banded.sort("history", maintain_order=True), ["history", *_LIST]
        )

    @cached_property
    def differences(self) -> pl.DataFrame:
        """Each of our rankers less each rival at the same setting, paired by person."""
        lists = self.scores.partition_by(_LIST, as_dict=True)
        return pl.concat(
            list_metrics.paired(ours, lists[rival, adventure]).select(
                pl.lit(ranker).alias("ranker"),
                pl.lit(rival).alias("against"),
                pl.lit(adventure).alias("adventure"),
                pl.all(),
            )
            for rival in RIVALS
            for (ranker, adventure), ours in lists.items()
            if ranker not in RIVALS
        )

    def tables(self) -> dict[str, pl.DataFrame]:
        names = "summary", "differences", "by_history", "by_split"
        return {name: getattr(self, name) for name in names}

    def brief(self) -> dict[str, pl.DataFrame]:
        """The part of `tables` that fits a terminal."""
        return {
            "summary": self.summary,
            "differences": self.differences.filter(pl.col("measure").str.ends_with("recall")),
            "by_history": self.by_history.filter(adventure=self.boldest),
            "by_split": self.by_split.filter(adventure=self.boldest),
        }

    def report(self, folder: str | Path) -> Path:
        """Write a page with plots, the splits and every list. Returns the page's path."""
        from afield.evaluation.reports.discovery import page

        return page(self).write(folder)


@dataclass(frozen=True, eq=False)
class _Round:
    """One fit, and the lists to ask of it."""

    trial: Trial
    rankings: Mapping[str, str]
    dial: Dial
    request: dict[str, Any]
    people: int


def evaluate_discovery(
    data: Dataset,
    models: Models = DEFAULT,
    *,
    cut: Cuts | None = None,
    folds: int | None = None,
    adventure: Dial | float = DIAL,
    n: int = 10,
    category: str | Sequence[str] = (),
    max_per_category: int | None = None,
    max_per_chain: int | None = None,
    people: int = MOST_PEOPLE,
    min_reviews: int = 1,
    seed: int = 0,
    scheduler: str | None = None,
) -> Discovery:
    """Fit on the reviews before each `cut`, and judge lists by the reviews up to the next.

    Unless told, it makes three cuts late in the data, or holds out a random fifth where there are
    no dates. With a `category`, only its places are listed and only they count as finds. At most
    `people` are judged at each cut, chosen at random.
    """
    labelled = labelled_models(models)
    if not labelled or people < 1:
        raise AfieldError("Give at least one model, and at least one person to judge.")
    typed = [adventure] if isinstance(adventure, int | float | str) else list(adventure)
    names = [category] if isinstance(category, str) else list(category)
    caps = {"max_per_category": max_per_category, "max_per_chain": max_per_chain}
    request = {"n": n, "category": names} | {x: y for x, y in caps.items() if y is not None}
    dial = list(dict.fromkeys(Request.of(adventure=x, **request).dial for x in typed or DIAL))
    data = splitting.with_min_reviews(data, min_reviews)
    in_category(data.catalog, names)  # A misspelling is refused here, before any work.
    parted = _parted(data, folds, cut, seed)
    rounds = []
    for at, (label, model) in enumerate(labelled.items()):
        ours = {"afield" if len(labelled) == 1 else f"afield, {label}": "visits"}
        rankings = ours | RIVALS if at == 0 else ours
        trials = (Trial(model.name, seeded(model, seed), x) for x in range(len(parted)))
        rounds += [_Round(trial, rankings, dial, request, people) for trial in trials]
    scores = []
    with workers(scheduler) as pool, progress.stage("Judging lists", len(rounds)) as advance:
        for found in pool.stream(_scores, parted, rounds):
            scores += found
            advance()
    if not scores:
        raise AfieldError(
            "Nobody with an earlier review went on to review a place that was on offer, so no list "
            "can be judged. Try another cut or category, or more data."
        )
    return Discovery(parted, request, pl.concat(scores))


def _parted(data: Dataset, folds: int | None, cut: Cuts | None, seed: int) -> Folds:
    cut = cut or (splitting.usual_cuts(data) if folds is None else None)
    parted = splitting.chosen(data, folds, cut, seed, _HOLD_OUT_FOLDS)
    if cut or folds:
        return parted
    progress.note("There are no dates to cut at, so a random fifth of the reviews is held out.")
    return Folds(data, [Split("hold-out", parted.splits[0].train, parted.splits[0].test)])


def _scores(folds: Folds, asked: _Round) -> list[pl.DataFrame]:
    trial, request = asked.trial, asked.request
    name, later = folds.splits[trial.split].name, folds.test(trial.split).table()
    model = Recommender(trial.model, **trial.settings).fit(as_it_stood(folds.train(trial.split)))
    # The fitted model's catalogue has the kinds that it learned, where the data has none.
    future = future_of(model.data, later, request["category"], name)
    if len(future.users) > asked.people:
        rng = np.random.default_rng(trial.split)
        judged = future.users.gather(rng.choice(len(future.users), asked.people, replace=False))
        later = later.filter(pl.col("user_id").is_in(judged.implode()))
        future = future_of(model.data, later, request["category"], name)
    if not len(future.users):
        return []
    scores = []
    for ranker, ranking in asked.rankings.items():
        for setting in asked.dial:
            lists = model.recommend_each(
                future.users, ranking=ranking, adventure=setting, **request
            )
            with progress.unnoted():
                listed = pl.concat(frame.select("user_id", "rank", "item_id") for frame in lists)
            shown = setting if isinstance(setting, str) else f"{setting:g}"
            labels = pl.lit(ranker).alias("ranker"), pl.lit(shown).alias("adventure")
            scores.append(future.score(listed, request["n"]).select(*labels, pl.all()))
    return scores
