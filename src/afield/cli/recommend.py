"""`afield recommend`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from afield.cli import options, who
from afield.cli.cards import cards
from afield.cli.output import Destination
from afield.errors import AfieldError


def _option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, show_default=False)


Text = str | None
Texts = list[str] | None


def recommend(
    model: options.ModelFile,
    user: who.Users = None,
    history: who.Histories = None,
    rate: who.Rates = None,
    users: Annotated[Path | None, _option("FILE", "A list for each user in this table.")] = None,
    everyone: Annotated[bool, Option("--all", help="A list for every stored user.")] = False,
    adventure: Annotated[
        Text, _option("X|auto", "From 0, the best places, to 1, only new kinds. [default: 0.7]")
    ] = None,
    ranking: Annotated[Text, _option("NAME", "visits (the default), stars or popular.")] = None,
    n: Annotated[int | None, _option("N", "How many places. [default: 10]", "-n")] = None,
    category: Annotated[Texts, _option("LABEL", "Only places with one of these labels.")] = None,
    exclude_category: Annotated[Texts, _option("LABEL", "No place with this label.")] = None,
    exclude: Annotated[Texts, _option("ITEM", "Leave out this place or chain.")] = None,
    city: Annotated[Text, _option("NAME", "Only places in this city.")] = None,
    near: Annotated[Text, _option("LAT,LON", "Around this point.")] = None,
    within: Annotated[float | None, _option("KM", "Of --near, or of the usual area.")] = None,
    open_at: Annotated[Text, _option("TIME", 'Known to be open then: "Fri 19:00".')] = None,
    max_price: Annotated[int | None, _option("1-4", "Known to cost at most this.")] = None,
    attribute: Annotated[Texts, _option("NAME[=VALUE]", "OutdoorSeating, WiFi=free.")] = None,
    min_chance: Annotated[float | None, _option("P", "The least chance of liking.")] = None,
    max_per_category: Annotated[int | None, _option("N", "Of one kind. [default: 2]")] = None,
    max_per_chain: Annotated[int | None, _option("N", "Of one chain. [default: 1]")] = None,
    scheduler: options.Scheduler = None,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    output: options.Output = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """List places that are new to a person and that they should love."""
    given = dict(locals(), within_km=within)
    from afield.discovery.request import Person, Request
    from afield.recommender import Recommender

    destination = Destination(shown, output, [model, users, *(history or ())])
    if sum(map(bool, (user or history or rate, users, everyone))) > 1:
        raise AfieldError(
            "--users and --all go alone, without each other, --user, --history or --rate."
        )
    names = Request.model_fields.keys() - Person.model_fields.keys()
    fields = {name: given[name] for name in names if given.get(name) is not None}
    if not (user or history or rate or users or everyone or near or city):
        raise AfieldError(
            "Say who the list is for: --user, --history, --rate, --users or --all. "
            "For someone with no history, give --near or --city."
        )
    recommender = Recommender.load(model)
    if users:
        from afield.readers import read_users

        ids = read_users(users, columns=options.assignments("--column", columns))
        frames = recommender.recommend_each(ids, scheduler=scheduler, **fields)
    elif everyone:
        frames = recommender.recommend_each(scheduler=scheduler, **fields)
    else:
        frames = iter(
            [recommender.recommend(**who.fields(user, history, rate, columns, dates), **fields)]
        )
    if destination.for_people:
        destination.write_text(cards(frame, headed=bool(users or everyone)) for frame in frames)
    else:
        destination.write(frames)
