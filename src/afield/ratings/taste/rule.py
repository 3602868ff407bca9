"""The `taste` rule: effects learned from every review, and a head learned from folds of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field

from afield.data.dataset import Dataset
from afield.ratings.contract import AVERAGE, OWN_RECORD, Parts, Queries, Rule, Settings
from afield.ratings.taste import traits
from afield.ratings.taste.echoes import ECHOES, OWN_ECHOES
from afield.ratings.taste.effects import Start, learn_effects
from afield.ratings.taste.evidence import PLACE_DRIFT, PREDICTION, evidence, shares
from afield.ratings.taste.folds import Fold, folds_of
from afield.ratings.taste.head import Head
from afield.ratings.taste.layout import QUALITY
from afield.ratings.taste.tables import Tables, tables_of
from afield.runtime import threads

Part = Literal[
    "chain", "categories", "attributes", "visits", "factors", "drift", "own-echoes",
    "place-echoes", "network",
]  # fmt: skip

_SWEEPS, _SWEEPS_WHEN_LARGE, _SWEEPS_TO_UPDATE = 12, 8, 4
_LARGE = 1_000_000
# An update that leaves this many times the reviews of the last full fit is a full fit.
_OUTGROWN = 2
_ECHO_COLUMNS = {
    "chain": slice(0, 1),
    "own-echoes": slice(0, OWN_ECHOES),
    "place-echoes": slice(OWN_ECHOES, ECHOES),
}


def _as_list(parts: object) -> object:
    return parts.replace(",", " ").split() if isinstance(parts, str) else parts


class TasteSettings(Settings):
    sweeps: int | None = Field(None, ge=1, le=1000)
    # Parts to leave out, which shows what they contribute.
    without: Annotated[tuple[Part, ...], BeforeValidator(_as_list)] = ()


@dataclass(frozen=True, eq=False)
class Taste(Rule):
    """Stars are the mean of the chances that `Head` gives, from the `evidence` about a visit.

    An unreviewed place has the effects of its traits. An unknown one, or an empty history, has
    those of places, or of people, with a single review.
    """

    Settings = TasteSettings

    learned: dict[str, np.ndarray]  # the fields of `Tables`
    levels: np.ndarray
    head: Head
    reviews: int  # how many the head was learned from

    @classmethod
    def learn(cls, data: Dataset, settings: TasteSettings) -> Self:
        ratings, scale = data.histories.ratings, data.scale
        spread = max(ratings.std(dtype=np.float64), scale.width / 20)
        units = np.array([ratings.mean(dtype=np.float64), spread], np.float32)
        large = len(data) >= _LARGE
        sweeps = settings.sweeps or (_SWEEPS_WHEN_LARGE if large else _SWEEPS)
        listed, folds = traits.listed(data), folds_of(data, settings.seed)
        everything = Fold(np.ones(len(data), bool), np.zeros(len(data), bool))

        def fit(fold: Fold) -> tuple[Tables | None, np.ndarray]:
            known, asked = data.where(fold.known), data.histories.where(fold.asked)
            effects = learn_effects(known, units, listed, sweeps, settings.seed, settings.without)
            tables = tables_of(known, effects, units)
            queries = Queries.of(known.histories, asked.starts, asked.items)
            found = evidence(tables, replace(queries, days=asked.days))
            return tables if fold is everything else None, found

        # Large fits go one at a time to bound memory, and each spreads over the threads itself.
        every = [*folds, everything]
        fits = [fit(fold) for fold in every] if large else threads.each(fit, every)
        tables, found = fits[-1][0], np.vstack([found for _, found in fits])
        assert tables is not None
        heard = np.ones(found.shape[1], bool)
        for part in set(settings.without) & set(_ECHO_COLUMNS):
            heard[_ECHO_COLUMNS[part]] = False
        level = np.concatenate([scale.level_of(ratings[fold.asked]) for fold in folds])
        levels = ((scale.levels - units[0]) / units[1]).astype(np.float32)
        bend = "network" not in settings.without
        head = Head.learn(found, level, levels, settings.seed, heard=heard, bend=bend)
        return cls(tables._asdict(), scale.levels, head, len(data))

    def updated(self, data: Dataset, settings: TasteSettings) -> Self:
        """A few more sweeps over the grown data. The variances and the head stay."""
        old = self.tables
        if len(data.scale.levels) != len(self.levels) or len(data) > _OUTGROWN * self.reviews:
            return self.learn(data, settings)
        start = Start(old.vectors[:-1], old.place_variances, old.person_variances)
        options = _SWEEPS_TO_UPDATE, settings.seed, settings.without, start
        effects = learn_effects(data, old.units, traits.listed(data), *options)
        tables = tables_of(data, effects, old.units)
        return replace(self, learned=tables._asdict(), levels=data.scale.levels)

    @cached_property
    def tables(self) -> Tables:
        return Tables(**self.learned)

    def chances(self, asked: Queries) -> np.ndarray:
        return self.head.chances(evidence(self.tables, asked))

    def stars(self, asked: Queries) -> np.ndarray:
        return np.einsum("ql,l->q", self.chances(asked), self.levels.astype(np.float32))

    def parts(self, asked: Queries) -> Parts:
        tables, item, blend = self.tables, asked.items[0], self.head.blend
        found, split = shares(tables, asked)
        mean, spread = tables.units.tolist()
        chain, kind, every_trait = tables.origins[item]
        place = tables.vectors[item, QUALITY] + found[PLACE_DRIFT]
        lately = _ECHO_COLUMNS["place-echoes"]
        standard = {
            OWN_RECORD: place - every_trait + blend[lately] @ found[lately],
            "its chain": chain,
            "its kind": kind,
            "places like it in other ways": every_trait - chain - kind,
            "people who go to the same places": found[PREDICTION] - split[:, -1].sum() - place,
        }
        named = {AVERAGE: mean} | {name: spread * float(part) for name, part in standard.items()}
        reviews = spread * np.einsum("re,e->r", split, blend)
        rest = float(self.stars(asked)[0]) - sum(named.values()) - reviews.sum()
        return Parts(named | {"how these combine": rest}, reviews)
