"""The options that say whom a list or an explanation is for."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from afield.cli.options import assignments
from afield.cli.terminal import say
from afield.errors import AfieldError

Users = Annotated[
    list[str] | None, Option("--user", metavar="ID", help="A stored user. Repeat it for a group.")
]
Histories = Annotated[
    list[Path] | None,
    Option("--history", metavar="FILE", help="A table of places and ratings. Repeat for a group."),
]
Rates = Annotated[
    list[str] | None,
    Option("--rate", metavar="NAME=STARS", help="A place, by name or id, and its rating."),
]


def fields(
    users: list[str] | None,
    histories: list[Path] | None,
    rates: list[str] | None,
    columns: list[str] | None,
    dates: str | None,
) -> dict[str, Any]:
    """The request's `user` and `history`, or its `group`."""
    members: list[dict[str, Any]] = [{"user": user, "history": []} for user in users or ()]
    for path in histories or ():
        from afield.readers import read_history

        table = read_history(path, columns=assignments("--column", columns), dates=dates)
        members.append({"history": table.select("item", "rating", "date").rows()})
    typed = [_review(text) for text in rates or ()]
    if len(members) > 1:
        if typed:
            raise AfieldError("With a group, --rate could be anyone's. Put it in their --history.")
        say(f"These are {len(members)} people, taken as a group.")
        return {"group": members}
    person = members[0] if members else {"history": []}
    return {**person, "history": person["history"] + typed}


def _review(text: str) -> tuple[str, float | None]:
    """Nothing after the last "=" is a visit with no rating."""
    name, equals, stars = text.rpartition("=")
    try:
        if equals and name.strip():
            return name, float(stars.replace(",", ".")) if stars.strip() else None
    except ValueError:
        pass
    raise AfieldError(f'--rate takes NAME=STARS, such as "Pizzeria Bianco=5", but got {text!r}.')
