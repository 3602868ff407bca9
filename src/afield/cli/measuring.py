"""Arguments that the commands which measure have in common."""

from pathlib import Path
from typing import Annotated

from typer import Option

Report = Annotated[Path | None, Option(metavar="DIR", help="Write a page with plots here.")]
Cut = Annotated[
    list[str] | None,
    Option(metavar="DATE", help="Test on the reviews from this day on. May be repeated."),
]
MinReviews = Annotated[
    int, Option(min=1, metavar="N", help="Keep only users and places with this many reviews.")
]
