"""`afield evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from afield.cli import measuring, options
from afield.cli.output import Destination
from afield.cli.terminal import say
from afield.errors import AfieldError
from afield.runtime.files import make_folder

if TYPE_CHECKING:
    from afield.ratings.star_model import StarModel


def _for_lists(metavar: str, meaning: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=f"With --discovery: {meaning}")


def evaluate(
    data: options.Data,
    items: options.Items = None,
    models: Annotated[
        list[str] | None, Option("--model", metavar="NAME", help="A star model. May be repeated.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="For each model that has it, or MODEL.KEY=VALUE."
        ),
    ] = None,
    tuned: Annotated[
        Path | None, Option("--settings", metavar="FILE", help="Add a result of `afield tune`.")
    ] = None,
    folds: Annotated[int | None, Option(metavar="K", help="Random folds. [default: 5]")] = None,
    cut: measuring.Cut = None,
    min_reviews: measuring.MinReviews = 1,
    against: Annotated[
        str | None, Option(metavar="NAME", help="The model to pair with. [default: baseline]")
    ] = None,
    discovery: Annotated[
        bool, Option("--discovery", help="Judge lists by where people went next, not stars.")
    ] = False,
    adventure: Annotated[list[str] | None, _for_lists("X", "a setting of the dial to try.")] = None,
    n: Annotated[int | None, _for_lists("N", "the length of a list. [default: 10]", "-n")] = None,
    category: Annotated[list[str] | None, _for_lists("NAME", "list and count only these.")] = None,
    max_per_category: Annotated[int | None, _for_lists("N", "the most of one kind.")] = None,
    max_per_chain: Annotated[int | None, _for_lists("N", "the most of one chain.")] = None,
    people: Annotated[int | None, _for_lists("N", "the most to judge. [default: 20000]")] = None,
    report: measuring.Report = None,
    scheduler: options.Scheduler = None,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    output: options.Output = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Test predicted stars, or with --discovery whole lists, on reviews that were held out."""
    import afield

    listing = {"adventure": adventure, "n": n, "category": category, "people": people}
    listing |= {"max_per_category": max_per_category, "max_per_chain": max_per_chain}
    asked: dict[str, Any] = {name: value for name, value in listing.items() if value is not None}
    if asked and not discovery:
        name = next(iter(asked)).replace("_", "-")
        raise AfieldError(f"{'-' if name == 'n' else '--'}{name} is about lists. Add --discovery.")
    if against and discovery:
        raise AfieldError("--against is about stars. Leave it out, or leave out --discovery.")
    asked |= {"against": against} if against else {}
    asked |= {"folds": folds, "cut": cut, "min_reviews": min_reviews, "scheduler": scheduler}
    chosen = _models(models or [], options.assignments("--set", settings), tuned)
    if report:
        make_folder(report)
    destination = Destination(shown, output, [data, items, tuned])
    measure = afield.evaluate_discovery if discovery else afield.evaluate
    found = measure(options.read_data(data, items, columns, dates), chosen, seed=seed, **asked)
    destination.write_tables(
        found.brief() if discovery and destination.for_people else found.tables()
    )
    if report:
        say(f"Wrote {found.report(report)}")


def _models(names: list[str], settings: dict[str, str], tuned: Path | None) -> "list[StarModel]":
    from afield.evaluation.tuned import read_tuned
    from afield.ratings.registry import DEFAULT, rule_named
    from afield.ratings.star_model import StarModel

    chosen: list[tuple[str, dict[str, Any]]] = [read_tuned(tuned)] if tuned else []
    chosen += [(name, {}) for name in names or ([] if tuned else [DEFAULT])]
    for typed, value in settings.items():
        only, _, key = typed.rpartition(".")
        meant = [(name, own) for name, own in chosen if only in ("", name)]
        if not meant:
            raise AfieldError(f"--set {typed} is for {only}. Add --model {only}.")
        having = [
            (name, own) for name, own in meant if key in rule_named(name).Settings.model_fields
        ]
        # Where no model has the setting, the first one refuses it and lists its own.
        for _, own in having or meant:
            own[key] = value
    return [StarModel(name, **own) for name, own in chosen]
