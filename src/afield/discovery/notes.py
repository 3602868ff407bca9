"""Saying what gave way in a list, and which filter removed how many places."""

from collections import Counter

import numpy as np

from afield.discovery.eligible import Eligible
from afield.discovery.filters import UNKNOWN_HOURS, Filters
from afield.discovery.lists import Lists, Shortfall
from afield.discovery.request import Request
from afield.discovery.visits.nearness import NOWHERE
from afield.errors import AfieldError


def for_one(request: Request, lists: Lists, eligible: Eligible, points: np.ndarray) -> list[str]:
    """The notes on one list. Filters that leave nothing at all are the user's mistake."""
    shortfall, length = lists.shortfalls.get(0), len(lists.entries.places)
    if not (shortfall or request.open_at):
        return []
    removed = _removed(request, eligible, points, lists.origin[0], shortfall)
    notes = []
    if unknown := removed.get(UNKNOWN_HOURS):
        notes.append(f"Left out because their hours are unknown: {_places(unknown)}.")
    if shortfall is None:
        return notes
    if shortfall.likely < request.n:
        counts = "; ".join(f"{cause}: {count:,}" for cause, count in removed.items())
        tally = f"Of {_places(len(eligible.reached))} in reach, removed were {counts or 'none'}."
        if not length and is_filtered(request):
            raise AfieldError(f"No place passes the filters. {tally} Loosen one.")
        notes.append(f"Only {_places(shortfall.likely)} can be offered. {tally}")
    if length < min(shortfall.likely, request.n):
        notes.append(f"Your caps on a kind or a chain leave room for only {_places(length)}.")
    compromise = shortfall.compromise
    for what, cap in compromise.loosened.items():
        notes.append(f"To fill the list, up to {cap} of a {what} are allowed.")
    if filled := int(compromise.fill_in.sum()):
        notes.append(f"Too few new kinds are left, so the least familiar fill {_places(filled)}.")
    return notes


def for_many(request: Request, lists: Lists) -> Counter[str]:
    """How many lists each note applies to."""
    tally: Counter[str] = Counter()
    for compromise, _, likely in lists.shortfalls.values():
        length = len(compromise.chosen)
        tally["Lists that are short because too few places pass"] += likely < request.n
        tally["Lists that your caps make short"] += length < min(likely, request.n)
        tally["Lists in which a default cap gave way"] += bool(compromise.loosened)
        tally["Lists in which the least familiar fill in"] += bool(compromise.fill_in.any())
    return +tally


def is_filtered(request: Request) -> bool:
    return any((*Filters.of(request), request.exclude, request.within_km, request.min_chance))


def _removed(
    request: Request,
    eligible: Eligible,
    points: np.ndarray,
    origin: np.ndarray,
    shortfall: Shortfall | None,
) -> dict[str, int]:
    near = np.ones(len(eligible.reached), bool)
    if request.within_km:
        near = np.square(points[eligible.reached] - origin).sum(axis=1) <= request.within_km**2
    unlocated = int((~near & (points[eligible.reached, 0] == NOWHERE)).sum())
    removed = {
        f"over {request.within_km or 0:g} km away": int((~near).sum()) - unlocated,
        "unknown location": unlocated,
        **eligible.removed(near),
    }
    if shortfall:
        passing = len(near) - sum(removed.values())
        removed["visited or excluded"] = max(passing - shortfall.eligible, 0)
        removed["chance of liking too low"] = shortfall.eligible - shortfall.likely
    return {cause: count for cause, count in removed.items() if count}


def _places(count: int) -> str:
    return "1 place" if count == 1 else f"{count:,} places"
