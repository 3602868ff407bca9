"""Step 5 of a list: is a place new to a person?

It is if it has a kind, shares none with their history, and is not a branch of a chain that they
have visited. `features.familiarity` gives the matter of degree.
"""

from typing import NamedTuple

import numpy as np

from afield.data import runs
from afield.data.catalog import Catalog
from afield.runtime.kernels import inlined, kernel

TRIED = 1
WHOLE_CHAIN = 2  # the person rated the chain by name, so every branch counts as visited


class Facts(NamedTuple):
    """What makes places alike, as kernels take it.

    Place i has the traits `traits[starts[i]:starts[i + 1]]`: its kinds, which have the codes below
    `kind_count`, and then its chain if that has other branches.
    """

    starts: np.ndarray
    traits: np.ndarray
    kind_count: int
    trait_count: int

    @classmethod
    def of(cls, catalog: Catalog) -> "Facts":
        kinds, kind_count = catalog.kinds, len(catalog.kinds.names)
        several = np.bincount(catalog.chain) > 1
        branch = several[catalog.chain]
        chains = (kind_count + np.cumsum(several) - 1)[catalog.chain[branch]]
        traits = np.insert(kinds.codes, kinds.starts[1:][branch], chains)
        starts = kinds.starts + runs.starts_of(branch)
        return cls(starts, traits, kind_count, kind_count + int(several.sum()))

    def sorts(self) -> np.ndarray:
        """A code for each place's combination of kinds, and for whether it is a chain's branch."""
        keys = np.random.default_rng(0).integers(2**62, size=self.kind_count + 1)
        sums = runs.starts_of(keys[np.minimum(self.traits, self.kind_count)])[self.starts]
        return np.unique(np.diff(sums), return_inverse=True)[1].astype(np.int32)

    def take(self, places: np.ndarray) -> "Facts":
        starts, rows = runs.gather(self.starts, places)
        return self._replace(starts=starts, traits=self.traits[rows])


@inlined
def traits_of(place: int, facts: Facts) -> np.ndarray:
    return facts.traits[facts.starts[place] : facts.starts[place + 1]]


@kernel
def marks_for(facts: Facts) -> np.ndarray:
    return np.zeros(facts.trait_count, np.uint8)


@inlined
def mark(place: int, chainwide: bool, marks: np.ndarray, facts: Facts) -> None:
    for trait in traits_of(place, facts):
        marks[trait] |= WHOLE_CHAIN if chainwide and trait >= facts.kind_count else TRIED


@kernel
def unmark(places: np.ndarray, marks: np.ndarray, facts: Facts) -> None:
    for place in places:
        for trait in traits_of(place, facts):
            marks[trait] = 0


@inlined
def marks_on(place: int, marks: np.ndarray, facts: Facts) -> int:
    """TRIED and WHOLE_CHAIN as bits. A place with no kind counts as TRIED: it cannot be new."""
    first, stop = facts.starts[place], facts.starts[place + 1]
    found = 0 if first < stop and facts.traits[first] < facts.kind_count else TRIED
    for at in range(first, stop):
        found |= marks[facts.traits[at]]
    return found


@inlined
def sketch(place: int, facts: Facts) -> int:
    """A place's traits hashed to 32 bits. If it shares no bit with a history's, it is new.

    The lowest bit, which every history is taken to have, marks a place with no kind.
    """
    first, stop = facts.starts[place], facts.starts[place + 1]
    bits = 0 if first < stop and facts.traits[first] < facts.kind_count else 1
    for at in range(first, stop):
        bits |= 2 << facts.traits[at] % 31
    return bits


@kernel
def sketches(places: np.ndarray, facts: Facts) -> np.ndarray:
    found = np.empty(len(places), np.uint32)
    for at, place in enumerate(places):
        found[at] = sketch(place, facts)
    return found


@inlined
def is_new(place: int, marks: np.ndarray, facts: Facts) -> bool:
    return marks_on(place, marks, facts) == 0
