"""`afield predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afield.cli import options
from afield.cli.output import Destination
from afield.cli.terminal import say


def predict(
    model: options.ModelFile,
    pairs: Annotated[
        Path, Argument(metavar="PAIRS", help="A table of users and items, and perhaps dates.")
    ],
    chances: Annotated[
        bool, Option("--chances", help="Add the chance of liking, and of each star value.")
    ] = False,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    output: options.Output = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Predict the stars for each pair, in the order given."""
    from afield.readers import read_pairs
    from afield.recommender import Recommender

    destination = Destination(shown, output, [model, pairs])
    recommender = Recommender.load(model)
    table = read_pairs(pairs, columns=options.assignments("--column", columns), dates=dates)
    predicted = recommender.predict(table, chances=chances)
    for side in "user", "item":
        if unknown := (~predicted[f"{side}_known"]).sum():
            say(f"Pairs with an unknown {side}, which get the cold-start answer: {unknown:,}.")
    destination.write(predicted)
