"""A made-up town of any size, shaped like Yelp's data, with tastes planted for models to find."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from afield.data.assembly import assemble
from afield.data.catalog import PLACES
from afield.data.dataset import Dataset
from afield.demo.town_listings import Listing, listings
from afield.demo.town_places import Places, make_ids, make_places
from afield.demo.town_text import TownText
from afield.demo.town_visits import People, Visits, make_visits
from afield.errors import AfieldError
from afield.runtime import progress
from afield.runtime.files import replacing

BUSINESS_FILE = "yelp_academic_dataset_business.json"
REVIEW_FILE = "yelp_academic_dataset_review.json"
NOTE_FILE = "README.md"
_NOTE = (
    "This town is made up. afield generated every place, person and review in it, in the layout\n"
    "of the Yelp Open Dataset. None of it comes from Yelp.\n"
)
_MOST_REGIONS = 300


@dataclass(frozen=True, eq=False)
class Town:
    """`places`, `people` and `visits` hold the truth from which the reviews were drawn."""

    places: Places
    people: People
    visits: Visits
    seed: int

    def dataset(self) -> Dataset:
        """What reading the written town gives, without the files."""
        places = pl.DataFrame([listing.as_tidy() for listing in self._listings()], schema=PLACES)
        reviews = self._reviews(slice(None)).rename({"business_id": "item_id", "stars": "rating"})
        return assemble(reviews, places, text=TownText(self.places, self.visits, self.seed))

    def write(self, folder: str | Path) -> Path:
        """Write Yelp's business and review files, a piece at a time, and return the folder."""
        folder = Path(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AfieldError(f"Cannot make the folder {folder}: {error.strerror}.") from error
        self._check_is_ours(folder)
        with replacing(folder / NOTE_FILE) as file:
            file.write(_NOTE.encode())
        self._write_places(folder / BUSINESS_FILE)
        self._write_reviews(folder / REVIEW_FILE)
        return folder

    @staticmethod
    def _check_is_ours(folder: Path) -> None:
        """A real download has the same file names, and must never be written over."""
        note = folder / NOTE_FILE
        if note.is_file() and note.read_bytes() == _NOTE.encode():
            return
        for name in (BUSINESS_FILE, REVIEW_FILE, NOTE_FILE):
            if (folder / name).exists():
                raise AfieldError(f"{folder} already holds a {name}. Choose an empty folder.")

    def _write_places(self, path: Path) -> None:
        counts = np.bincount(self.visits.place, minlength=len(self.places))
        sums = np.bincount(self.visits.place, self.visits.stars, len(self.places))
        halves = np.round(2 * sums / np.maximum(counts, 1)) / 2
        totals = zip(halves.tolist(), counts.tolist(), strict=True)
        with replacing(path) as file:
            for listing, total in zip(self._listings(), totals, strict=True):
                file.write(json.dumps(listing.as_yelp(*total)).encode() + b"\n")

    def _write_reviews(self, path: Path) -> None:
        rng, first = np.random.default_rng([self.seed, 4]), 0
        with (
            replacing(path) as file,
            progress.stage("Writing a made-up town", len(self.visits)) as advance,
        ):
            for text in TownText(self.places, self.visits, self.seed).batches():
                votes = rng.geometric(0.6, (3, len(text))) - 1
                self._reviews(slice(first, first + len(text))).select(
                    make_ids(len(text), rng).alias("review_id"),
                    "user_id",
                    "business_id",
                    "stars",
                    *map(pl.Series, ("useful", "funny", "cool"), votes),
                    text.alias("text"),
                    pl.col("date").dt.to_string("%Y-%m-%d %H:%M:%S"),
                ).write_ndjson(file)
                first += len(text)
                advance(len(text))

    def _listings(self) -> Iterator[Listing]:
        return listings(self.places, np.random.default_rng([self.seed, 3]))

    def _reviews(self, rows: slice) -> pl.DataFrame:
        visits = self.visits
        columns = {
            "user_id": self.people.ids.gather(visits.person[rows]),
            "business_id": self.places.ids.gather(visits.place[rows]),
            "stars": visits.stars[rows].astype(np.float64),
            "date": pl.Series(1000 * visits.second[rows]).cast(pl.Datetime("ms")),
        }
        return pl.DataFrame(columns)


def make_town(reviews: int = 20_000, regions: int = 1, seed: int = 0) -> Town:
    """A town with this many reviews, a few of which repeat a pair.

    `make_town(7_000_000, 11)` has the shape of Yelp's whole release.

    >>> len(make_town(500).visits)
    500
    """
    if reviews < 1 or seed < 0 or not 1 <= regions <= _MOST_REGIONS:
        raise AfieldError(
            f"A town needs 1 review or more, 1 to {_MOST_REGIONS} regions and a seed of 0 or more."
        )
    rng = np.random.default_rng([seed, 0])
    places = make_places(reviews, regions, rng)
    return Town(places, *make_visits(places, reviews, rng), seed)
