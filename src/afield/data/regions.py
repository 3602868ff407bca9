"""Where places are: points in space, and the regions into which they cluster."""

import numpy as np

EARTH_KM = 6371.0
CELL_KM = 15.0
# Cells whose centres are this near belong to one region.
GAP_KM = 40.0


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


def centres(where: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean point of each group. Places in group -1 are left out."""
    member = groups >= 0
    sums = [np.bincount(groups[member], axis[member]) for axis in where.T]
    return np.stack(sums, axis=1) / np.maximum(np.bincount(groups[member]), 1)[:, None]


def find_regions(where: np.ndarray) -> np.ndarray:
    """Each place's region, the largest first, or -1 where it has no coordinates."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    cell = cells(where, CELL_KM)
    if cell.max(initial=-1) < 0:
        return cell
    middles = centres(where, cell)
    near = KDTree(middles).query_pairs(GAP_KM, output_type="ndarray")
    links = coo_array((np.ones(len(near)), near.T), shape=(len(middles), len(middles)))
    cluster = connected_components(links, directed=False)[1][cell]
    by_size = np.argsort(-np.bincount(cluster[cell >= 0]), kind="stable")
    return np.where(cell >= 0, np.argsort(by_size)[cluster], -1).astype(np.int32)
