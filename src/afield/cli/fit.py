"""`afield fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from afield.cli import options
from afield.cli.output import Destination, check_output
from afield.cli.summary import report_saved
from afield.errors import AfieldError
from afield.ratings.registry import DEFAULT, MODELS


def fit(
    data: options.Data,
    output: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    items: options.Items = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME", help=f"The star model: {', '.join(MODELS)}. [default: {DEFAULT}]"),
    ] = None,
    settings: options.Settings = None,
    tuned: Annotated[
        Path | None, Option("--settings", metavar="FILE", help="A result of `afield tune`.")
    ] = None,
    familiarity: Annotated[
        str, Option(metavar="FORM", help="How likeness to a history is measured.")
    ] = "category",
    umbrellas: Annotated[
        list[str] | None,
        Option("--umbrella", metavar="LABEL", help="A label too broad to be a kind."),
    ] = None,
    by_region: Annotated[
        bool, Option("--by-region", help="Fit each region by itself, to need less memory.")
    ] = False,
    scheduler: options.Scheduler = None,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Learn from reviews and save the model."""
    from afield.recommender import Recommender

    check_output(output, [data, items, tuned])
    chosen: dict = {"seed": seed, "familiarity": familiarity}
    if tuned:
        from afield.evaluation.tuned import read_tuned

        name, best = read_tuned(tuned)
        if model not in (None, name):
            raise AfieldError(f"{tuned} holds settings for {name}, not {model}. Leave out --model.")
        model, chosen = name, best | chosen
    chosen |= options.assignments("--set", settings)
    recommender = Recommender(chosen.pop("model", model or DEFAULT), **chosen)
    read = options.read_data(data, items, columns, dates, umbrellas)
    check_output(output, map(Path, read.reading.files.values()))
    recommender.fit(read, by_region=by_region, scheduler=scheduler).save(output)
    report_saved(recommender, output, Destination(shown))
