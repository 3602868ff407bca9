"""The `taste` rule: effects learned from every review, and a head learned from folds of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field

from afield.data.dataset import Dataset
from afield.ratings.contract import AVERAGE, OWN_RECORD, Parts, Queries, Rule, Settings
from afield.ratings.taste import traits
from afield.ratings.taste.effects import learn_effects
from afield.ratings.taste.evidence import PLACE_DRIFT, Tables, evidence, shares
from afield.ratings.taste.head import Head
from afield.ratings.taste.layout import QUALITY
from afield.ratings.taste.tables import tables_of
from afield.runtime import threads

_FOLDS = 5
_LATEST_SHARE = 0.15


class TasteSettings(Settings):
    sweeps: int = Field(12, ge=1)
    without: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Taste(Rule):
    Settings = TasteSettings

    learned: dict[str, np.ndarray]  # the fields of `Tables`
    levels: np.ndarray
    head: Head

    @classmethod
    def learn(cls, data: Dataset, settings: TasteSettings) -> Self:
        reviews, listed = data.histories, traits.listed(data)
        spread = max(reviews.ratings.std(dtype=np.float64), data.scale.width / 20)
        scale = np.array([reviews.ratings.mean(dtype=np.float64), spread], np.float32)

        def tables(known: Dataset) -> Tables:
            standard = (known.histories.ratings - scale[0]) / scale[1]
            effects = learn_effects(
                known, standard, listed, settings.sweeps, settings.seed, settings.without
            )
            return tables_of(known, effects, scale)

        def unseen(held: np.ndarray) -> np.ndarray:
            known, asked = data.where(~held), reviews.where(held)
            queries = Queries.of(known.histories, asked.starts, asked.items)
            return evidence(tables(known), replace(queries, days=asked.days))

        folds = _folds(data, settings.seed)
        found = np.vstack(threads.each(unseen, folds))
        ratings = np.concatenate([reviews.ratings[held] for held in folds])
        levels = ((data.scale.levels - scale[0]) / scale[1]).astype(np.float32)
        standard = (ratings - scale[0]) / scale[1]
        head = Head.learn(found, standard, data.scale.level_of(ratings), levels, settings.seed)
        return cls(tables(data)._asdict(), data.scale.levels, head)

    @cached_property
    def tables(self) -> Tables:
        return Tables(**self.learned)

    def chances(self, asked: Queries) -> np.ndarray:
        return self.head.chances(evidence(self.tables, asked))

    def stars(self, asked: Queries) -> np.ndarray:
        return np.einsum("ql,l->q", self.chances(asked), self.levels.astype(np.float32))

    def parts(self, asked: Queries) -> Parts:
        tables, item = self.tables, asked.items[0]
        (found,), split = shares(tables, asked)
        mean, spread = tables.scale.astype(np.float64)
        chain, kind, traits = tables.origins[item]
        place = tables.vectors[item, QUALITY] + found[PLACE_DRIFT]
        standard = {
            OWN_RECORD: place - traits,
            "its chain": chain,
            "its kind": kind,
            "places like it in other ways": traits - chain - kind,
            "people who go where this person goes": found[0] - split[0].sum() - place,
        }
        named = {AVERAGE: mean} | {name: spread * part for name, part in standard.items()}
        reviews = spread * np.einsum("e,er->r", self.head.blend, split)
        rest = self.stars(asked)[0] - sum(named.values()) - reviews.sum()
        return Parts(named | {"how these combine": rest}, reviews)


def _folds(data: Dataset, seed: int) -> list[np.ndarray]:
    """Which reviews each fold holds out: shares at random, and then the latest."""
    days = data.histories.days
    fold = np.random.default_rng(seed).permutation(len(data)) % _FOLDS
    folds = [fold == at for at in range(min(_FOLDS, len(data)))]
    if not np.isnan(data.last_day):
        folds.append(days > np.nanquantile(days, 1 - _LATEST_SHARE))
    return [held for held in folds if held.any()]
