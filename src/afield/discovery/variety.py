"""Step 7 of a list: the best-scoring one that meets the dial and the caps on kinds and chains.

When all cannot hold, a default cap gives way first, and then the dial. A cap that the user set
never does: it makes the list shorter.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from afield.discovery.candidates import Candidates
from afield.discovery.dial import quota
from afield.discovery.novelty import Facts
from afield.discovery.packing import GAVE_UP, Caps, Problem, by_highs, pack, scratch_for, search
from afield.discovery.request import USUAL_PER_CHAIN, USUAL_PER_KIND, Request
from afield.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class Compromise:
    """A list for which something had to give."""

    chosen: np.ndarray  # positions among the person's candidates, best first
    fill_in: np.ndarray  # marks those of them that stand in for new kinds
    loosened: dict[str, int]  # "kind" or "chain" to the cap that replaced the default
    wants_places: bool  # whether it is short of places or of chains, which more might mend


class Variety:
    def __init__(self, request: Request, facts: Facts, asked_for: np.ndarray) -> None:
        """`asked_for` are kinds named in the request, to which the default cap does not apply."""
        self._n, self._facts = request.n, facts
        per_kind, per_chain = request.max_per_category, request.max_per_chain
        self._exempt = asked_for if per_kind is None else asked_for[:0]
        self._tightest = per_kind or USUAL_PER_KIND, per_chain or USUAL_PER_CHAIN
        self._loosest = per_kind or self._n, per_chain or self._n

    def choose(self, among: Candidates, adventure: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each person's n rows of the candidates, and whether such a list exists."""
        caps, n, familiar = self._caps(*self._tightest), self._n, ~among.new
        columns = among.places, among.scores, familiar
        chosen, lengths = _choose(among.starts, *columns, adventure, n, caps)
        for person in np.flatnonzero(lengths == GAVE_UP):
            rows = slice(among.starts[person], among.starts[person + 1])
            room = n - quota(familiar[rows], n, adventure[person])
            theirs = among.places[rows], among.scores[rows], familiar[rows]
            best = by_highs(Problem(*theirs, n, n, room), caps)
            chosen[person, : len(best)], lengths[person] = best + rows.start, len(best)
        return chosen, lengths == n

    def compromise(self, one: Candidates, adventure: float, familiarity: np.ndarray) -> Compromise:
        """The list for one person, where `choose` finds none."""
        familiar, n = ~one.new, self._n
        # What can be had at all: the longest list, and in it the most new kinds.
        search_for = _Search(one.places, 1 + one.new / (n + 1), familiar)
        longest = search_for.best(0, n, n, self._caps(*self._loosest))
        length = len(longest)
        wanted = min(quota(familiar, n, adventure), length)
        lacking = max(wanted - int(one.new[longest].sum()), 0)
        room = length - wanted + lacking

        by_score = 1e-6 * one.scores / one.scores.max(initial=1e-30)
        search_for = _Search(one.places, by_score - familiarity if lacking else by_score, familiar)
        for per_kind, per_chain in self._ladder():
            caps = self._caps(per_kind, per_chain)
            if len(chosen := search_for.best(length, length, room, caps)) == length:
                break
        daring = one.new.copy()
        if lacking:
            daring[chosen[familiar[chosen]][:lacking]] = True
            chosen = _Search(one.places, by_score, ~daring).best(
                length, length, room - lacking, caps
            )
        steps = zip(("kind", "chain"), (per_kind, per_chain), self._tightest, strict=True)
        loosened = {name: cap for name, cap, first in steps if cap > first}
        fill_in = (daring & familiar)[chosen]
        return Compromise(chosen, fill_in, loosened, length < n or "chain" in loosened)

    def _ladder(self) -> Iterator[tuple[int, int]]:
        """The caps in the order in which they give way: more of a kind before more of a chain."""
        for per_chain in _steps(self._tightest[1], self._loosest[1]):
            for per_kind in _steps(self._tightest[0], self._loosest[0]):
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


class _Search:
    """Candidates in any order, sorted once for several searches."""

    def __init__(self, places: np.ndarray, values: np.ndarray, familiar: np.ndarray) -> None:
        self._order = order = np.argsort(-values, kind="stable")
        self._columns = places[order], values[order], familiar[order]

    def best(self, least: int, most: int, room: int, caps: Caps) -> np.ndarray:
        return self._order[pack(Problem(*self._columns, least, most, room), caps)]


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
