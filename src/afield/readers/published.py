"""The particulars of published data sets. The names of their columns are in roles.py."""

import re
from dataclasses import dataclass

import polars as pl

_FILM_GENRES = (
    "unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary",
    "Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi",
    "Thriller", "War", "Western",
)  # fmt: skip


@dataclass(frozen=True)
class Unheaded:
    """A file with no header, known by the look of its first line."""

    line: re.Pattern[str]
    separator: str
    columns: tuple[str, ...]


UNHEADED = (
    # MovieLens 100K's u.item
    Unheaded(
        re.compile(r"\d+(\|[^|]*){4}(\|[01]){19}"),
        "|",
        ("movieId", "title", "released", "on video", "IMDb URL", *_FILM_GENRES),
    ),
    # Amazon 2018's ratings, which put the item first
    Unheaded(
        re.compile(r"(B[0-9A-Z]{9}|\d{9}[\dX]),A[0-9A-Z]{7,27},[\d.]+,\d+"),
        ",",
        ("asin", "reviewerID", "overall", "unixReviewTime"),
    ),
)


def _without_name(address: pl.Expr) -> pl.Expr:
    return address.str.strip_prefix(pl.col("name").fill_null("") + ", ")


# For a table of places that has the column in the key: how a role is made from other columns.
DERIVED: dict[str, dict[str, pl.Expr]] = {
    # MovieLens 100K
    "Film-Noir": {
        "categories": pl.concat_str(
            [pl.when(pl.col(genre) == "1").then(pl.lit(genre)) for genre in _FILM_GENRES],
            separator="|",
            ignore_nulls=True,
        )
    },
    # Google Local
    "gmap_id": {
        "closed": pl.col("state") == "Permanently closed",
        "attributes": pl.col("MISC"),
        "address": _without_name(pl.col("address")),
        "city": pl.col("address").str.extract(r"([^,]+), [A-Z]{2} \d{5}"),
    },
    # Amazon 2018, where some titles are scraps of the page's markup
    "asin": {"name": pl.when(~pl.col("title").str.contains(r"^\s*<|getTime")).then("title")},
}

# Yelp's records say what they are, and in 2012 all of them shared one file.
REVIEW_TYPE, PLACE_TYPE, USER_TYPE = "review", "business", "user"

LABELS_WITH_COMMAS = (
    "Beer, Wine & Spirits",
    "Books, Mags, Music & Video",
    "Books, Mags, Music and Video",
    "Used, Vintage & Consignment",
    "Wills, Trusts, & Probates",
)
NO_LABEL = ("(no genres listed)", "None", "null", "NULL", "nan", "NaN", "NA", "N/A")

PRICE_ATTRIBUTE = "RestaurantsPriceRange2"
# Yelp's attributes before 2017, once spaces and hyphens are gone, and their names since.
RENAMED_ATTRIBUTES = {
    "AcceptsCreditCards": "BusinessAcceptsCreditCards",
    "Attire": "RestaurantsAttire",
    "Delivery": "RestaurantsDelivery",
    "GoodFor": "GoodForMeal",
    "GoodForGroups": "RestaurantsGoodForGroups",
    "OrderAtCounter": "RestaurantsCounterService",
    "Parking": "BusinessParking",
    "PriceRange": PRICE_ATTRIBUTE,
    "TakeOut": "RestaurantsTakeOut",
    "TakesReservations": "RestaurantsReservations",
    "WaiterService": "RestaurantsTableService",
}

# Words in a file's name that say what it holds, in a folder or an archive.
REVIEW_FILES = re.compile(r"review|rating|^u\.data$")
PLACE_FILES = re.compile(r"business|meta|movie|item|place|product|restaurant|venue")
OTHER_FILES = re.compile(r"(^|[_. -])(users?|tips?|checkins?|photos?|tags|links|genome.*)(\.|$)")
