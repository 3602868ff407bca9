"""Profiles: a place as a vector, and a person as a weighted sum of the places in their history."""

from dataclasses import dataclass
from typing import Literal, Self, cast

import numpy as np
import polars as pl

from afield.data.catalog import Catalog
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.data.tags import Tags
from afield.errors import AfieldError
from afield.features.directions import main_directions, unit, unit_rows
from afield.features.text_vectors import Method, TextVectors, text_vectors
from afield.runtime.kernels import kernel

FeatureSet = Literal[
    "metadata",
    "tfidf",
    "word2vec",
    "doc2vec",
    "tfidf+metadata",
    "word2vec+metadata",
    "doc2vec+metadata",
]
Attributes = Literal["none", "common", "all"]

TEXT, CATEGORIES, ATTRIBUTES = "text", "categories", "attributes"
# An attribute is sparse if a smaller share of the places than this have it.
_COMMON = 0.1


@dataclass(frozen=True, eq=False)
class Profiler:
    """Makes places' profiles, in a block for each source that the feature set names."""

    text: TextVectors | None
    listed: dict[str, np.ndarray]

    @classmethod
    def learn(
        cls, data: Dataset, features: FeatureSet, attributes: Attributes, dimensions: int, seed: int
    ) -> Self:
        text, listed = None, {}
        if (method := features.partition("+")[0]) != "metadata":
            text = text_vectors(data, dimensions, seed, cast(Method, method))
            if text is None:
                raise AfieldError(
                    f"The feature set {features!r} needs review text, and these reviews have none. "
                    "Use features=metadata, or name the text column with --column text=NAME."
                )
        if features.endswith("metadata"):
            listed[CATEGORIES] = _reduced(data.catalog.labels, dimensions, seed)
            if attributes != "none":
                tags = _attributes(data.catalog, _COMMON if attributes == "common" else 0)
                listed[ATTRIBUTES] = _reduced(tags, (dimensions + 1) // 2, seed)
        return cls(text, {name: block for name, block in listed.items() if block.size})

    def blocks(self, keep: np.ndarray | None = None) -> dict[str, np.ndarray]:
        """Places by dimensions, from only the reviews marked in `keep`.

        Rows have length one at most. A last row of zeros serves the unknown place, -1.
        """
        written = {TEXT: unit(self.text.of_places(keep))} if self.text else {}
        blocks = {**written, **self.listed}
        return {name: np.pad(block, ((0, 1), (0, 0))) for name, block in blocks.items()}


def joined(blocks: dict[str, np.ndarray], places: int) -> np.ndarray:
    """The blocks side by side, so that a product of two rows is the mean of the blocks' own."""
    if not blocks:
        return np.zeros((places + 1, 1), np.float32)
    return np.hstack(list(blocks.values())) / np.float32(np.sqrt(len(blocks)))


def of_people(
    histories: Histories, vectors: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """For each person, the mean over their history of weight x the place's vector."""
    weights = np.ones(len(histories.items), np.float32) if weights is None else weights
    return _means(histories.starts, histories.items, weights, vectors)


@kernel
def products(
    people: np.ndarray, places: np.ndarray, who: np.ndarray, items: np.ndarray
) -> np.ndarray:
    """people[who] . places[items], pair by pair."""
    sums = np.empty(len(items), np.float32)
    for pair in range(len(items)):
        person, place, total = who[pair], items[pair], np.float32(0)
        for dimension in range(places.shape[1]):
            total += people[person, dimension] * places[place, dimension]
        sums[pair] = total
    return sums


def _attributes(catalog: Catalog, least_share: float) -> Tags:
    """Price counts as one. Yelp lists it among them."""
    prices = pl.Series(catalog.price).replace(0, None).cast(pl.String)
    listed = catalog.attributes.lists().list.concat("Price=" + prices)
    tags = Tags.of(listed)
    return tags.only(tags.counts() >= least_share * len(tags))


def _reduced(tags: Tags, dimensions: int, seed: int) -> np.ndarray:
    """Tags weighted by their rarity, along their main directions."""
    table = tags.matrix()
    table.data *= np.log((1 + len(tags)) / tags.counts()).astype(np.float32)[table.indices]
    directions, strengths = main_directions(unit_rows(table), dimensions, seed)
    return np.ascontiguousarray(table @ directions[:, strengths > 0])


@kernel
def _means(
    starts: np.ndarray, items: np.ndarray, weights: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    means = np.zeros((len(starts) - 1, vectors.shape[1]), np.float32)
    for person in range(len(means)):
        for at in range(starts[person], starts[person + 1]):
            share = weights[at] / np.float32(starts[person + 1] - starts[person])
            for dimension in range(vectors.shape[1]):
                means[person, dimension] += share * vectors[items[at], dimension]
    return means
