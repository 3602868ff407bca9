"""Learn the effects, and keep what predicting needs. Nothing is kept for any one person."""

import numpy as np
from numpy.typing import ArrayLike

from afield.data.dataset import Dataset
from afield.ratings.taste.effects import Effects
from afield.ratings.taste.evidence import FIFTHS, Tables
from afield.ratings.taste.layout import BANDS, GENEROSITY, QUALITY
from afield.runtime.lanes import LANES


def tables_of(data: Dataset, effects: Effects, scale: np.ndarray) -> Tables:
    catalog, people, places = data.catalog, effects.people, effects.places
    unit = np.eye(LANES, dtype=np.float32)
    fifths = data.scale.low + data.scale.width * (np.arange(1, FIFTHS) - 0.5) / (FIFTHS - 1)
    days = np.full((2, len(catalog)), np.nan, np.float32)
    np.fmin.at(days[0], data.histories.items, data.histories.days)
    np.fmax.at(days[1], data.histories.items, data.histories.days)
    unreviewed = places.traits.by_code("popularity", places.effects, BANDS)[0] + unit[GENEROSITY]
    records = _records(data, effects, fifths)
    return Tables(
        scale=scale,
        fifths=fifths.astype(np.float32),
        edges=effects.edges,
        today=np.array([data.last_day], np.float32),
        noise=effects.noise,
        activity=people.traits.by_code("activity", people.effects, BANDS) + unit[QUALITY],
        variances=people.variances[:1].copy(),
        visits=people.traits.by_code("visits", people.effects, len(catalog)),
        vectors=_ended(places.means, unreviewed),
        records=_ended(records, records[data.item_counts == data.item_counts.min()].mean(axis=0)),
        sites=_ended(np.column_stack([*days, catalog.points]), np.nan),
        chains=np.append(catalog.chain, np.int32(-1)),
        kind_starts=np.append(catalog.kinds.starts, catalog.kinds.starts[-1]),
        kinds=catalog.kinds.codes,
        origins=_ended(_origins(effects), (0, 0, unreviewed[QUALITY])),
    )


def _records(data: Dataset, effects: Effects, fifths: np.ndarray) -> np.ndarray:
    reviews, places, counts = data.histories, effects.places, data.item_counts
    chain = data.catalog.chain

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(
            reviews.items, values - values.sum() / max(len(values), 1), len(counts)
        ) / (counts + 2)

    fifth = np.searchsorted(fifths, reviews.ratings, side="right")
    shares = [mean(fifth == at) for at in range(FIFTHS)]
    activity = np.log(reviews.lengths.repeat(reviews.lengths))
    habits = [mean(activity), mean(activity == 0), shares[0], shares[-1]]
    import scipy.sparse as sp

    L = data.catalog.labels.matrix()
    w = counts / (counts + 2.0)
    kin = [L @ ((L.T @ h) / (L.T @ w + 5)) / np.maximum(L.sum(axis=1), 1) for h in habits]
    r = reviews.ratings - reviews.ratings.sum() / max(len(data), 1)
    recent = np.nan_to_num(np.exp((reviews.days - data.last_day) / 180))
    extra = [
        mean(r * (activity < 1.5)),
        mean(r * (activity > 3)),
        mean(effects.people.means[reviews.owners, GENEROSITY]),
        np.bincount(reviews.items, r * recent, len(counts))
        / (np.bincount(reviews.items, recent, len(counts)) + 3),
        np.log1p(np.bincount(reviews.items, recent, len(counts))),
    ]
    columns = [
        np.log1p(counts),
        places.means[:, QUALITY],
        places.means[:, GENEROSITY],
        places.priors[:, QUALITY],
        places.doubts(QUALITY),
        np.log(np.bincount(chain)[chain]),
        *shares,
        *habits[:2],
        *kin,
        *extra,
    ]
    return np.column_stack(columns)


def _origins(effects: Effects) -> np.ndarray:
    places = effects.places
    chain, size, kind = (
        places.traits.totals(name, places.effects[:, QUALITY])
        for name in ("chain", "chain size", "categories")
    )
    return np.column_stack([chain + size, kind, places.priors[:, QUALITY]])


def _ended(table: np.ndarray, last: ArrayLike) -> np.ndarray:
    return np.vstack([table, np.broadcast_to(last, table.shape[1])]).astype(np.float32, order="C")
