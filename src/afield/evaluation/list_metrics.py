"""How well lists foresaw where people went next. These take tables, so they score any program.

| Measure | Meaning |
|---|---|
| recall | Liked places found, over the most that a list could hold; the mean over people |
| ndcg | The same finds, discounted by rank |
| new_recall, new_ndcg | The same, of liked places that were a new kind to the person |
| new_share | The share of listed places that are a new kind |
| letdown_share | Of the listed places that the person went on to rate, the share rated low |
| variety | The share of pairs of places within a list that have no kind in common |
| coverage | The share of the places on offer that are in somebody's list |
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from afield.errors import AfieldError
from afield.evaluation.intervals import Estimate
from afield.evaluation.star_metrics import person_codes

_PAIR = ["user_id", "item_id"]
# Each measure is the sum of one column of the scores over the sum of another.
_RATIOS = {
    "recall": ("recall", "has_targets"),
    "ndcg": ("ndcg", "has_targets"),
    "new_recall": ("new_recall", "new_has_targets"),
    "new_ndcg": ("new_ndcg", "new_has_targets"),
    "new_share": ("new", "listed"),
    "letdown_share": ("letdowns", "tried"),
    "variety": ("unlike_pairs", "pairs"),
}


@dataclass(frozen=True, eq=False)
class Future:
    """What was known at a cut, and what happened after it."""

    history: pl.DataFrame  # user_id, item_id: the reviews before the cut
    later: pl.DataFrame  # user_id, item_id, rating: those after it
    places: pl.DataFrame  # item_id, kinds (a list), chain, offered: the places known at the cut
    liked_from: float = 4
    letdown_below: float = 3
    name: str = "cut"

    @cached_property
    def users(self) -> pl.Series:
        """Those who can be judged: they had a history, and went on to rate a place on offer."""
        return self._visits["user_id"].unique().sort()

    def score(self, lists: pl.DataFrame, n: int = 10) -> pl.DataFrame:
        """A row for each of `users`, from lists of user_id, rank (from 1) and item_id.

        Someone with no list has found nothing, and still counts.
        """
        people = self.users.to_frame()
        listed = lists.select(*_PAIR, "rank").filter(pl.col("rank") <= n)
        listed = listed.join(people, "user_id", "semi")
        self._check(listed)
        listed = self._with_new(listed).join(self._visits.drop("new"), _PAIR, "left")
        counts = listed.group_by("user_id").agg(
            listed=pl.len(),
            new=pl.col("new").sum(),
            tried=pl.col("rating").count(),
            letdowns=(pl.col("rating") < self.letdown_below).sum(),
            items=pl.col("item_id").sort_by("rank"),
        )
        liked = pl.col("rating") >= self.liked_from
        for part in (
            self.history.group_by("user_id").agg(reviews=pl.len()),
            counts,
            self._variety(listed),
            self._finds(listed, liked, n, ""),
            self._finds(listed, liked & pl.col("new"), n, "new_"),
        ):
            people = people.join(part, "user_id", "left", maintain_order="left")
        return people.fill_null(0).with_columns(
            pl.col("items").fill_null([]),
            split=pl.lit(self.name),
            on_offer=self.places["offered"].sum(),
        )

    @cached_property
    def _visits(self) -> pl.DataFrame:
        visits = self.later.select(*_PAIR, "rating").join(self.history, "user_id", "semi")
        visits = visits.join(self.places.filter("offered"), "item_id", "semi")
        return self._with_new(visits.join(self.history, _PAIR, "anti"))

    @cached_property
    def _kinds(self) -> pl.DataFrame:
        return self.places.select("item_id", kind="kinds").explode("kind").drop_nulls()

    @cached_property
    def _familiar(self) -> list[tuple[pl.DataFrame, pl.DataFrame, str]]:
        """For kinds and for chains: the places' own, each person's, and the column's name."""
        history = self.history.select(_PAIR).join(self.later, "user_id", "semi")
        tags = {"kind": self._kinds, "chain": self.places.select("item_id", "chain")}
        return [
            (own, history.join(own, "item_id").select("user_id", name).unique(), name)
            for name, own in tags.items()
        ]

    def _with_new(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """New: has a kind, shares none with the history, and is not a branch of a visited chain."""
        new = pairs.select(_PAIR).join(self._kinds, "item_id", "semi")
        for own, tried, name in self._familiar:
            shared = new.join(own, "item_id").join(tried, ["user_id", name], "semi")
            new = new.join(shared, _PAIR, "anti")
        marked = pairs.join(new.with_columns(new=True), _PAIR, "left")
        return marked.with_columns(pl.col("new").fill_null(False))

    def _finds(self, listed: pl.DataFrame, target: pl.Expr, n: int, prefix: str) -> pl.DataFrame:
        possible = self._visits.filter(target).group_by("user_id").agg(most=pl.len().clip(0, n))
        ideal = np.cumsum(1 / np.log2(np.arange(possible["most"].to_numpy().max(initial=0)) + 2))
        possible = possible.with_columns(ideal=ideal[possible["most"].to_numpy() - 1])
        gain = (1 / (pl.col("rank").sort() + 1).log(2)).sum()
        found = listed.filter(target).group_by("user_id").agg(hits=pl.len(), gain=gain)
        figures = {
            f"{prefix}has_targets": pl.lit(1),
            f"{prefix}recall": pl.col("hits") / pl.col("most"),
            f"{prefix}ndcg": pl.col("gain") / pl.col("ideal"),
        }
        return possible.join(found, "user_id", "left").select("user_id", **figures)

    def _variety(self, listed: pl.DataFrame) -> pl.DataFrame:
        """Among the listed places that have a kind."""
        kinds = listed.select(*_PAIR, "rank").join(self._kinds, "item_id").drop("item_id")
        alike = kinds.join(kinds, ["user_id", "kind"]).filter(pl.col("rank") < pl.col("rank_right"))
        alike = alike.drop("kind").unique().group_by("user_id").agg(alike=pl.len())
        size = pl.col("rank").n_unique().cast(pl.Int64)
        pairs = kinds.group_by("user_id").agg(pairs=size * (size - 1) // 2)
        unlike = pl.col("pairs") - pl.col("alike").fill_null(0)
        return pairs.join(alike, "user_id", "left").select("user_id", "pairs", unlike_pairs=unlike)

    def _check(self, listed: pl.DataFrame) -> None:
        faults = {
            "a place twice": listed.filter(listed.select(_PAIR).is_duplicated()),
            "a rank twice": listed.filter(listed.select("user_id", "rank").is_duplicated()),
            "a rank under 1": listed.filter(pl.col("rank") < 1),
            "a place that they had visited": listed.join(self.history, _PAIR, "semi"),
            "a place not known at the cut": listed.join(self.places, "item_id", "anti"),
        }
        for fault, rows in faults.items():
            if len(rows):
                raise AfieldError(f"The list for {rows['user_id'][0]!r} holds {fault}.")


def summary(scores: pl.DataFrame, by: Sequence[str] = ()) -> pl.DataFrame:
    """Every measure, over scores from one cut or several, for each group of the columns `by`."""
    rows = []
    for group in scores.partition_by(by) if by else [scores]:
        shares = group.group_by("split", maintain_order=True).agg(
            share=pl.col("items").explode().drop_nulls().n_unique() / pl.col("on_offer").first()
        )
        row: dict[str, Any] = {name: group[name][0] for name in by} | {"lists": len(group)}
        row |= {name: estimate.value for name, estimate in _estimates(group).items()}
        rows.append(row | {"coverage": shares["share"].mean()})
    return pl.DataFrame(rows).fill_nan(None)


def paired(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    """For each measure: ours, theirs, and ours less theirs with a 95% interval over people."""
    keys = ["split", "user_id"]
    ours, theirs = ours.sort(keys), theirs.sort(keys)
    if not ours.select(keys).equals(theirs.select(keys)):
        raise AfieldError("Only scores of the same people at the same cuts can be paired.")
    mine, others = _estimates(ours), _estimates(theirs)
    return pl.DataFrame(
        {"measure": name, "ours": mine[name].value, "theirs": others[name].value}
        | (mine[name] - others[name]).columns("difference")
        for name in _RATIOS
    ).fill_nan(None)


def _estimates(scores: pl.DataFrame) -> dict[str, Estimate]:
    person = person_codes(scores["user_id"])
    return {
        name: Estimate.ratio(scores[above].to_numpy(), scores[below].to_numpy(), person)
        for name, (above, below) in _RATIOS.items()
    }
