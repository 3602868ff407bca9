"""`afield demo`."""

import shlex
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from afield.cli import options
from afield.cli.cards import cards
from afield.cli.output import Destination

if TYPE_CHECKING:
    from afield.recommender import Recommender

_DIAL = {0: "the best places, familiar or not", 0.5: "half-way", 1: "only kinds never tried"}
_SHOWN = 4


def demo(
    folder: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the town's files and its model here.")
    ] = None,
    reviews: Annotated[int, Option(min=100, max=50_000_000, metavar="N")] = 20_000,
    regions: Annotated[int, Option(min=1, metavar="N")] = 1,
    serving: Annotated[bool, Option("--serve", help="Then serve the town's web page.")] = False,
    port: Annotated[int, Option(min=0, max=65535, metavar="P", help="With --serve.")] = 8000,
    shown: options.Shown = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Make up a town, learn from it, and show one person's lists along the dial."""
    from afield.demo import tour

    with ExitStack() as stack:
        home = folder or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="afield-")))
        model = tour.fitted_town(home, reviews, regions, seed)
        path = home / tour.MODEL_FILE
        _show(model, Destination(shown), path if folder else None)
        if serving:
            from afield.cli.serve import serve

            serve(path, port=port)


def _show(model: "Recommender", destination: Destination, kept: Path | None) -> None:
    import polars as pl

    from afield.demo.tour import creature_of_habit

    user, history = creature_of_habit(model)
    lists = {level: model.recommend(user=user, adventure=level, n=_SHOWN) for level in _DIAL}
    if not destination.for_people:
        destination.write(
            rows.with_columns(adventure=pl.lit(float(x))) for x, rows in lists.items()
        )
        return
    sizes = f"{len(model.data.catalog):,} places and {len(model.data):,} reviews"
    destination.write_text(f"A made-up town of {sizes}. One person there has been to:\n\n")
    destination.write(history)
    for level, meaning in _DIAL.items():
        destination.write_text(f"\nAdventure {level}: {meaning}\n\n{cards(lists[level])}")
    if kept:
        rate = shlex.quote(f"{history['place'][0]}=5")
        hint = f"Try: afield recommend {shlex.quote(str(kept))} --rate {rate}"
    else:
        hint = "Add --folder DIR to keep the town and its model, or --serve for the web page."
    destination.write_text(f"\n{hint}\n")
