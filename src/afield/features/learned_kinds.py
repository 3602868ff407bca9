"""Kinds for places that have no categories, so that the dial works on any data."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.tags import Tags, as_lists
from afield.features import words
from afield.features.corpus import Corpus, corpus_of
from afield.features.covisits import covisit_vectors
from afield.features.directions import unit
from afield.features.text_vectors import vectors_of
from afield.runtime import progress, threads

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# With kinds on a smaller share of the places than this, there are too few to borrow from.
_ENOUGH_LABELLED = 0.05
_TEXT_DIMENSIONS, _COVISIT_DIMENSIONS = 100, 24
_MOST_EXAMPLES = 10_000
_NEIGHBOURS = 7
_SHARPNESS = 4
_LEAST_VOTE = 0.4
_PLACES_AT_ONCE = 512
_MOST_CLUSTERS = 200


def with_kinds(data: Dataset, seed: int = 0) -> Dataset:
    """The same data, with kinds learned for the places that have no categories.

    Where other places have kinds, each takes those of the places whose reviews read most like its
    own, if they agree. Where none do, kinds are clusters of text vectors, or else of co-visits.
    A place with nothing to go on stays without a kind. Published labels never change.
    """
    catalog = data.catalog
    has_kind = np.diff(catalog.kinds.starts) > 0
    if has_kind.mean() < _ENOUGH_LABELLED:
        with progress.stage("Learning kinds"):
            kinds = _filled(catalog.kinds, _clustered(data, ~has_kind, seed))
        return replace(data, catalog=replace(catalog, kinds=kinds))
    bare = ~has_kind & (np.diff(catalog.labels.starts) == 0)
    corpus = corpus_of(data) if bare.any() else None
    if corpus is None:
        return data
    written = np.diff(corpus.firsts) > 0
    examples = _some(has_kind & written, seed)
    if not (len(examples) and (bare & written).any()):
        return data
    with progress.stage("Learning kinds"):
        nearest = _nearest(corpus, np.flatnonzero(bare & written), examples, seed)
        kinds, domains = (_voted(tags, nearest) for tags in (catalog.kinds, catalog.domains))
    return replace(data, catalog=replace(catalog, kinds=kinds, domains=domains))


def _some(marked: np.ndarray, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(marked))[:_MOST_EXAMPLES])


def _text_profiles(corpus: Corpus, seed: int) -> np.ndarray:
    return unit(vectors_of(corpus, _TEXT_DIMENSIONS, seed).of_places())


def _nearest(corpus: Corpus, places: np.ndarray, examples: np.ndarray, seed: int) -> "csr_array":
    """Places by places: the share of each one's vote that goes to each of its nearest examples."""
    from scipy.sparse import csr_array

    count = len(corpus.firsts) - 1
    involved = np.isin(np.arange(count), np.append(places, examples))
    profiles = _text_profiles(corpus.of_places(involved), seed)
    known, k = profiles[examples].T, min(_NEIGHBOURS, len(examples))

    def search(first: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        cosines = profiles[places[first:stop]] @ known
        best = np.argpartition(cosines, -k, axis=1)[:, -k:]
        votes = np.take_along_axis(cosines, best, axis=1).clip(0) ** _SHARPNESS
        return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-3), examples[best]

    with threads.serial_blas():
        parts = threads.over(search, len(places), _PLACES_AT_ONCE)
    votes, voters = (np.concatenate(part).ravel() for part in zip(*parts, strict=True))
    return csr_array((votes, (places.repeat(k), voters)), shape=(count, count))


def _voted(tags: Tags, nearest: "csr_array") -> Tags:
    won = (nearest @ tags.matrix()) >= _LEAST_VOTE
    return _filled(tags, as_lists(won.indptr, tags.names.series.gather(won.indices)))


def _filled(tags: Tags, more: pl.Series) -> Tags:
    return Tags.of(tags.lists().list.concat(more))


def _clustered(data: Dataset, wanted: np.ndarray, seed: int) -> pl.Series:
    """A list for each place, that holds the name of its cluster if it has one."""
    corpus = corpus_of(data)
    # Text on a few places must not leave all the others without a kind.
    if corpus and 2 * np.count_nonzero(np.diff(corpus.firsts)) < np.count_nonzero(data.item_counts):
        corpus = None
    vectors = _text_profiles(corpus, seed) if corpus else np.zeros((len(wanted), 0))
    if not vectors.any():
        corpus, vectors = None, covisit_vectors(data, _COVISIT_DIMENSIONS, seed)
    member = wanted & vectors.any(axis=1)
    cluster = np.full(len(member), -1)
    if member.any():
        cluster[member] = _k_means(vectors[_some(member, seed)], vectors[member], seed)
    names = pl.Series(_names(data, corpus, cluster), dtype=pl.String)
    return as_lists(runs.starts_of(member), names.gather(cluster[member]))


def _k_means(examples: np.ndarray, vectors: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans

    distinct = len(np.unique(examples.round(3), axis=0))
    count = min(round(1.5 * len(vectors) ** 0.5), _MOST_CLUSTERS, distinct)
    with threads.serial_blas():
        found = KMeans(count, max_iter=30, random_state=seed).fit(examples).predict(vectors)
    return np.unique(found, return_inverse=True)[1]


def _names(data: Dataset, corpus: Corpus | None, cluster: np.ndarray) -> list[str]:
    """Each cluster's two most telling words, or else its best-known place.

    Clusters that come by the same name are one kind.
    """
    telling = _telling_words(data, corpus, cluster) if corpus else {}
    names: list[str] = []
    for number in range(cluster.max() + 1):
        best_known = int(np.where(cluster == number, data.item_counts, -1).argmax())
        names.append(telling.get(number) or f"Places like {data.catalog.name(best_known)}")
    return names


def _telling_words(data: Dataset, corpus: Corpus, cluster: np.ndarray) -> dict[int, str]:
    """Only words that several people used of one place count, as for a place's own words."""
    found = words.standing_out(data, corpus)
    found = found.with_columns(cluster=cluster[found["place"].to_numpy()])
    totals = found.group_by("cluster", "stem").agg(
        pl.col("word").min(), score=pl.len() * pl.col("surprise").max().sqrt()
    )
    best = totals.sort("score", "word", descending=[True, False]).group_by("cluster").agg("word")
    return {number: " / ".join(sorted(said[:2])).capitalize() for number, said in best.rows()}
