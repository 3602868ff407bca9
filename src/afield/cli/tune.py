"""`afield tune`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from afield.cli import measuring, options
from afield.cli.output import Destination
from afield.cli.terminal import say
from afield.errors import AfieldError
from afield.runtime.files import make_folder

_BEST_SHOWN = 10


def tune(
    data: options.Data,
    model: Annotated[str, Option("--model", metavar="NAME", help="The star model to tune.")],
    items: options.Items = None,
    grid: Annotated[
        list[str] | None, Option(metavar="KEY=A,B,C", help="Values to try. May be repeated.")
    ] = None,
    ranges: Annotated[
        list[str] | None,
        Option("--range", metavar="KEY=LOW:HIGH", help="Let Optuna choose within a range."),
    ] = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="How many Optuna tries. [default: 32, or every cell]")
    ] = None,
    settings: options.Settings = None,
    folds: Annotated[int | None, Option(metavar="K", help="Random folds. [default: 3]")] = None,
    cut: measuring.Cut = None,
    min_reviews: measuring.MinReviews = 1,
    journal: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep finished fits here. [default: in the cache, until done]"),
    ] = None,
    report: measuring.Report = None,
    scheduler: options.Scheduler = None,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .json for `fit --settings`, or the cells as .csv."),
    ] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Find a star model's best settings. Run it again to resume after an interruption."""
    from afield.evaluation import tuning
    from afield.ratings.star_model import StarModel

    fixed = StarModel(model, **options.assignments("--set", settings))
    choices, ends = _lists("--grid", grid, ","), _lists("--range", ranges, ":")
    if report:
        make_folder(report)
    destination = Destination(shown, output, [data, items, journal])
    found = tuning.tune(
        options.read_data(data, items, columns, dates),
        fixed,
        choices,
        ranges=ends,
        trials=trials,
        folds=folds,
        cut=cut,
        min_reviews=min_reviews,
        seed=seed,
        scheduler=scheduler,
        journal=journal or _cache(),
    )
    if destination.format == options.Format.json:
        best = {"model": found.model, "settings": found.settings, "rmse": found.rmse}
        destination.write_record(best | {"cells": found.cells.to_dicts()})
    elif destination.for_people:
        tables, matrix = {"best": found.ranked.head(_BEST_SHOWN)}, found.matrix()
        destination.write_tables(tables if matrix is None else {"median_RMSE": matrix} | tables)
    else:
        destination.write(found.cells)
    typed = "".join(f" --set {key}={value}" for key, value in found.settings.items())
    say(f"Best, with RMSE {found.rmse:.4f}: --model {found.model}{typed}")
    if report:
        say(f"Wrote {found.report(report)}")


def _lists(option: str, typed: list[str] | None, separator: str) -> dict[str, list[str]]:
    pairs = options.assignments(option, typed)
    if len(pairs) < len(typed or ()):
        raise AfieldError(f"{option} names a setting twice. Give all its values at once.")
    return {
        key: [part.strip() for part in text.split(separator) if part.strip()]
        for key, text in pairs.items()
    }


def _cache() -> Path | None:
    try:
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        return make_folder(Path(home) / "afield")
    except (AfieldError, RuntimeError):
        say("The cache cannot be written, so this search cannot resume. Give --journal FILE.")
        return None
