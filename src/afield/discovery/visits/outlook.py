"""What is known about each place on a given day, as it bears on who will go there next."""

from typing import NamedTuple

import numpy as np

from afield.data.history import Histories
from afield.discovery.visits.area import Area, Gauge
from afield.discovery.visits.covisits import Covisits, covisits
from afield.discovery.visits.nearness import NOWHERE, crowds
from afield.discovery.visits.standing import Standing
from afield.discovery.visits.transitions import kind_vectors
from afield.discovery.visits.vectors import place_vectors


class Outlook(NamedTuple):
    """A row for each place. Vectors can be compared only within a region."""

    signals: np.ndarray
    draw: np.ndarray  # its share of its region's recent visits
    points: np.ndarray
    crowds: np.ndarray
    # What a visit adds to a person's vector; and what that is multiplied by, to tell whether people
    # like them go there, have gone lately, and go to places of its kinds.
    vectors: np.ndarray
    directions: np.ndarray
    lately: np.ndarray
    kinds_from: np.ndarray
    kinds_to: np.ndarray
    covisits: Covisits


def survey(area: Area, reviews: Histories, gauge: Gauge, seed: int) -> Outlook:
    """From the area's reviews up to `gauge.now`."""
    count, standing = len(area.places), Standing(area, reviews, gauge)
    crowd = crowds(area.points, standing.draw)
    pull = (standing.warmth >= 0) * (0.3 + np.exp(-standing.ages / 2))
    return Outlook(
        standing.signals(crowd[:, 0]),
        standing.draw,
        np.nan_to_num(area.points, nan=NOWHERE),
        crowd,
        *place_vectors(reviews, pull, standing.recent, count, seed),
        *kind_vectors(reviews, pull, area.facts),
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
