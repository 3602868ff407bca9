"""Plots of tables. Each takes a frame and the names of its columns, which also label the axes.

`by` names a column that parts the rows into series. Where a figure F has columns F_low and F_high
beside it, they are drawn as its interval.
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from afield.evaluation.reports.page import Plot

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"]
_MARKERS = "osD^vPX"
_LOOK: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceeef",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "text.parse_math": False,  # A name may hold dollar signs.
}
_LONGEST_LABEL = 48
_MOST_NUMBERED_CELLS = 150


def lines(
    table: pl.DataFrame,
    x: str,
    y: str,
    *,
    title: str,
    by: str | None = None,
    tags: str | None = None,
    log: str = "",
    joined: bool = True,
) -> Plot:
    """Points in order, each tagged from the column `tags`. `log` is "x", "y" or "xy"."""
    tagged = []
    with _drawing(title, x, y) as axes:
        for at, (name, rows) in enumerate(_series(table, by)):
            across = rows[x].to_numpy() if rows[x].dtype.is_numeric() else _labels(rows[x])
            up = _numbers(rows[y])
            look: dict[str, Any] = {"color": _colour(at), "ls": "-" if joined else ""}
            look |= {"marker": _MARKERS[at % len(_MARKERS)], "ms": 4 if len(rows) < 100 else 2}
            line = axes.errorbar(across, up, _reach(rows, y), label=name, elinewidth=0.7, **look)[0]
            if tags:
                tagged.append((_labels(rows[tags]), line.get_xydata(), _colour(at)))
        for name in log:
            axes.set(**{f"{name}scale": "log"})
            axis = getattr(axes, f"{name}axis")
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
            axis.set_minor_formatter(NullFormatter())
        for tagging in tagged:
            _tag(axes, *tagging)
        return _finished(axes, title, legend=bool(by))


def bars(table: pl.DataFrame, x: str, y: str, *, title: str, by: str | None = None) -> Plot:
    """A bar for each value of `x`, or a group of them."""
    names, series = table[x].unique(maintain_order=True), _series(table, by)
    width = 0.8 / len(series)
    with _drawing(title, x, y) as axes:
        for at, (name, rows) in enumerate(series):
            across = _positions(rows[x], names) - 0.4 + width * (at + 0.5)
            look = {"color": _colour(at), "error_kw": {"lw": 0.8}}
            axes.bar(across, _numbers(rows[y]), width, yerr=_reach(rows, y), label=name, **look)
        _name_across(axes, _labels(names))
        axes.grid(False, axis="x")
        return _finished(axes, title, legend=bool(by))


def histogram(values: np.ndarray, x: str, y: str, *, title: str, bins: Any = 40) -> Plot:
    """How many `values` fall in each bin. Here `x` and `y` are only the axes' labels."""
    with _drawing(title, x, y) as axes:
        axes.stairs(*np.histogram(values, bins), fill=True, color=_colour(0))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        return _finished(axes, title)


