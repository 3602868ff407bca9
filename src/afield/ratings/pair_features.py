"""The row of numbers that describes a person at a place, for the models that regress on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from afield.data.dataset import Dataset
from afield.data.scale import Scale
from afield.features import profiles
from afield.features.directions import unit
from afield.features.moments import moments
from afield.features.profiles import Attributes, FeatureSet, Profiler
from afield.ratings.baseline import Baseline, BiasSettings
from afield.ratings.contract import Queries, Settings
from afield.runtime import progress, threads

_FOLDS = 10
_MOST_EXAMPLES = 500_000
_QUERIES_AT_ONCE = 16_384
# A place with this many reviews counts half towards the standing of its categories and chain.
_HALF_KNOWN = 5.0
_PRIOR_PLACES = {"categories": 5.0, "chain": 1.0}
# Tastes are drawn towards none as if the history held this many more, unsurprising, reviews.
_PRIOR_REVIEWS = 10.0


class FeatureSettings(Settings):
    features: FeatureSet = "metadata"
    attributes: Attributes = "common"
    dimensions: int = Field(32, ge=1, le=512)

    def profiler(self, data: Dataset) -> Profiler:
        return Profiler.learn(data, self.features, self.attributes, self.dimensions, self.seed)


@dataclass(frozen=True, eq=False)
class PairFeatures:
    """For each block of profiles: the place's vector, its cosine with the person's profile, and
    its product with their taste, which is the profile weighted by how each visit surprised them.
    Text adds the person's profile, and that product dimension by dimension. Metadata adds the
    mean and spread of the place's ratings and of the person's.
    """

    scale: Scale
    baseline: Baseline
    blocks: dict[str, np.ndarray]
    records: np.ndarray | None  # places by what their ratings say; None without metadata

    @classmethod
    def learn(
        cls, data: Dataset, profiler: Profiler, metadata: bool, keep: np.ndarray | None = None
    ) -> Self:
        """From the stars and text of only the reviews marked in `keep`."""
        known = data if keep is None else data.where(keep)
        baseline = Baseline.learn(known, BiasSettings.model_validate({}))
        records = _records(known, baseline) if metadata else None
        return cls(data.scale, baseline, profiler.blocks(keep), records)

    def pieces(self, asked: Queries) -> Iterator[np.ndarray]:
        """Queries by features, a bounded number at a time. There is always one piece at least."""
        past, width = asked.histories, self.scale.width
        shrunk = past.lengths / (past.lengths + _PRIOR_REVIEWS)
        surprises = (self.baseline.residuals(past) * shrunk[past.owners] / width).astype(np.float32)
        people = {
            name: (
                unit(profiles.of_people(past, block)),
                profiles.of_people(past, block, surprises),
            )
            for name, block in self.blocks.items()
        }
        habits = moments(past.owners, past.ratings, len(past), self.baseline.mean, self.scale)
        habits = np.column_stack([habits, self.baseline.user_bias(past) / np.float32(width)])
        for first, stop in threads.spans(len(asked.items), _QUERIES_AT_ONCE) or [(0, 0)]:
            who, items = asked.who[first:stop], asked.items[first:stop]
            columns = [] if self.records is None else [self.records[items], habits[who]]
            for name, (profile, taste) in people.items():
                place = self.blocks[name][items]
                agreement = taste[who] * place
                cosine = profiles.products(profile, self.blocks[name], who, items)
                columns += [place, cosine, agreement.sum(axis=1)]
                if name == profiles.TEXT:
                    columns += [profile[who], agreement]
            yield np.column_stack(columns)

    def rows(self, asked: Queries) -> np.ndarray:
        return np.concatenate(list(self.pieces(asked)))


@dataclass(frozen=True, eq=False)
class Examples:
    """Reviews to learn from. Each is described as an unseen one would be: from the other folds."""

    features: PairFeatures  # from all the reviews, to serve with
    inputs: np.ndarray
    ratings: np.ndarray

    @classmethod
    def of(cls, data: Dataset, settings: FeatureSettings) -> Self:
        profiler, metadata = settings.profiler(data), settings.features.endswith("metadata")
        rank = np.random.default_rng(settings.seed).permutation(len(data))
        used = min(len(data), _MOST_EXAMPLES)
        folds = threads.spans(used, -(-len(data) // _FOLDS))

        def described(fold: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
            held = (fold[0] <= rank) & (rank < fold[1])
            unseen = data.histories.where(held)
            people = np.flatnonzero(unseen.lengths)
            unseen, others = unseen.take(people), data.histories.where(~held).take(people)
            # A lone review has no others, and nothing can be learned from it but its stars.
            features = PairFeatures.learn(data, profiler, metadata, None if held.all() else ~held)
            advance()
            return features.rows(Queries.of(others, unseen.starts, unseen.items)), unseen.ratings

        with progress.stage("Describing reviews", len(folds)) as advance:
            inputs, ratings = map(np.concatenate, zip(*threads.each(described, folds), strict=True))
        return cls(PairFeatures.learn(data, profiler, metadata), inputs, ratings)


def _records(data: Dataset, baseline: Baseline) -> np.ndarray:
    """Each place's ratings in brief, and how the other places of its categories and chain fare."""
    from scipy.sparse import csr_array

    reviews, catalog, count = data.histories, data.catalog, len(data.catalog)
    bias = baseline.item_bias / data.scale.width
    known = data.item_counts / (data.item_counts + _HALF_KNOWN)
    chains = csr_array((np.ones(count), catalog.chain, np.arange(count + 1)))
    standings = []
    for name, groups in ("categories", catalog.labels.matrix()), ("chain", chains):
        place, group = groups.nonzero()
        sums = (groups.T @ bias[:-1])[group] - bias[place]
        means = sums / ((groups.T @ known)[group] - known[place] + _PRIOR_PLACES[name])
        standing = np.bincount(place, means, count) / np.maximum(np.diff(groups.indptr), 1)
        # They matter as far as the place's own reviews leave room.
        standings += [np.append(standing, 0), np.append(standing * (1 - known), 0)]
    own = moments(reviews.items, reviews.ratings, count + 1, baseline.mean, data.scale)
    return np.column_stack([own, bias, *standings]).astype(np.float32)
