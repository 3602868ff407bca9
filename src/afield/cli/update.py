"""`afield update`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afield.cli import options
from afield.cli.output import Destination, check_output
from afield.cli.summary import report_saved


def update(
    model: options.ModelFile,
    data: Annotated[Path | None, Argument(metavar="[DATA]", help="New reviews.")] = None,
    items: Annotated[
        Path | None, Option(metavar="FILE", help="New businesses, and changes such as closures.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="MODEL", help="Write here, and leave MODEL as it is.")
    ] = None,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Take in new reviews, new businesses and closures without a full refit."""
    from afield.recommender import Recommender

    recommender, output = Recommender.load(model), output or model
    check_output(output, [data, items])
    recommender.update(data, items, columns=options.assignments("--column", columns), dates=dates)
    recommender.save(output)
    report_saved(recommender, output, Destination(shown))
