"""The text of a made-up town's reviews, written afresh and alike each time it is streamed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from afield.demo import town_lore as lore
from afield.demo.town_places import Places
from afield.demo.town_visits import Visits
from afield.runtime import threads

REVIEWS_AT_ONCE = 50_000
_MOST_SENTENCES = 24
_MOST_SMALL_TALK = 1_000_000
# How often a sentence is about the wares, the trait, the stars, the house speciality, a fixture,
# and nothing at all.
_TOPICS = (0.22, 0.13, 0.17, 0.06, 0.04, 0.38)


@dataclass(frozen=True, eq=False)
class TownText:
    """A `TextSource`. A review is a few sentences, each drawn from a shelf on one topic."""

    places: Places
    visits: Visits
    seed: int

    def batches(self) -> Iterator[pl.Series]:
        rng = np.random.default_rng([self.seed, 1])
        shelves = _shelves(min(len(self.visits), _MOST_SMALL_TALK), rng)
        sentences = pl.concat([shelf for shelf, _ in shelves], rechunk=True)
        firsts = np.cumsum([0] + [len(shelf) for shelf, _ in shelves[:-1]])
        choices = np.array([len(shelf) // subjects for shelf, subjects in shelves])
        places = self.places
        flavour = rng.integers(len(lore.FLAVOURS), size=len(places))[places.brand]
        fixture = rng.integers(len(lore.FIXTURES), size=len(places))
        none = np.zeros(len(places), int)
        subjects = np.column_stack([places.kind, places.trait, none, flavour, fixture, none])
        topics = np.repeat(np.arange(len(_TOPICS)), np.round(100 * np.array(_TOPICS)).astype(int))

        def write(span: tuple[int, int]) -> pl.Series:
            rng = np.random.default_rng([self.seed, 2, span[0]])
            about = subjects[self.visits.place[slice(*span)]]
            about[:, 2] = self.visits.stars[slice(*span)] - 1
            lengths = np.minimum(2 + rng.gamma(2, 4.2, len(about)).astype(int), _MOST_SENTENCES)
            review = np.repeat(np.arange(len(about)), lengths)
            topic = rng.choice(topics, len(review))
            pick = (about[review, topic] + rng.random(len(review))) * choices[topic]
            said = {"review": review, "text": sentences.gather(firsts[topic] + pick.astype(int))}
            grouped = (
                pl.DataFrame(said).set_sorted("review").group_by("review", maintain_order=True)
            )
            return grouped.agg("text")["text"].list.join(" ")

        return threads.stream(write, threads.spans(len(self.visits), REVIEWS_AT_ONCE))


def _shelves(small_talk: int, rng: np.random.Generator) -> list[tuple[pl.Series, int]]:
    """For each topic, equally many sentences on each of its subjects, and how many subjects."""
    return [
        _shelf(lore.ABOUT_WARES, [kind.wares for kind in lore.KINDS]),
        _shelf(lore.ABOUT_TRAITS, list(lore.TRAITS.values())),
        _shelf(lore.ABOUT_VERDICTS, lore.VERDICTS),
        _shelf(["They do something with {} here."], [[word] for word in lore.FLAVOURS]),
        _shelf(["Have a look at the {} while you are there."], [[word] for word in lore.FIXTURES]),
        (_small_talk(small_talk, rng), 1),
    ]


def _shelf(frames: Sequence[str], subjects: Sequence[Sequence[str]]) -> tuple[pl.Series, int]:
    said = [frame.format(word) for words in subjects for word in words for frame in frames]
    return pl.Series(said), len(subjects)


def _small_talk(count: int, rng: np.random.Generator) -> pl.Series:
    """Sentences with invented names, which follow Zipf's law as a real vocabulary does."""
    syllables = pl.Series(lore.SYLLABLES)
    size = len(syllables)

    def names(count: int) -> pl.Series:
        rank = np.exp(rng.uniform(np.log(size), 4 * np.log(size), count)).astype(int)
        name = syllables.gather(rank % size).str.to_titlecase()
        for power in (size, size**2, size**3):
            name += syllables.gather(rank // power % size).set(pl.Series(rank < power), "")
        return name

    each = count // len(lore.ABOUT_NOTHING) + 1
    said = [pl.format(frame, names(each), names(each)) for frame in lore.ABOUT_NOTHING]
    return pl.concat([pl.select(sentences).to_series().rename("") for sentences in said])
