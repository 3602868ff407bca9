"""What is known about each place on a given day, as it bears on who will go there next."""

from typing import NamedTuple

import numpy as np

from afield.data import runs
from afield.data.history import Histories
from afield.discovery.visits.area import Area, Gauge
from afield.discovery.visits.covisits import Covisits, covisits
from afield.discovery.visits.nearness import NOWHERE, crowds
from afield.discovery.visits.vectors import place_vectors

# Columns of `Outlook.signals` that other signals are built from.
POPULARITY, NEWNESS, STARS, CROWD_ACTIVITY, PRICE = range(5)


class Outlook(NamedTuple):
    """A row for each place."""

    signals: np.ndarray
    draw: np.ndarray  # its share of its region's recent visits
    points: np.ndarray
    crowds: np.ndarray
    vectors: np.ndarray
    directions: np.ndarray
    lately: np.ndarray
    covisits: Covisits


def survey(area: Area, reviews: Histories, gauge: Gauge, seed: int) -> Outlook:
    """From the area's reviews up to `gauge.now`."""
    count = len(area.places)
    ages, warmth = gauge.ages(reviews.days), gauge.warmth(reviews.ratings)
    activity = np.log(reviews.lengths, where=reviews.lengths > 0, out=np.zeros(len(reviews)))
    activity = activity[reviews.owners]

    def total(weights: np.ndarray) -> np.ndarray:
        return np.bincount(reviews.items, weights, count)

    def mean(values: np.ndarray, weights: np.ndarray, shrinkage: float) -> np.ndarray:
        usual = values @ weights / max(weights.sum(), 1e-9)
        return total((values - usual) * weights) / (total(weights) + shrinkage)

    always, recently = np.ones_like(ages), np.exp(-2 * ages)
    visits = total(always)
    oldest, latest = np.zeros(count, np.float32), np.full(count, ages.max(initial=1))
    np.maximum.at(oldest, reviews.items, ages)
    np.minimum.at(latest, reviews.items, ages)
    oldest = np.maximum(oldest, latest)
    draw = total(recently * (0.6 + 0.4 * warmth)) + 0.01 * visits + 0.05
    # A place that has just opened has had little time to be visited.
    draw /= 1 - 0.75 * np.exp(-2 * oldest)
    draw /= draw.sum()
    crowd = crowds(area.points, draw)
    branches = np.bincount(area.facts.traits, minlength=area.facts.trait_count)
    chain_size = np.ones(count)
    chained = area.facts.traits >= area.facts.kind_count
    chain_size[runs.owners(area.facts.starts)[chained]] = branches[area.facts.traits[chained]]
    signals = [
        np.log(visits + 1),
        -np.log(oldest + 0.05),
        mean(warmth, always, 4),
        mean(activity, always, 3),
        area.price,
        np.log(total(np.exp(-12 * ages)) + 0.2),
        np.log(total(np.exp(-4 * ages)) + 0.2),
        np.log(total(np.exp(-1.3 * ages)) + 0.2),
        np.log(total(np.exp(-0.4 * ages)) + 0.2),
        np.log(total(recently * activity) + 0.3),
        np.log(latest + 0.05),
        mean(warmth, recently, 2),
        mean(activity, recently, 1.5),
        np.log(chain_size),
        np.log(crowd[:, 0] + 1e-4),
        np.log(draw * count),
    ]
    pull = (warmth >= 0) * (0.3 + np.exp(-ages / 2))
    return Outlook(
        np.stack(signals, axis=1, dtype=np.float32),
        draw.astype(np.float32),
        np.nan_to_num(area.points, nan=NOWHERE),
        crowd,
        *place_vectors(reviews, pull, recently, count, seed),
        covisits(reviews, gauge, count),
    )


def joined(parts: list[tuple[np.ndarray, Outlook]]) -> Outlook:
    """One outlook for the catalogue, from each area's places and their outlook."""
    back = np.argsort(np.concatenate([places for places, _ in parts]))
    tables = [
        part.covisits._replace(places=places[part.covisits.places].astype(np.int32))
        for places, part in parts
    ]
    columns = zip(*(part[:-1] for _, part in parts), strict=True)
    table = Covisits(*(np.concatenate(column)[back] for column in zip(*tables, strict=True)))
    return Outlook._make([*(np.concatenate(column)[back] for column in columns), table])
