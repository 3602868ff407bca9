"""Where places are: points in space, and the regions into which they cluster."""

from collections.abc import Iterator

import numpy as np

from afield.data import groups
from afield.data.history import Histories

EARTH_KM = 6371.0
CELL_KM = 15.0
# Cells whose centres are this near belong to one region.
GAP_KM = 40.0
# A cluster of fewer places than this is an outskirt of any larger one within _OUTSKIRTS_KM.
_SMALL = 50
_OUTSKIRTS_KM = 120.0


def points(coordinates: np.ndarray) -> np.ndarray:
    """(latitude, longitude) as (x, y, z) in km.

    The straight line between two points is their distance, to 0.1% at 1,000 km, with no seam at
    the date line or the poles.
    """
    latitude, longitude = np.radians(np.asarray(coordinates, np.float64)).T
    ring = np.cos(latitude)
    axes = ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)
    return EARTH_KM * np.stack(axes, axis=-1)


def coordinates_of(point: np.ndarray) -> tuple[float, float]:
    """The latitude and longitude above a point."""
    x, y, z = point
    return float(np.degrees(np.arctan2(z, np.hypot(x, y)))), float(np.degrees(np.arctan2(y, x)))


def cells(where: np.ndarray, side_km: float) -> np.ndarray:
    """A code for the cube of space that holds each point, or -1 for an unknown point."""
    located = ~np.isnan(where[:, 0])
    corner = np.floor((where[located] + EARTH_KM) / side_km).astype(np.int64)
    codes = np.full(len(where), -1, np.int32)
    codes[located] = np.unique(corner @ (1 << 40, 1 << 20, 1), return_inverse=True)[1]
    return codes


def centres(where: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The mean point of each group. Places in group -1 are left out."""
    member = group >= 0
    return np.stack([groups.means(group[member], axis[member]) for axis in where.T], axis=1)


def find_regions(where: np.ndarray) -> np.ndarray:
    """Each place's region, the largest first, or -1 where it has no coordinates."""
    cell = cells(where, CELL_KM)
    if cell.max(initial=-1) < 0:
        return cell
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    middles = centres(where, cell)
    near = KDTree(middles).query_pairs(GAP_KM, output_type="ndarray")
    links = coo_array((np.ones(len(near)), near.T), shape=(len(middles), len(middles)))
    joined = connected_components(links, directed=False)[1]
    large = (np.bincount(joined[cell[cell >= 0]]) >= _SMALL)[joined]
    if large.any():
        km, nearest = KDTree(middles[large]).query(centres(middles, joined))
        joined = np.where(
            large | (km[joined] > _OUTSKIRTS_KM), joined, joined[large][nearest][joined]
        )
    cluster = joined[cell]
    by_size = np.argsort(-np.bincount(cluster[cell >= 0]), kind="stable")
    return np.where(cell >= 0, np.argsort(by_size)[cluster], -1).astype(np.int32)


def split(
    reviews: Histories, region: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, Histories]]:
    """For each region: its places, the positions of its reviews, and those reviews as histories.

    In the histories, places are numbered from zero within the region, and only people who have
    been there appear. Every place must have a region.
    """
    count = region.max() + 1
    local = np.empty(len(region), np.int32)
    members, rows = groups.members(region, count), groups.members(region[reviews.items], count)
    for places, here in zip(members, rows, strict=True):
        local[places] = np.arange(len(places))
        starts = np.flatnonzero(np.diff(reviews.owners[here], prepend=-1, append=-2))
        columns = local[reviews.items[here]], reviews.ratings[here], reviews.days[here]
        if len(places):
            yield places, here, Histories(starts.astype(np.int64), *columns)
