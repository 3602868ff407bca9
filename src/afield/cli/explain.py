"""`afield explain`."""

from typing import Annotated

from typer import Option

from afield.cli import options, who
from afield.cli.output import Destination
from afield.cli.terminal import say
from afield.errors import AfieldError


def explain(
    model: options.ModelFile,
    item: Annotated[str, Option("--item", metavar="ITEM", help="A place, by id or name.")],
    user: who.Users = None,
    history: who.Histories = None,
    rate: who.Rates = None,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    output: options.Output = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Split one prediction into parts that sum to it."""
    from afield.discovery.explanation import OWN_REVIEW
    from afield.recommender import Recommender

    destination = Destination(shown, output, [model, *(history or ())])
    person = who.fields(user, history, rate, columns, dates)
    if "group" in person:
        raise AfieldError("A prediction is for one person. Give one --user or --history.")
    parts = Recommender.load(model).explain(item=item, **person)
    if destination.for_people:
        import polars as pl

        name, stars, chance = parts.select("name", "prediction", "chance_liked").row(0)
        say(f"{name}: {stars:.2f} stars expected, and a {chance:.0%} chance of liking.")
        own = pl.format("{} of {}", "part", "name")
        named = pl.when(pl.col("part") == OWN_REVIEW).then(own).otherwise("part")
        parts = parts.select(named.alias("part"), pl.col("rating").cast(pl.String), "contribution")
    destination.write(parts)
