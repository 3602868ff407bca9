"""Step 8 of a list: why is each place on it?"""

from itertools import repeat

import numpy as np

from afield.data.scale import Scale
from afield.discovery import phrases
from afield.discovery.evidence import FANS, weigh
from afield.discovery.lists import Lists
from afield.discovery.novelty import Facts
from afield.discovery.people import People
from afield.discovery.phrases import Label, Labels
from afield.discovery.visits.model import VisitModel


class Reasons:
    def __init__(self, labels: Labels, scale: Scale, visits: VisitModel, facts: Facts) -> None:
        self._labels, self._scale, self._visits, self._facts = labels, scale, visits, facts

    def of(self, people: People, lists: Lists, labels: list[Label], pinned: bool) -> list[str]:
        """Each entry's reasons, joined by `SEPARATOR`. Only a liked review is ever cited."""
        past, entries, scale, visits = people.histories, lists.entries, self._scale, self._visits
        liking = visits.gauge.warmth(past.ratings) * (past.ratings >= scale.liked)
        history = past.starts, past.items, liking, people.chainwide
        evidence = weigh(*history, entries.starts, entries.places, visits.outlook, self._facts)
        you = "you" if people.members is None else "one of you"

        openings = [label.why_new for label in labels]
        for at in np.flatnonzero(~entries.new).tolist():
            openings[at] = self._labels.why_not_new(evidence.tried[at], lists.fill_in[at], you)

        citations = [""] * len(labels)
        rows = np.flatnonzero(evidence.link)
        link, review = evidence.link[rows], evidence.review[rows]
        theirs = (scale.middle + evidence.fan_warmth[rows] * (scale.width / 2)).round(1)
        figures = link, evidence.fans[rows], np.where(link == FANS, theirs, past.ratings[review])
        frames = map(phrases.around_a_name, *(x.tolist() for x in figures), repeat(you))
        sources = map(self._labels.of, past.items[review].tolist())
        for at, frame, source in zip(rows.tolist(), frames, sources, strict=True):
            citations[at] = source.name.join(frame)

        tenths = np.where(np.isnan(lists.km), -1, np.rint(10 * lists.km)).astype(int).tolist()
        whence = "the point you chose" if pinned else "your usual area"
        distances = map(phrases.distance, tenths, repeat(whence))
        records = [label.record for label in labels]
        return list(map("".join, zip(openings, citations, distances, records, strict=True)))
