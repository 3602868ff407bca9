"""Any star model, fitted to each region by itself and served as one.

Few people review in two regions, so little is lost, and no process ever holds more than one
region's fit. A prediction uses only the reviews in its place's region.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from afield.data import regions, runs
from afield.data.catalog import Catalog
from afield.data.dataset import Dataset
from afield.data.stored import from_tree
from afield.data.texts import Ids
from afield.ratings.contract import Parts, Queries, Rule
from afield.runtime import progress
from afield.runtime.workers import Workers

# Smaller regions, and places with no coordinates, are fitted with the smallest of the others.
_LEAST_REVIEWS = 1_000


@dataclass(frozen=True, eq=False)
class Regional(Rule):
    part: np.ndarray  # of each place, and last of the unknown place -1
    local: np.ndarray  # each place's code within its part, and last -1
    rules: list[Any]

    @classmethod
    def learn(cls, data: Dataset, settings: tuple[type[Rule], Any, Workers]) -> Self:
        """`settings` are the model to fit, its own settings, and where to fit it."""
        kind, own, pool = settings
        region = data.catalog.region + 1
        sizes = np.bincount(region, data.item_counts) * (np.arange(region.max() + 1) > 0)
        rank = np.argsort(np.argsort(-sizes, kind="stable"))
        large = int(np.count_nonzero(sizes >= _LEAST_REVIEWS))
        part = np.minimum(rank, max(large - 1, 0))[region]
        rules = []
        with progress.stage("Fitting each region", part.max() + 1) as advance:
            for rule in pool.stream(_learn, (kind, own), _pieces(data, part)):
                rules.append(rule)
                advance()
        return cls._of(part, rules)

    @classmethod
    def restored(cls, kind: type[Rule], tree: dict[str, Any]) -> Self:
        return cls(tree["part"], tree["local"], [from_tree(kind, x) for x in tree["rules"]])

    def updated(self, data: Dataset, settings: Any) -> Self | None:
        """A new place joins the part that holds the other places of its region."""
        region, earlier = data.catalog.region + 1, self.part[:-1]
        home = np.full(region.max() + 1, earlier.max())
        home[region[: len(earlier)]] = earlier
        part = np.append(earlier, home[region[len(earlier) :]])
        pieces = zip(self.rules, _pieces(data, part), strict=True)
        rules = [rule.updated(piece, settings) for rule, piece in pieces]
        return self._of(part, rules) if all(rules) else None

    def stars(self, asked: Queries) -> np.ndarray:
        return self._gathered("stars", asked)

    def chances(self, asked: Queries) -> np.ndarray:
        return self._gathered("chances", asked)

    def parts(self, asked: Queries) -> Parts:
        part = self.part[asked.items[0]]
        found = self.rules[part].parts(self._within(part, asked)[1])
        reviews = np.zeros(len(asked.histories.items))
        reviews[self.part[asked.histories.items] == part] = found.reviews
        return Parts(found.named, reviews)

    @classmethod
    def _of(cls, part: np.ndarray, rules: list[Any]) -> Self:
        local = np.full(len(part) + 1, -1, np.int32)
        for one in range(len(rules)):
            local[:-1][part == one] = np.arange(np.count_nonzero(part == one))
        return cls(np.append(part, 0).astype(np.int32), local, rules)

    def _gathered(self, method: str, asked: Queries) -> np.ndarray:
        answers = None
        for part in np.unique(self.part[asked.items]).tolist() or [0]:
            here, theirs = self._within(part, asked)
            found = getattr(self.rules[part], method)(theirs)
            if answers is None:
                answers = np.empty((len(here), *found.shape[1:]), np.float32)
            answers[here] = found
        return np.asarray(answers)

    def _within(self, part: int, asked: Queries) -> tuple[np.ndarray, Queries]:
        here, past = self.part[asked.items] == part, asked.histories
        past = past.where(self.part[past.items] == part)
        return here, Queries(
            replace(past, items=self.local[past.items]),
            runs.kept(asked.starts, here),
            self.local[asked.items[here]],
            asked.days[here],
            np.full_like(asked.stored, -1),
        )


def _pieces(data: Dataset, part: np.ndarray) -> Iterator[Dataset]:
    whole, table = data.catalog, data.catalog.table()
    for places, rows, reviews in regions.split(data.histories, part):
        people = data.histories.owners[rows[reviews.starts[:-1]]]
        text = data.text and replace(data.text, rows=data.text.rows[rows])
        learned = {name: getattr(whole, name).take(places) for name in ("kinds", "domains")}
        catalog = replace(Catalog.of(table[places]), **learned)
        yield Dataset(Ids.of(data.users.take(people)), catalog, reviews, data.scale, text)


def _learn(model: tuple[type[Rule], Any], piece: Dataset) -> Rule:
    return model[0].learn(piece, model[1])
