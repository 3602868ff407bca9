"""One HTML page that holds its own pictures, runs no script and fetches nothing."""

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import polars as pl

from afield.data.exports import WRITERS
from afield.runtime.files import make_folder, replacing

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2327; background: #fff;
  max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem }
p { max-width: 48rem }
.scroll { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; text-align: left; border-bottom: 1px solid #dcdfe2 }
th { vertical-align: bottom; border-bottom: 2px solid #8c9399 }
.number { text-align: right }
td.number { white-space: nowrap }
img { width: 35rem; max-width: 100%; vertical-align: top; margin: .5rem 0 }
"""


@dataclass(frozen=True)
class Plot:
    title: str
    png: bytes

    def save(self, path: str | Path) -> None:
        with replacing(path) as file:
            file.write(self.png)


class Page:
    """Add parts in reading order, then `write`. All text is shown as text, never as markup."""

    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._parts: list[str] = []
        self._plots: dict[str, Plot] = {}
        self._files: dict[str, pl.DataFrame] = {}

    def heading(self, words: str) -> None:
        self._parts.append(f"<h2>{escape(words)}</h2>")

    def text(self, words: str) -> None:
        self._parts.append(f"<p>{escape(words)}</p>")

    def table(self, table: pl.DataFrame) -> None:
        looks = [' class="number"' if kind.is_numeric() else "" for kind in table.dtypes]

        def row(tag: str, cells: Iterable[str]) -> str:
            pairs = zip(looks, cells, strict=True)
            return f"<tr>{''.join(f'<{tag}{x}>{escape(y)}</{tag}>' for x, y in pairs)}</tr>"

        rows = [row("th", (name.replace("_", " ") for name in table.columns))]
        rows += [row("td", map(shown, values)) for values in table.iter_rows()]
        self._parts.append('<div class="scroll"><table>' + "\n".join(rows) + "</table></div>")

    def plot(self, name: str, plot: Plot) -> None:
        """Show a plot, which is also saved beside the page as NAME.png."""
        self._plots[f"{name}.png"] = plot
        source = f"data:image/png;base64,{b64encode(plot.png).decode()}"
        self._parts.append(f'<img alt="{escape(plot.title)}" src="{source}">')

    def attach(self, file_name: str, table: pl.DataFrame) -> None:
        """Save a table beside the page, as .csv, .json or .parquet."""
        self._files[file_name] = table

    def write(self, folder: str | Path) -> Path:
        """Write index.html and what goes beside it. Returns the page's path."""
        folder = make_folder(folder)
        for name, plot in self._plots.items():
            plot.save(folder / name)
        for name, table in self._files.items():
            with replacing(folder / name) as file:
                WRITERS[name.rpartition(".")[2]](iter([table]), file)
        lines = [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{self._title}</title><style>{_STYLE}</style></head>",
            f"<body><main><h1>{self._title}</h1>",
            *self._parts,
            "</main></body></html>\n",
        ]
        with replacing(folder / "index.html") as file:
            file.write("\n".join(lines).encode(errors="replace"))
        return folder / "index.html"


def shown(value: Any) -> str:
    """A figure as a reader wants it."""
    if isinstance(value, list):
        return "; ".join(map(shown, value))
    if isinstance(value, float):
        return f"{value:z.4f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else str(value)
