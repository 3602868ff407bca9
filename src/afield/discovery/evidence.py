"""Which of a person's own reviews counts most for each place on their list."""

from typing import NamedTuple

import numpy as np

from afield.discovery.novelty import Facts
from afield.discovery.visits.outlook import Outlook
from afield.runtime.kernels import kernel

NONE, CROWD, KIND, FANS = range(4)  # from the weakest link to the strongest
# Fewer would be no evidence, and could show what one stored user thinks.
LEAST_FANS = 3
_FANS_PLEASED = 0.4  # their mean warmth: 3.8 of 5 stars
_SAME_CROWD = 0.2


class Evidence(NamedTuple):
    """For each entry."""

    link: np.ndarray
    review: np.ndarray  # its position among the histories' reviews
    fans: np.ndarray
    fan_warmth: np.ndarray
    tried: np.ndarray  # a trait that the place shares with the history, or -1


@kernel
def weigh(
    past_starts: np.ndarray,
    past: np.ndarray,
    liking: np.ndarray,
    chainwide: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
    outlook: Outlook,
    facts: Facts,
) -> Evidence:
    """`liking` is each review's warmth if it was liked, and otherwise zero."""
    count, table, directions = len(places), outlook.covisits, outlook.directions
    link, review = np.zeros(count, np.int8), np.zeros(count, np.int64)
    fans, tried = np.zeros(count, np.int32), np.full(count, -1, np.int32)
    fan_warmth, strength = np.zeros(count, np.float32), np.zeros(count, np.float32)
    for person in range(len(starts) - 1):
        for at in range(past_starts[person], past_starts[person + 1]):
            source = past[at]
            for row in range(starts[person], starts[person + 1]):
                place, found, about, warmth, force = places[row], NONE, 0, 0.0, 0.0
                for k in range(facts.starts[place], facts.starts[place + 1]):
                    for j in range(facts.starts[source], facts.starts[source + 1]):
                        if facts.traits[k] == facts.traits[j]:
                            tried[row] = max(tried[row], facts.traits[k])
                            if facts.traits[k] < facts.kind_count:
                                found, force = KIND, liking[at]
                if liking[at] == 0:
                    continue
                for slot in range(0 if chainwide[at] else table.places.shape[1]):
                    if table.places[source, slot] == place:
                        many, mean = table.fans[source, slot], table.fan_warmth[source, slot] / 127
                        if many >= LEAST_FANS and mean >= _FANS_PLEASED:
                            found, about, warmth = FANS, many, mean
                            force = liking[at] * table.weights[source, slot] * np.sqrt(many)
                if found == NONE and link[row] <= CROWD and not chainwide[at]:
                    alike = np.float32(0)
                    for d in range(directions.shape[1]):
                        alike += directions[source, d] * directions[place, d]
                    found, force = CROWD if alike > _SAME_CROWD else NONE, liking[at] * alike
                if found > link[row] or (found == link[row] and force > strength[row]):
                    link[row], review[row], fans[row] = found, at, about
                    fan_warmth[row], strength[row] = warmth, force
    return Evidence(link, review, fans, fan_warmth, tried)
