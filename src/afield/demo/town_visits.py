"""Who in a made-up town went where, when, and what they thought of it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from afield.demo import town_lore as lore
from afield.demo.town_places import FIRST_DAY, SEASON_DAYS, SEASONS, Places, make_ids
from afield.runtime.threads import spans

_ONE_REVIEW = 0.57  # of users, and
_REPEATS = 0.035  # of reviews, in Yelp's release
_CIRCLES = 8
_NEAR_HOME = 0.7
_OPTIONS = 4  # places that a person weighs before each visit
_VISITS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class People:
    ids: pl.Series
    home: np.ndarray  # a district
    circle: np.ndarray  # people in a circle share their taste in kinds
    tastes: np.ndarray  # circles by kinds
    trait: np.ndarray  # the one that each is fond of
    generosity: np.ndarray


@dataclass(frozen=True, eq=False)
class Visits:
    """One entry for each review, in no order."""

    person: np.ndarray
    place: np.ndarray
    second: np.ndarray  # since 1970
    stars: np.ndarray

    def __len__(self) -> int:
        return len(self.person)


def make_visits(places: Places, reviews: int, rng: np.random.Generator) -> tuple[People, Visits]:
    regions = (places.district.max() + 1) // places.districts_per_region
    counts = _review_counts(reviews, max(2, len(places) // regions // 5), rng)
    people = _people(len(counts), places, rng)
    person = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    # People write for a spell, which is longer for the keen, and more of them come late than early.
    middle, spell = rng.random(len(counts)) ** 0.75, 0.12 * np.log1p(counts)
    when = np.abs(middle[person] + spell[person] * rng.standard_normal(reviews))
    when = np.abs(1 - np.abs(1 - when)) % 1
    season = (when * SEASONS).astype(np.int32)

    outings = _Outings(places, people, rng)
    place = np.concatenate(
        [
            outings.choose(person[a:b], season[a:b], _NEAR_HOME)
            for a, b in spans(reviews, _VISITS_AT_ONCE)
        ]
    )
    for _ in range(8):
        pairs = pl.Series(person.astype(np.int64) * len(places) + place)
        repeats = pairs.is_first_distinct().not_().arg_true().to_numpy()
        again = rng.permutation(repeats)[int(_REPEATS * reviews) :]
        if len(again) <= reviews // 1000:
            break
        place[again] = outings.choose(person[again], season[again], 0.3)

    mood = rng.standard_normal(reviews) * np.where(counts == 1, 1.35, 0.75)[person]
    mood += 3.9 + people.generosity[person] + places.quality[place]
    mood += places.drift[place] * (when - 0.5)
    mood += 0.3 * people.tastes[people.circle[person], places.kind[place]]
    mood += 0.8 * ((people.trait[person] == places.trait[place]) - 0.4)
    second = ((FIRST_DAY + when * SEASONS * SEASON_DAYS) * 86_400).astype(np.int64)
    stars = mood.round().clip(1, 5).astype(np.int8)
    order = rng.permutation(reviews)
    return people, Visits(person[order], place[order], second[order], stars[order])


def _review_counts(reviews: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """A long tail, adding up to `reviews`."""
    keen = np.minimum(2 + rng.lognormal(0.45, 1.55, reviews).astype(np.int64), most)
    ends = np.cumsum(np.where(rng.random(reviews) < _ONE_REVIEW, 1, keen))
    return np.diff(ends[ends < reviews], prepend=0, append=reviews)


def _people(count: int, places: Places, rng: np.random.Generator) -> People:
    whims = rng.standard_normal((_CIRCLES, len(lore.KINDS)))
    return People(
        ids=make_ids(count, rng),
        home=rng.choice(places.district, count),
        circle=rng.integers(_CIRCLES, size=count),
        # Whoever likes a kind tends to like those beside it in the list.
        tastes=(whims + np.roll(whims, 1, axis=1) + np.roll(whims, 2, axis=1)) / np.sqrt(3),
        trait=rng.integers(len(lore.TRAITS), size=count),
        generosity=rng.normal(0, 0.4, count),
    )


class _Outings:
    """A person hears of a few places in one district, by their draw, and picks one to taste."""

    def __init__(self, places: Places, people: People, rng: np.random.Generator) -> None:
        self.places, self.people, self.rng = places, people, rng
        self.by_district = np.argsort(places.district, kind="stable").astype(np.int32)
        self.firsts = np.append(0, np.cumsum(np.bincount(places.district)))
        self.running = np.append(0, np.cumsum(places.draw[:, self.by_district]))

    def choose(self, person: np.ndarray, season: np.ndarray, near_home: float) -> np.ndarray:
        places, people, rng = self.places, self.people, self.rng
        home, per_region = people.home[person], places.districts_per_region
        away = home - home % per_region + rng.integers(per_region, size=len(person))
        district = np.where(rng.random(len(person)) < near_home, home, away)
        low = self.running[season * len(places) + self.firsts[district]]
        high = self.running[season * len(places) + self.firsts[district + 1]]
        marks = low[:, None] + (high - low)[:, None] * rng.random((len(person), _OPTIONS))
        # Searching in order keeps to the cache, which is several times faster on a large town.
        order = np.argsort(low)
        found = np.empty(marks.shape, np.int64)
        found[order] = np.searchsorted(self.running, marks[order], side="right") - 1
        options = self.by_district[found % len(places)]
        appeal = 1.5 * people.tastes[people.circle[person, None], places.kind[options]]
        appeal += people.trait[person, None] == places.trait[options]
        best = (appeal + rng.gumbel(size=appeal.shape)).argmax(axis=1)
        return options[np.arange(len(person)), best]
