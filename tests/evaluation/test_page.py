import re

import polars as pl
import pytest

from afield import AfieldError
from afield.evaluation.reports import plots
from afield.evaluation.reports.page import Page

NAME = '<b class="x">$\\frac{$ 寿司 & co</b>'


def test_a_name_stays_text_and_the_page_needs_no_other_file(tmp_path):
    table = pl.DataFrame({NAME: [NAME, "=1+1"], "count": [1, 2]})
    page = Page(NAME)
    page.heading(NAME)
    page.text(NAME)
    page.table(table)
    page.plot("bars", plots.bars(table, NAME, "count", by=NAME, title=NAME))
    page.attach("table.csv", table)
    written = page.write(tmp_path / "new" / "folder")
    html = written.read_text(encoding="utf-8")
    assert "<b " not in html
    assert html.count("&lt;b class=&quot;x&quot;&gt;") == 7
    assert re.findall('(?:src|href)="(.{14})', html) == ["data:image/png"]
    assert written.with_name("bars.png").read_bytes().startswith(b"\x89PNG")
    assert "'=1+1" in written.with_name("table.csv").read_text(encoding="utf-8")


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(AfieldError, match="it is a file"):
        Page("x").write(tmp_path / "taken")
