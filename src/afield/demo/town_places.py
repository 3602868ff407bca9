"""A made-up town's places, and the facts planted in them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from afield.demo import town_lore as lore

# Time passes in half-years, from the start of 2014.
SEASONS = 16
SEASON_DAYS = 182
FIRST_DAY = 16_071

_REVIEWS_PER_PLACE = 46.6  # in Yelp's release
_CHAIN_SHARE = 0.14
_KM_PER_DEGREE = 111.0
_ID_LETTERS = np.frombuffer(
    b"-_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", np.uint8
)


@dataclass(frozen=True, eq=False)
class Places:
    """One entry for each place. District d is in region d // districts_per_region."""

    ids: pl.Series
    districts_per_region: int
    district: np.ndarray
    coordinates: np.ndarray
    brand: np.ndarray  # the first place of its chain, which is itself for most
    kind: np.ndarray  # position in lore.KINDS
    trait: np.ndarray  # position in lore.TRAITS
    quality: np.ndarray  # in stars, against the average
    drift: np.ndarray  # stars gained from the first season to the last
    draw: np.ndarray  # seasons by places: how strongly each pulls people in
    closed: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)


def make_places(reviews: int, regions: int, rng: np.random.Generator) -> Places:
    # A small town has more places for its reviews, or there would be too few to fill a list.
    count = int(max(reviews / _REVIEWS_PER_PLACE, 1.5 * reviews**0.6, 12 * regions))
    per_region = max(4, round((count / regions) ** 0.5 / 3.5))
    districts = regions * per_region
    sizes = np.repeat(rng.uniform(1, 3, regions), per_region) * rng.uniform(1, 2.5, districts)
    district = rng.choice(districts, count, p=sizes / sizes.sum())
    district[:districts] = np.arange(districts)

    shares = np.array([kind.share for kind in lore.KINDS])
    chains = max(2, int(0.3 * count**0.62))
    branch = rng.random(count) < _CHAIN_SHARE
    branch[:chains] = False
    brand = np.where(branch, (chains * rng.random(count) ** 2).astype(int), np.arange(count))
    kind = rng.choice(len(shares), count, p=shares / shares.sum())
    kind[:chains] = rng.choice(len(shares), chains, p=shares**3 / (shares**3).sum())
    kind = kind[brand]
    quality = (
        rng.normal(0, 0.2, len(shares))[kind]
        + rng.normal(0, 0.5, count)[brand]
        + rng.normal(0, 0.2, count)
        - 0.5 * (brand < chains)
    )
    draw, closed = _fortunes(quality, districts, rng)
    dining = np.array(
        [each.umbrella in ("Restaurants", "Food", "Nightlife") for each in lore.KINDS]
    )
    return Places(
        ids=make_ids(count, rng),
        districts_per_region=per_region,
        district=district,
        coordinates=_coordinates(district, per_region, rng),
        brand=brand,
        kind=kind,
        trait=rng.integers(len(lore.TRAITS), size=count)[brand],
        quality=quality,
        drift=rng.normal(0, 0.4, count),
        draw=draw * np.where(dining[kind], 1, 0.4),
        closed=closed,
    )


def make_ids(count: int, rng: np.random.Generator) -> pl.Series:
    """22 letters, as Yelp's are. One in 64 starts with a dash, and the first always does."""
    letters = _ID_LETTERS[rng.integers(64, size=(count, 22), dtype=np.uint8)]
    letters[:1, 0] = ord("-")
    return pl.Series(letters.view("S22").ravel()).cast(pl.String)


def _fortunes(
    quality: np.ndarray, districts: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Places open, are the talk of the town for a while, and fade. The worse ones close more."""
    count = len(quality)
    opens = rng.integers(-SEASONS, SEASONS, count)
    closed = rng.random(count) < 0.2 - 0.1 * np.tanh(quality)
    closes = np.where(closed, rng.integers(np.clip(opens + 1, 1, SEASONS), SEASONS + 1), SEASONS)
    # One place in each district is always there, so that there is always somewhere to go.
    opens[:districts], closes[:districts], closed[:districts] = -SEASONS, SEASONS, False
    season = np.arange(SEASONS)[:, None]
    age = np.maximum(season - opens, 0) + 0.5
    buzz = 1 + rng.exponential(4, count) * age * np.exp(-age / 1.5)
    fame = np.exp(rng.normal(0.5 * quality, 0.8) + rng.normal(0, 0.04, count) * age.clip(max=12))
    return fame * buzz * ((opens <= season) & (season < closes)), closed


def _coordinates(district: np.ndarray, per_region: int, rng: np.random.Generator) -> np.ndarray:
    """Districts wind out from the middle of their region like a sunflower's seeds."""
    region, turn = np.divmod(district, per_region)
    middles = np.column_stack([44.3 - 2.5 * (region % 6), -99.4 + 3.0 * (region // 6)])
    angle = 2.4 * turn
    km = 3.2 * np.sqrt(turn)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    km += rng.normal(0, 0.6, km.shape)
    km[:, 1] /= np.cos(np.radians(middles[:, 0]))
    return (middles + km / _KM_PER_DEGREE).round(6)
