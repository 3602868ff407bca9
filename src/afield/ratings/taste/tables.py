"""What predicting needs of the learned effects. Nothing is kept for any one person."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from afield.data.counting_sort import in_order
from afield.data.dataset import Dataset
from afield.ratings.taste.effects import Effects
from afield.ratings.taste.layout import BANDS, GENEROSITY, QUALITY, UNIT

# Ratings on any scale are counted in five grades, which on Yelp's are the stars.
GRADES = 5

_RECENT_DAYS = 180
_NOVICE, _REGULAR = 4, 20  # reviews written: at most, and more than


class Tables(NamedTuple):
    """Tables with a row for each place end with one more, for a place never heard of."""

    units: np.ndarray  # the mean and the standard deviation of the ratings
    grades: np.ndarray  # where each grade but the lowest begins
    edges: np.ndarray  # of the ticks
    today: np.ndarray  # the last day, alone

    noise: np.ndarray  # of a rating, by its author's band of activity
    activity: np.ndarray  # a person's prior vector, by band
    visits: np.ndarray  # what having been to each place adds to that prior
    person_variances: np.ndarray  # of own effects, and then of each family's
    place_variances: np.ndarray

    vectors: np.ndarray
    origins: np.ndarray  # the quality that comes from the chain, the categories, and all traits
    records: np.ndarray  # what the head is told of a place; first, the log of its review count
    points: np.ndarray
    chains: np.ndarray
    kind_starts: np.ndarray
    kinds: np.ndarray

    # Each place's dated reviews in order of time: the day, and what the effects missed.
    diary_starts: np.ndarray
    diary: np.ndarray


def tables_of(data: Dataset, effects: Effects, units: np.ndarray) -> Tables:
    catalog, people, places = data.catalog, effects.people, effects.places
    grades = data.scale.low + data.scale.width * (np.arange(1, GRADES) - 0.5) / (GRADES - 1)
    unreviewed = places.by_code("popularity", BANDS)[0] + UNIT[GENEROSITY]
    chain, size, kind = (places.totals(x, QUALITY) for x in ("chain", "chain size", "categories"))
    origins = np.column_stack([chain + size, kind, places.priors[:, QUALITY]])
    records = np.column_stack(_records(data, effects, grades))
    unknown = records[data.item_counts == data.item_counts.min()].mean(axis=0)
    reviews = data.histories
    dated = np.flatnonzero(~np.isnan(reviews.days))
    dated = dated[in_order(reviews.days[dated] - reviews.days[dated].min(initial=np.inf))]
    dated = dated[in_order(reviews.items[dated])]
    return Tables(
        units=units,
        grades=grades.astype(np.float32),
        edges=effects.edges,
        today=np.array([data.present], np.float32),
        noise=effects.noise,
        activity=people.by_code("activity", BANDS) + UNIT[QUALITY],
        visits=people.by_code("visits", len(catalog)),
        person_variances=people.variances,
        place_variances=places.variances,
        vectors=_ended(places.means, unreviewed),
        origins=_ended(origins, (0, 0, unreviewed[QUALITY])),
        records=_ended(records, unknown),
        points=_ended(catalog.points, np.nan),
        chains=np.append(catalog.chain, np.int32(-1)),
        kind_starts=np.append(catalog.kinds.starts, catalog.kinds.starts[-1]),
        kinds=catalog.kinds.codes,
        diary_starts=np.searchsorted(reviews.items[dated], np.arange(len(catalog) + 2)),
        diary=np.column_stack([reviews.days[dated], effects.missed[dated]]),
    )


def _records(data: Dataset, effects: Effects, grades: np.ndarray) -> list[np.ndarray]:
    """Sixteen columns, so that a place's record is one vector."""
    reviews, places, counts = data.histories, effects.places, data.item_counts
    items, chain = reviews.items.astype(np.intp), data.catalog.chain

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(items, values, len(counts))

    def unusual(values: np.ndarray) -> np.ndarray:
        """How far each place's mean is from everyone's, shrunk as if by two more reviews."""
        sums = total(values)
        return (sums - counts * sums.sum() / max(len(items), 1)) / (counts + 2)

    grade = np.searchsorted(grades, reviews.ratings, side="right")
    written = reviews.lengths.astype(np.float32).repeat(reviews.lengths)
    recency = np.nan_to_num(np.exp(np.minimum(reviews.days - data.present, 0) / _RECENT_DAYS))
    lately = total(recency)
    return [
        np.log1p(counts),
        np.log1p(lately),
        np.log(np.bincount(chain)[chain]),
        places.means[:, QUALITY],
        places.priors[:, QUALITY],
        places.doubts(QUALITY),
        *(unusual(grade == at) for at in range(GRADES) if at != GRADES // 2),
        unusual(np.log(written)),
        unusual(written == 1),
        unusual(effects.people.means[:, GENEROSITY].repeat(reviews.lengths)),
        unusual(effects.standard * (written <= _NOVICE)),
        unusual(effects.standard * (written > _REGULAR)),
        total(effects.standard * recency) / (lately + 3),
    ]


def _ended(table: np.ndarray, last: ArrayLike) -> np.ndarray:
    return np.vstack([table, np.broadcast_to(last, table.shape[1])]).astype(np.float32, order="C")
