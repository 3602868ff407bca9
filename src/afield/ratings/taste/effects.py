"""Learn every effect by belief propagation: people and places take turns."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from afield.data import runs
from afield.data.counting_sort import in_order
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.ratings.taste import traits
from afield.ratings.taste.beliefs import (
    DOUBT,
    EXCESS,
    MISSED,
    NOISE,
    RATING,
    TICK,
    Beliefs,
    Reviews,
)
from afield.ratings.taste.layout import (
    BANDS,
    DRIFT,
    FACTORS,
    GENEROSITY,
    QUALITY,
    UNIT,
    band_of,
    tick_edges,
    ticks_of,
)
from afield.runtime.lanes import LANES

# A band's noise is shrunk towards everyone's, and a person's towards their band's, as if by this
# many more reviews.
_NOISE_REVIEWS = 20
_FIRST_NOISE, _LEAST_NOISE = 0.7, 0.1


@dataclass(frozen=True, eq=False)
class Start:
    """An earlier fit to go on from. Places added since then come after its `vectors`."""

    vectors: np.ndarray
    place_variances: np.ndarray
    person_variances: np.ndarray


@dataclass(frozen=True, eq=False)
class Effects:
    places: Beliefs
    people: Beliefs
    noise: np.ndarray  # a rating's variance, by its author's band of activity
    edges: np.ndarray  # of the ticks
    standard: np.ndarray  # each rating in standard units
    missed: np.ndarray  # that, less its fitted value


def learn_effects(
    data: Dataset,
    units: np.ndarray,
    listed: dict[str, traits.Pairs],
    sweeps: int,
    seed: int,
    without: Collection[str] = (),
    start: Start | None = None,
) -> Effects:
    """`units` is the mean and the spread by which ratings are standardised."""
    history = data.histories
    of_places = traits.of_places(data, listed, without)
    of_people = traits.of_people(history, without)
    place_guess = _guess(of_places.names, QUALITY, without)
    person_guess = _guess(of_people.names, GENEROSITY, without)
    by_place = runs.starts_of(data.item_counts), in_order(history.items)
    by_person = history.starts, np.arange(len(data), dtype=np.int32)
    places = Beliefs(of_places, *by_place, UNIT[GENEROSITY], place_guess)
    people = Beliefs(of_people, *by_person, UNIT[QUALITY], person_guess)

    # Factors that all began at zero would stay there.
    opening = places.priors.copy()
    spread = 0.3 * place_guess[0, FACTORS] ** 0.5
    opening[:, FACTORS] = np.random.default_rng(seed).normal(0, spread, opening[:, FACTORS].shape)
    if start:
        opening[: len(start.vectors)] = start.vectors
        places.variances, people.variances = start.place_variances, start.person_variances

    edges = tick_edges(history.days[:0] if "drift" in without else history.days)
    standard = (history.ratings - units[0]) / units[1]
    numbers = np.empty((len(data), 4), np.float32)
    numbers[:, RATING], numbers[:, TICK] = standard, ticks_of(edges, history.days)
    numbers[:, NOISE], numbers[:, DOUBT] = _FIRST_NOISE, 0.1
    reviews = Reviews(numbers, opening[history.items], np.empty((len(data), 2), np.float32))

    person_free, place_free = _free(person_guess, QUALITY), _free(place_guess, GENEROSITY)
    # Only the product of two factors counts, so the people's own variance stays as it is.
    person_free[0, FACTORS] = False
    sides = (people, person_guess, person_free), (places, place_guess, place_free)
    if "factors" in without:
        person_free[:, FACTORS] = place_free[:, FACTORS] = False
    for _ in range(sweeps):
        for side, guess, free in sides:
            side.listen(reviews, reply=False)
            side.pool(guess, free & (start is None))
            side.listen(reviews, reply=True)
        noise, numbers[:, NOISE] = _noise(reviews.errors[:, EXCESS], history)
    return Effects(places, people, noise, edges, standard, reviews.errors[:, MISSED])


def _guess(families: list[str], bias: int, without: Collection[str]) -> np.ndarray:
    """Where the variances start: that of own effects, and then each family's."""
    own = np.full(LANES, 0.03)
    own[bias] = 0.1
    own[FACTORS] = 1e-6 if "factors" in without else 0.08
    own[DRIFT] = 0.005 / np.arange(1, 5)
    shares = [0.2 if name in ("visits", "visitors") else 0.02 for name in families]
    guess = np.outer([1, *shares], own).astype(np.float32)
    guess[1:][np.isin(families, ("chain", "categories")), bias] = 0.04
    return guess


def _free(guess: np.ndarray, weight: int) -> np.ndarray:
    """Which variances are learned: in the lane of a weight, only its own and the first family's.

    Where the bias that it multiplies is near zero, nothing would keep the others from growing.
    """
    free = np.ones(guess.shape, bool)
    free[2:, weight] = False
    return free


def _noise(excess: np.ndarray, history: Histories) -> tuple[np.ndarray, np.ndarray]:
    """The noise in each band of activity, and in each review given its author's other ones."""
    lengths = history.lengths
    bands, each = band_of(lengths), np.bincount(history.owners, excess, len(lengths))
    overall = (each.sum() + _NOISE_REVIEWS * _FIRST_NOISE) / (len(excess) + _NOISE_REVIEWS)
    sums = np.bincount(bands, each, BANDS) + _NOISE_REVIEWS * overall
    usual = np.maximum(sums / (np.bincount(bands, lengths, BANDS) + _NOISE_REVIEWS), _LEAST_NOISE)
    total = (each + _NOISE_REVIEWS * usual[bands]).astype(np.float32).repeat(lengths)
    count = (lengths - 1 + _NOISE_REVIEWS).astype(np.float32).repeat(lengths)
    return usual.astype(np.float32), np.maximum((total - excess) / count, _LEAST_NOISE)
