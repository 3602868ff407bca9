"""Which labels say what a place is (kinds), and which only say what line it is in (umbrellas)."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from afield.data.tags import Tags
from afield.data.texts import folded
from afield.errors import AfieldError, closest

YELP_UMBRELLAS = (
    "Active Life", "Arts & Entertainment", "Automotive", "Beauty & Spas", "Education",
    "Event Planning & Services", "Financial Services", "Food", "Health & Medical",
    "Home Services", "Hotels & Travel", "Local Flavor", "Local Services", "Mass Media",
    "Nightlife", "Pets", "Professional Services", "Public Services & Government",
    "Real Estate", "Religious Organizations", "Restaurants", "Shopping",
)  # fmt: skip

# Google Local's bare "Restaurant" plays the part of Yelp's "Restaurants".
DINING = ("Restaurants", "Restaurant", "Food", "Nightlife")
DINING_DOMAIN = "Eating and drinking"
_DINING_KIND = r"(^| )(restaurant|cafe|bar|pub|bakery|diner|coffee shop)$"

NEARLY_EVERY = 0.9
# Among a handful of places, a label on all of them is chance.
_ENOUGH_TO_TELL = 20


def find_umbrellas(labels: Tags, named: Sequence[str] = ()) -> np.ndarray:
    """Mark the labels too broad to be kinds: Yelp's top level, the near-universal, the named."""
    keys = folded(labels.names.series)
    for name, key in zip(named, folded(pl.Series(named, dtype=pl.String)), strict=True):
        if key not in keys:
            raise AfieldError(
                f"No category is called {name!r}.{closest(name, labels.names.series)}"
            )
    broad = keys.is_in(folded(pl.Series([*YELP_UMBRELLAS, *DINING, *named])).implode()).to_numpy()
    labelled = np.count_nonzero(np.diff(labels.starts))
    return broad | (labels.counts() >= max(NEARLY_EVERY * labelled, _ENOUGH_TO_TELL))


def find_domains(labels: Tags, umbrella: np.ndarray) -> Tags:
    """Each place's umbrellas, with all of eating and drinking as one."""
    names = labels.names.series
    dining = folded(names).is_in(folded(pl.Series(DINING)).implode()).to_numpy()
    if "Restaurant" in names:
        # Google Local files a "Thai restaurant" under no broader label.
        dining = dining | names.str.to_lowercase().str.contains(_DINING_KIND).to_numpy()
    domain = {
        name: DINING_DOMAIN if dines else name
        for name, dines, broad in zip(names, dining, umbrella, strict=True)
        if dines or broad
    }
    renamed = pl.element().replace_strict(domain, default="", return_dtype=pl.String)
    return Tags.of(labels.lists().list.eval(renamed))
