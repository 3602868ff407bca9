"""The settings that a search tries: every cell of a grid, or Optuna's choices within ranges."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from afield.errors import AfieldError
from afield.ratings.star_model import StarModel

MOST_CELLS = 100_000
USUAL_TRIALS = 32
# Fixed, so that the search takes the same path on any number of threads.
_TRIALS_AT_ONCE = 4

Cell = dict[str, Any]
# The error of each cell, or None where its training failed.
Scorer = Callable[[list[Cell]], list[float | None]]


@dataclass(frozen=True)
class Space:
    choices: dict[str, list[Any]]
    ranges: dict[str, tuple[Any, Any]]
    trials: int | None  # None for the whole grid

    @classmethod
    def of(
        cls,
        model: StarModel,
        grid: Mapping[str, Iterable[Any]],
        ranges: Mapping[str, Sequence[Any]],
        trials: int | None,
    ) -> "Space":
        """Check every value against the model's settings, and give it the setting's type."""
        given = model.settings.model_dump(mode="json", exclude_unset=True)
        names = [*grid, *ranges, *given]
        if twice := [name for name in names if names.count(name) > 1]:
            raise AfieldError(f"{twice[0]} is given twice. Fix it, list it or give it a range.")
        if trials is not None and not 1 <= trials <= MOST_CELLS:
            raise AfieldError(f"Use from 1 to {MOST_CELLS:,} trials, not {trials}.")

        def typed(name: str, values: Iterable[Any]) -> list[Any]:
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise AfieldError(f"Give the values of {name} as a list, not {values!r}.")
            tried = (StarModel(model.name, **given, **{name: value}) for value in values)
            return [one.settings.model_dump(mode="json")[name] for one in tried]

        choices = {name: _distinct(name, typed(name, values)) for name, values in grid.items()}
        ends = {name: _ends(name, typed(name, values)) for name, values in ranges.items()}
        if not (choices or ends):
            ends = _usual_ranges(model)
        space = cls(choices, ends, trials or (USUAL_TRIALS if ends else None))
        if len(space) > MOST_CELLS:
            raise AfieldError(f"This grid has {len(space):,} cells. Give a number of trials.")
        return space

    def __len__(self) -> int:
        return self.trials or min(prod(map(len, self.choices.values())), 2**62)

    @property
    def names(self) -> list[str]:
        return [*self.choices, *self.ranges]

    def explore(self, score: Scorer, seed: int) -> None:
        """Hand cells to `score`, as many at a time as do not depend on each other's results."""
        if self.trials is None:
            cells = product(*self.choices.values())
            score([dict(zip(self.choices, cell, strict=True)) for cell in cells])
        else:
            self._search(score, seed)

    def _search(self, score: Scorer, seed: int) -> None:
        """The same seed and errors give the same path, so resuming is replaying the journal."""
        import optuna

        loudness = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
            for done in range(0, len(self), _TRIALS_AT_ONCE):
                asked = [study.ask() for _ in range(min(_TRIALS_AT_ONCE, len(self) - done))]
                for trial, error in zip(asked, score(list(map(self._cell, asked))), strict=True):
                    # Optuna learns nothing from a failed trial, and would go there again.
                    study.tell(trial, float("inf") if error is None else round(error, 9))
        finally:
            optuna.logging.set_verbosity(loudness)

    def _cell(self, trial: Any) -> Cell:
        cell = {
            name: values[trial.suggest_categorical(name, range(len(values)))]
            for name, values in self.choices.items()
        }
        for name, (low, high) in self.ranges.items():
            log = is_wide(low, high)
            if isinstance(low, int):
                cell[name] = trial.suggest_int(name, low, high, log=log)
            else:
                value = float(f"{trial.suggest_float(name, low, high, log=log):.3g}")
                cell[name] = min(max(value, low), high)
        return cell


def is_wide(low: float, high: float) -> bool:
    """Whether a range is best seen on a logarithmic scale."""
    return low > 0 and high >= 10 * low


def _distinct(name: str, values: list[Any]) -> list[Any]:
    if not values:
        raise AfieldError(f"Give at least one value of {name} to try.")
    return list({repr(value): value for value in values}.values())


def _ends(name: str, values: list[Any]) -> tuple[Any, Any]:
    if len(values) != 2 or any(type(x) not in (int, float) for x in values):
        raise AfieldError(f"A range of {name} is two numbers. For other values, use a grid.")
    return min(values), max(values)


def _usual_ranges(model: StarModel) -> dict[str, tuple[float, float]]:
    """From a tenth to ten times each real-valued default. Whole numbers mostly set the cost."""
    ranges = {}
    for name, field in type(model.settings).model_json_schema()["properties"].items():
        usual = field.get("default")
        if field.get("type") == "number" and usual and name not in model.settings.model_fields_set:
            low = max(usual / 10, field.get("minimum", 0))
            top = min(field.get("maximum", 10 * usual), field.get("exclusiveMaximum", 1e30) * 0.99)
            ranges[name] = float(low), float(min(10 * usual, top))
    if not ranges:
        known = ", ".join(type(model.settings).model_fields)
        raise AfieldError(f"Say what to try for {model.name}, in a grid or a range of: {known}.")
    return ranges
