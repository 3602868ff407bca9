"""Learn every effect by belief propagation: people and places take turns."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from afield.data import runs
from afield.data.dataset import Dataset
from afield.ratings.taste import traits
from afield.ratings.taste.beliefs import DOUBT, NOISE, RATING, TICK, Beliefs, Reviews
from afield.ratings.taste.layout import (
    BANDS,
    DRIFT,
    FACTORS,
    GENEROSITY,
    QUALITY,
    TICKS,
    band_of,
    tick_edges,
)
from afield.runtime.lanes import LANES
import os


def K(name, default):
    return float(os.environ.get(name, default))


# Variances are learned from this sweep on. Before it, the factors have not found their directions.
_SETTLED = 2
# A band's noise is shrunk towards everyone's, and a person's towards their band's, by this many reviews.
_NOISE_REVIEWS = 20
_LEAST_NOISE = 0.1


@dataclass(frozen=True, eq=False)
class Effects:
    places: Beliefs
    people: Beliefs
    noise: np.ndarray  # a rating's variance, by its author's band of activity
    edges: np.ndarray  # of the ticks


def learn_effects(
    data: Dataset,
    standard: np.ndarray,
    listed: dict[str, traits.Pairs],
    sweeps: int,
    seed: int,
    without: Collection[str],
) -> Effects:
    """`standard` holds the ratings in standard units."""
    history = data.histories
    of_places = traits.of_places(data, listed, without)
    of_people = traits.of_people(history, without)
    place_guess = _guess(of_places, QUALITY, without)
    person_guess = _guess(of_people, GENEROSITY, without)
    unit = np.eye(LANES, dtype=np.float32)
    by_place = runs.starts_of(data.item_counts), traits.in_order(history.items)
    by_person = history.starts, np.arange(len(data), dtype=np.int32)
    places = Beliefs(of_places, *by_place, unit[GENEROSITY], place_guess)
    people = Beliefs(of_people, *by_person, unit[QUALITY], person_guess)

    edges = tick_edges(history.days[: 0 if "drift" in without else None])
    numbers = np.empty((len(data), 4), np.float32)
    numbers[:, RATING], numbers[:, NOISE], numbers[:, DOUBT] = standard, 0.7, 0.1
    undated = np.isnan(history.days) | (len(edges) == 0)
    numbers[:, TICK] = np.where(undated, TICKS, np.searchsorted(edges, history.days))
    opening = places.priors.copy()
    spread = K("INIT", 0.3) * place_guess[0, FACTORS] ** 0.5
    opening[:, FACTORS] = np.random.default_rng(seed).normal(0, spread, opening[:, FACTORS].shape)
    reviews = Reviews(numbers, opening[history.items], np.empty(len(data), np.float32))

    # Only a product of two factors counts, so the people's own variance fixes the scale.
    free = np.ones(person_guess.shape, bool)
    free[0, FACTORS] = False
    noise = np.full(BANDS, 0.7, np.float32)
    for sweep in range(sweeps):
        for side, guess, learning in (people, person_guess, free), (places, place_guess, True):
            side.listen(reviews, reply=False)
            side.pool(guess, np.logical_and(learning, sweep >= K("SET", _SETTLED)))
            side.listen(reviews, reply=True)
        if sweep:
            noise, numbers[:, NOISE] = _noise(reviews.excess, history.owners, history.lengths)
    return Effects(places, people, noise, edges)


def _guess(held: traits.Traits, bias: int, without: Collection[str]) -> np.ndarray:
    """Where the variances start: own, and then each family's."""
    own = np.full(LANES, K("S0", 0.03))
    own[bias] = 0.1
    own[FACTORS] = 1e-6 if "factors" in without else K("F0", 0.08)
    own[DRIFT] = K("D0", 0.01) / np.arange(1, 5)
    shares = [
        K("I0", 0.25) if name in ("visits", "visitors") else K("G0", 0.02) for name in held.names
    ]
    guess = np.outer([1, *shares], own).astype(np.float32)
    for at, name in enumerate(held.names, 1):
        if name in ("chain", "categories"):
            guess[at, bias] = K("C0", 0.04)
    return guess


def _noise(
    excess: np.ndarray, owners: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The noise of each band of activity, and of each review given its author's others."""
    bands, each = band_of(lengths), np.bincount(owners, excess, len(lengths))
    sums = np.bincount(bands, each, BANDS) + _NOISE_REVIEWS * each.sum() / max(len(excess), 1)
    usual = np.maximum(sums / (np.bincount(bands, lengths, BANDS) + _NOISE_REVIEWS), _LEAST_NOISE)
    total = (each + _NOISE_REVIEWS * usual[bands]).astype(np.float32).repeat(lengths)
    count = (lengths - 1 + _NOISE_REVIEWS).astype(np.float32).repeat(lengths)
    return usual.astype(np.float32), np.maximum((total - excess) / count, _LEAST_NOISE)