def intervals(table: pl.DataFrame, label: str, figure: str, *, title: str) -> Plot:
    """A row for each label: a difference with its interval, against a line at zero."""
    with _drawing(title, figure, "", height=min(1.4 + 0.35 * len(table), 20)) as axes:
        down = -np.arange(len(table))
        axes.axvline(0, color="#555555", lw=0.8)
        reach = _reach(table, figure)
        axes.errorbar(_numbers(table[figure]), down, xerr=reach, fmt="o", color=_colour(0))
        axes.set_yticks(down, _labels(table[label]))
        axes.set_ylim(0.5 - len(table), 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        return _finished(axes, title)


def heat_map(table: pl.DataFrame, rows: str, columns: str, value: str, *, title: str) -> Plot:
    """A cell for each pair, darker for more. A missing value is a blank.

    Colours stop at the ninth decile, so that a few wild cells do not wash out the rest.
    """
    down, across = (table[name].unique(maintain_order=True) for name in (rows, columns))
    grid = np.full((len(down), len(across)), np.nan)
    grid[_positions(table[rows], down), _positions(table[columns], across)] = _numbers(table[value])
    known = grid[~np.isnan(grid)]
    low, high = np.quantile(known, (0, 0.9 if len(known) > 20 else 1)) if len(known) else (0, 1)
    with _drawing(title, columns, rows, height=4.4) as axes:
        image = axes.imshow(grid, "YlGnBu", aspect="auto", vmin=low, vmax=high)
        axes.figure.colorbar(image, label=value.replace("_", " "))
        axes.set_yticks(range(len(down)), _labels(down))
        _name_across(axes, _labels(across))
        axes.grid(False)
        for (row, column), cell in np.ndenumerate(grid):
            if grid.size <= _MOST_NUMBERED_CELLS and not np.isnan(cell):
                ink = "white" if image.norm(cell) > 0.55 else "black"
                size = min(9, 60 / len(across))
                axes.text(column, row, f"{cell:.4f}", ha="center", va="center", c=ink, size=size)
        return _finished(axes, title)


@contextmanager
def _drawing(title: str, x: str, y: str, height: float = 3.8) -> Iterator[Any]:
    with matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        # The page's tables show any name that the plot's font cannot.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        axes = Figure((6.4, height), layout="constrained").subplots()
        axes.set(xlabel=x.replace("_", " "), ylabel=y.replace("_", " "))
        axes.figure.suptitle(title, x=0.01, ha="left", size=11, weight="bold")
        yield axes


def _finished(axes: Any, title: str, legend: bool = False) -> Plot:
    if legend:
        names = axes.get_legend_handles_labels()[1]
        across = max(1, 60 // (max(map(len, names), default=0) + 6))
        axes.figure.legend(loc="outside lower center", ncols=across)
        _lengthen(axes, 0.19 * ((len(names) - 1) // across))
    picture = io.BytesIO()
    axes.figure.savefig(picture, format="png", dpi=130, metadata={"Software": None})
    return Plot(title, picture.getvalue())


def _series(table: pl.DataFrame, by: str | None) -> list[tuple[str, pl.DataFrame]]:
    if by is None:
        return [("", table)]
    return [(_labels(rows[by].head(1))[0], rows) for rows in table.partition_by(by)]


def _name_across(axes: Any, labels: list[str]) -> None:
    crowded = len(labels) * max(map(len, labels), default=0) > 56
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(len(labels)), labels, **slant)
    _lengthen(axes, 0.045 * max(map(len, labels)) if crowded else 0)


def _lengthen(axes: Any, inches: float) -> None:
    """Make room below, so that a long legend or slanted labels do not squash the plot."""
    axes.figure.set_figheight(axes.figure.get_figheight() + inches)


def _tag(axes: Any, tags: list[str], points: np.ndarray, colour: str) -> None:
    """A tag that would print over the one before is left out."""
    axes.autoscale_view()
    last = np.full(2, np.inf)
    for tag, point, spot in zip(tags, points, axes.transData.transform(points), strict=True):
        if (np.abs(spot - last) > (24, 12)).any():
            axes.annotate(tag, point, (4, 4), textcoords="offset points", size=8, color=colour)
            last = spot


def _labels(values: pl.Series) -> list[str]:
    words = (f"{x:.6g}" if isinstance(x, float) else " ".join(str(x).split()) for x in values)
    return [x if len(x) <= _LONGEST_LABEL else x[: _LONGEST_LABEL - 1] + "…" for x in words]


def _positions(values: pl.Series, names: pl.Series) -> np.ndarray:
    position = {name: at for at, name in enumerate(names)}
    return np.array([position[value] for value in values], int)


def _numbers(values: pl.Series) -> np.ndarray:
    return values.cast(pl.Float64).to_numpy()


def _reach(table: pl.DataFrame, figure: str) -> np.ndarray | None:
    if f"{figure}_low" not in table.columns:
        return None
    ends = [_numbers(table[f"{figure}_{end}"]) for end in ("low", "high")]
    return np.nan_to_num(np.abs(np.array(ends) - _numbers(table[figure])))


def _colour(at: int) -> str:
    return _COLOURS[at % len(_COLOURS)]
