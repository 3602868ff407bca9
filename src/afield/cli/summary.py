"""What `fit` and `update` say when they are done."""

from pathlib import Path
from typing import TYPE_CHECKING

from afield.cli.output import Destination
from afield.cli.terminal import say

if TYPE_CHECKING:
    from afield.recommender import Recommender


def report_saved(model: "Recommender", path: Path, destination: Destination) -> None:
    data = model.data
    sizes = {"ratings": len(data), "users": len(data.users), "items": len(data.catalog)}
    if destination.for_people:
        counts = ", ".join(f"{count:,} {name}" for name, count in sizes.items())
        say(f"Saved {path}: {model.stars.name}, from {counts}.")
    else:
        destination.write_record({"file": str(path), "model": model.stars.name, **sizes})
