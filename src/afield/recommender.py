"""The one object that users hold."""

from collections import Counter
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from afield.data import model_file
from afield.data.dataset import Dataset, check
from afield.data.lookup import Lookup
from afield.data.stored import from_tree, to_tree
from afield.discovery import notes
from afield.discovery.answer import COLUMNS, Answer
from afield.discovery.explanation import explain
from afield.discovery.guide import Guide, Knowledge
from afield.discovery.request import Question, Request
from afield.errors import AfieldError
from afield.features.familiarity import Familiarity, form_named
from afield.ratings.registry import DEFAULT
from afield.ratings.star_model import StarModel
from afield.runtime import progress, threads
from afield.runtime.workers import workers

_ENTRIES_PER_TASK = 40_000


class Recommender:
    """Finds places unlike a person's history that they will still love.

    `model` names the star model and `settings` are its own. `familiarity` names how likeness to a
    history is measured.
    """

    def __init__(
        self, model: str = DEFAULT, *, familiarity: str = "category", seed: int = 0, **settings: Any
    ) -> None:
        self.stars = StarModel(model, seed=seed, **settings)
        self.familiarity = familiarity
        self._form = form_named(familiarity)
        self._fitted: Guide | None = None

    def __repr__(self) -> str:
        return f"<Recommender {self.stars.name}: {self.data if self._fitted else 'not fitted'}>"

    @property
    def data(self) -> Dataset:
        return self.stars.data

    @property
    def guide(self) -> Guide:
        if self._fitted is None:
            raise AfieldError("This model has not been fitted. Call fit(data) first.")
        return self._fitted

    def fit(self, data: Dataset, *, by_region: bool = False, scheduler: str | None = None) -> Self:
        """Learn from `data`, forgetting any earlier fit.

        With `by_region` each region has a star model of its own, so that no process holds more than
        one region's fit. A Dask `scheduler` implies it, and gives each worker whole regions.
        """
        from afield.features.learned_kinds import with_kinds
        from afield.features.words import distinctive_words

        check(data)
        stars = StarModel(self.stars.name, **dict(self.stars.settings))
        seed = stars.settings.seed
        with workers(scheduler) as pool:
            data = with_kinds(data, seed)
            regions = pool if by_region or scheduler else None
            stars.fit(data, regions).calibrate(regions)
            knowledge = Knowledge.learn(data, distinctive_words(data), seed, pool)
            self._settle(stars, knowledge, self._form.learn(data, seed))
        return self

    def update(
        self,
        data: Any = None,
        items: Any = None,
        *,
        columns: Mapping[str, str] | None = None,
        dates: str | None = None,
    ) -> Self:
        """Take in new reviews, new places and closures, without learning everything anew.

        The arguments are as for `afield.read`.
        """
        from afield.data.growth import grown
        from afield.readers import read_tables

        earlier = self.guide.knowledge
        if data is None and items is None:
            raise AfieldError("Give new reviews, new listings (--items), or both.")
        reviews, places, *_ = read_tables(data, items, columns=columns, dates=dates)
        stars = StarModel.from_tree(self.stars.to_tree(), self.data)
        with progress.stage("Taking in the changes"), workers() as pool:
            stars.update(larger := grown(self.data, reviews, places))
            words, seed = earlier.records.words, stars.settings.seed
            knowledge = Knowledge.learn(larger, words, seed, pool, earlier.visits)
            self._settle(stars, knowledge, self.guide.scoring.familiarity.updated(larger, seed))
        return self

    def recommend(self, **fields: Any) -> pl.DataFrame:
        """One list, from the fields of `Request`. A history may also be a file or a frame.

        Whatever gave way is logged to the `afield` logger; `answer` returns it.
        """
        if isinstance(group := fields.get("group"), list | tuple):
            fields["group"] = [_with_history_read(member) for member in group]
        answer = self.answer(Request.of(**_with_history_read(fields)))
        for note in answer.notes:
            progress.note(note)
        return answer.recommendations

    def answer(self, request: Request) -> Answer:
        return self.guide.answer(request)

    def recommend_each(
        self, users: Any = None, *, scheduler: str | None = None, **fields: Any
    ) -> Iterator[pl.DataFrame]:
        """A list for each of `users`, or for every stored user, as a stream of frames in order.

        An unknown user gets the list for an empty history, with `user_known` false.
        """
        request = Request.of(**fields)
        if request.user or request.history or request.group:
            raise AfieldError("Lists for many users take no `user`, `history` or `group`.")
        if users is None:
            codes = self.data.users.order
            ids = None
        else:
            from afield.readers import read_users

            ids = read_users(users)
            codes = Lookup(self.data.users).codes(ids)
        return self._stream(request, ids, codes, scheduler)

    def predict(self, pairs: Any, *, chances: bool = False) -> pl.DataFrame:
        """Expected stars for each (user, item), in order. Unknown ids are flagged."""
        return self.stars.predict(pairs, chances=chances)

    def explain(self, **fields: Any) -> pl.DataFrame:
        """The parts of the prediction for `item`, and `user`, `history` or both."""
        return explain(Question.of(**_with_history_read(fields)), self.stars, self.guide.names)

    def search(self, text: str, n: int = 10) -> list[dict[str, Any]]:
        """The details of places whose names fit some half-typed text."""
        return [self.details(place) for place in self.guide.names.search(text, max(n, 0)).tolist()]

    def place(self, item: str) -> dict[str, Any]:
        """The details of one place, by its id or name."""
        return self.details(int(self.guide.names.find([item])[0][0]))

    def save(self, path: str | Path) -> None:
        """Write one file, which replaces any earlier one only once it is whole."""
        with progress.stage("Saving"):
            model_file.write(path, self._tree())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        tree = model_file.read(path)
        try:
            return cls._from_tree(tree)
        except (LookupError, TypeError, AttributeError) as error:
            raise model_file.damaged(path) from error

    def __reduce__(self) -> tuple[Any, ...]:
        """For a cluster's workers, which get what a model file holds."""
        return self._from_tree, (self._tree(),)

    def _tree(self) -> dict[str, Any]:
        guide = self.guide
        familiarity = {"form": self.familiarity, "learned": guide.scoring.familiarity}
        parts = {"data": self.data, "familiarity": familiarity, "lists": guide.knowledge}
        return {**to_tree(parts), "stars": self.stars.to_tree()}

    @classmethod
    def _from_tree(cls, tree: dict[str, Any]) -> Self:
        model = cls(tree["stars"]["name"], familiarity=tree["familiarity"]["form"])
        model.stars = StarModel.from_tree(tree["stars"], from_tree(Dataset, tree["data"]))
        familiarity = from_tree(model._form, tree["familiarity"]["learned"])
        model._fitted = Guide(model.stars, familiarity, from_tree(Knowledge, tree["lists"]))
        return model

    def _settle(self, stars: StarModel, knowledge: Knowledge, familiarity: Familiarity) -> None:
        """Nothing changes until everything is learned, so a failure leaves the model as it was."""
        self.stars, self._fitted = stars, Guide(stars, familiarity, knowledge)

    def details(self, place: int) -> dict[str, Any]:
        """One place, by its code in the catalogue."""
        catalog, guide = self.data.catalog, self.guide
        reviews = int(guide.knowledge.records.reviews[place])
        branches = int(guide.names.branches[catalog.chain[place]])
        return {**catalog.details(place), "reviews": reviews, "branches": branches}

    def _stream(
        self, request: Request, ids: pl.Series | None, codes: np.ndarray, scheduler: str | None
    ) -> Iterator[pl.DataFrame]:
        step = min(_ENTRIES_PER_TASK // request.n, max(256, len(codes) // 8))
        spans = threads.spans(len(codes), step)
        tasks = ((request, None if ids is None else ids[a:b], codes[a:b]) for a, b in spans)
        tally: Counter[str] = Counter()
        entries = 0
        with workers(scheduler) as pool, progress.stage("Making lists", len(spans)) as advance:
            for frame, counted in pool.stream(_lists_for, self, tasks):
                tally += counted
                entries += frame.height
                advance()
                if frame.height:
                    yield frame
        if not entries:
            if len(codes) and notes.is_filtered(request):
                raise AfieldError("No place passes the filters for any of these users. Loosen one.")
            yield COLUMNS.to_frame()
        for note, count in tally.items():
            progress.note(f"{note}: {count:,}.")


def _lists_for(
    model: Recommender, task: tuple[Request, pl.Series | None, np.ndarray]
) -> tuple[pl.DataFrame, Counter[str]]:
    request, ids, codes = task
    users = [model.data.users[code] for code in codes.tolist()] if ids is None else ids.to_list()
    answer, tally = model.guide.answer_each(request, users, codes)
    return answer.recommendations, tally


def _with_history_read(person: Any) -> Any:
    """A request itself never opens a file, since it may have come from anyone."""
    history = person.get("history") if isinstance(person, Mapping) else None
    if not (isinstance(history, str | PathLike) or hasattr(history, "columns")):
        return person
    from afield.readers import read_history

    return {**person, "history": read_history(history).select("item", "rating", "date").rows()}
