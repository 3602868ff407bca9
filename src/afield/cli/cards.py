"""Lists laid out for a person at a terminal."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_NAME_WIDTH = 40


def cards(lists: "pl.DataFrame", *, headed: bool = False) -> str:
    """Each place on a line, with its reasons under it."""
    lines = []
    for row in lists.iter_rows(named=True):
        if headed and row["rank"] == 1:
            lines.append(f"For {row['user_id']}{'' if row['user_known'] else ' (unknown)'}")
        figures = f"{row['prediction']:.1f} stars, {row['chance_liked']:.0%} chance of liking"
        lines.append(f"{row['rank']:>3}. {row['name']:<{_NAME_WIDTH}}  {figures}")
        lines += [f"       {reason}" for reason in row["reasons"]]
    return "".join(line.replace("\n", " ") + "\n" for line in lines)
