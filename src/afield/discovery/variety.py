"""Step 7 of a list: the best-scoring one that meets the dial and the caps on kinds and chains.

When all cannot hold, a default cap gives way first, and then the dial. A cap that the user set
never does: it makes the list shorter.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from afield.discovery.dial import quota
from afield.discovery.novelty import Facts
from afield.discovery.packing import GAVE_UP, Caps, Problem, pack, scratch_for, search
from afield.discovery.request import USUAL_PER_CHAIN, USUAL_PER_KIND, Request
from afield.discovery.shortlist import Candidates
from afield.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class Compromise:
    """A list for which something had to give."""

    chosen: np.ndarray  # positions among the person's candidates, best first
    fill_ins: np.ndarray  # those of them that stand in for new kinds
    per_kind: int
    per_chain: int


class Variety:
    def __init__(self, request: Request, facts: Facts, asked_for: np.ndarray) -> None:
        """`asked_for` are kinds named in the request, to which the default cap does not apply."""
        self._n, self._facts = request.n, facts
        self._per_kind, self._per_chain = request.max_per_category, request.max_per_chain
        self._exempt = asked_for if self._per_kind is None else asked_for[:0]
        self.first = self._per_kind or USUAL_PER_KIND, self._per_chain or USUAL_PER_CHAIN
        self._first_caps = self._caps(*self.first)

    def choose(
        self, candidates: Candidates, adventure: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each person's n rows of `candidates`, and whether such a list exists."""
        starts, places, scores = candidates.starts, candidates.places, candidates.scores
        caps, familiar = self._first_caps, ~candidates.new
        chosen, lengths = _choose(starts, places, scores, familiar, adventure, self._n, caps)
        for person in np.flatnonzero(lengths == GAVE_UP):
            rows = slice(starts[person], starts[person + 1])
            room = self._n - quota(familiar[rows], self._n, adventure[person])
            best = _best(places[rows], scores[rows], familiar[rows], self._n, room, caps)
            chosen[person, : len(best)], lengths[person] = best + starts[person], len(best)
        return chosen, lengths == self._n

    def compromise(self, one: Candidates, adventure: float, familiarity: np.ndarray) -> Compromise:
        """The list for one person, all of whose eligible places are candidates."""
        places, scores, new = one.places, one.scores, one.new
        ladder = list(self._ladder())
        # What can be had at all: the longest list, and in it the most new kinds.
        order = np.argsort(~new, kind="stable")
        worth = 1 + new[order] / (self._n + 1)
        loosest = Problem(places[order], worth, ~new[order], 0, self._n, self._n)
        longest = order[pack(loosest, self._caps(*ladder[-1]))]
        length = len(longest)
        wanted = min(quota(~new, self._n, adventure), length)
        room = length - min(wanted, int(new[longest].sum()))
        lacking = wanted - (length - room)
        strangeness = 1e-6 * scores / scores.max(initial=1e-30) - familiarity
        for limits in ladder:
            caps = self._caps(*limits)
            chosen = _best(places, strangeness if lacking else scores, ~new, length, room, caps)
            if len(chosen) == length:
                break
        known = chosen[~new[chosen]]
        fill_ins = known[:lacking]
        if lacking:
            familiar = ~new
            familiar[fill_ins] = False
            chosen = _best(places, scores, familiar, length, room - lacking, caps)
        return Compromise(chosen, fill_ins, *limits)

    def _ladder(self) -> Iterator[tuple[int, int]]:
        """The caps in the order in which they give way: more of a kind before more of a chain."""
        for per_chain in _steps(self.first[1], self._per_chain or self._n):
            for per_kind in _steps(self.first[0], self._per_kind or self._n):
                yield per_kind, per_chain

    def _caps(self, per_kind: int, per_chain: int) -> Caps:
        facts = self._facts
        limits = np.full(facts.trait_count, min(per_chain, self._n), np.int32)
        limits[: facts.kind_count] = min(per_kind, self._n)
        limits[self._exempt] = self._n
        return Caps(facts.starts, facts.traits, limits)


def _steps(first: int, last: int) -> Iterator[int]:
    """One at a time while that is a large share, and then by a quarter."""
    while first < last:
        yield first
        first += max(1, first // 4)
    yield last


def _best(
    places: np.ndarray, values: np.ndarray, familiar: np.ndarray, n: int, room: int, caps: Caps
) -> np.ndarray:
    """The positions of exactly n candidates, most valuable first, or of none."""
    order = np.argsort(-values, kind="stable")
    return order[pack(Problem(places[order], values[order], familiar[order], n, n, room), caps)]


@kernel
def _choose(
    starts: np.ndarray,
    places: np.ndarray,
    scores: np.ndarray,
    familiar: np.ndarray,
    adventure: np.ndarray,
    n: int,
    caps: Caps,
) -> tuple[np.ndarray, np.ndarray]:
    chosen = np.zeros((len(adventure), n), np.int64)
    lengths = np.zeros(len(adventure), np.int64)
    scratch = scratch_for(caps)
    for person in range(len(adventure)):
        first, stop = starts[person], starts[person + 1]
        room = n - quota(familiar[first:stop], n, adventure[person])
        problem = Problem(places[first:stop], scores[first:stop], familiar[first:stop], n, n, room)
        lengths[person] = search(problem, caps, scratch, chosen[person])
        for at in range(n):
            chosen[person, at] += first
    return chosen, lengths
