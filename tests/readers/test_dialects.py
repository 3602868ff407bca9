"""A made-up table comes back the same however it was saved."""

import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import date, datetime
from unittest.mock import patch

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afield.readers import delimited, lines, read, read_tables

IDS = st.text("ab07-_:é€Ž ,;|\"'", min_size=1, max_size=6).map(str.strip).filter(bool)
ROWS = st.lists(
    st.tuples(
        IDS,
        IDS,
        st.integers(0, 10).map(lambda halves: halves / 2),
        st.dates(date(1990, 1, 1), date(2040, 1, 1)),
        st.text('ab ,;\t\n"é', max_size=12).map(lambda text: f"<{text}>"),
    ),
    min_size=1,
    max_size=8,
)
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "newline": st.sampled_from(["\n", "\r\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "decimal": st.sampled_from(".,"),
        "date": st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%b %d, %Y", "%Y%m%d"]),
        "title": st.sampled_from(["", "Supper club ratings\n\n", "Saved 1 May, by Ann\n"]),
        "order": st.permutations(range(5)),
        "ending": st.sampled_from(list(PACKERS)),
        "block": st.sampled_from([96, 1 << 20]),
    }
)


def saved(rows, dialect):
    cells = [("User ID", "business_id", "STARS", "Date", "text")]
    for user, item, stars, day, text in rows:
        rating = str(stars).replace(".", dialect["decimal"])
        cells.append((user, item, rating, day.strftime(dialect["date"]), text))
    out = io.StringIO()
    csv.writer(
        out,
        delimiter=dialect["separator"],
        quoting=dialect["quoting"],
        lineterminator=dialect["newline"],
    ).writerows([row[at] for at in dialect["order"]] for row in cells)
    content = (dialect["title"] + out.getvalue()).encode(dialect["encoding"])
    return PACKERS[dialect["ending"]](content)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(ROWS, DIALECTS)
def test_a_table_in_any_dialect_reads_back_the_same(tmp_path_factory, rows, dialect):
    path = tmp_path_factory.mktemp("dialect") / f"table.csv{dialect['ending']}"
    path.write_bytes(saved(rows, dialect))
    with patch.object(lines, "BLOCK", dialect["block"]):
        reviews, _, text, reading = read_tables(path)
        texts = pl.concat(text.batches()).gather(reviews["source_row"])
    found = reviews.select("user_id", "item_id", "rating", pl.col("date").dt.date(), texts)
    assert found.rows() == rows
    assert not reading.skipped


EXPECTED = [("007", "a", 3.5), ("7", "b", 4.0)]
RECORDS = [{"user": user, "item": item, "rating": rating} for user, item, rating in EXPECTED]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.dat", "007::a::3.5\n7::b::4\n"),
        ("a.txt", "007   a 3.5\n  7   b 4\n"),
        ("a.csv", "007;a;3,5\n7;b;4"),
        ("a.csv", "user,item,rating\r007,a,3.5\r7,b,4\r"),
        ("a.csv", "sep=;\nuser;item;rating\n007;a;3,5\n\n;;\n7;b;4\n"),
        ("a.csv", "user,item,rating\n007,a,3.5,\n7,b,4,\n"),
        ("a.csv", "user,item,rating,\n007,a,3.5\n7,b,4\n"),
        ("a.csv", 'user, item, rating\n"007", "a", 3.5\n"7", "b", 4\n'),
        ("a.csv", 'user,item,rating,text\n007,a,3.5,a 12" pie\n7,b,4,fine\n'),
        ("a.csv", "user,item,rating\n007,a,3.5\nuser,item,rating\n7,b,4\n"),
        ("a.csv", "user,item,rating\n007\0,a\xa0,3.5\n7,b,4\n"),
        ("a.csv", "stars,review_stars,user,item\n1,3.5,007,a\n1,4,7,b\n"),
        ("a.tsv", 'user\titem\trating\ttext\n007\ta\t3.5\t"Great" pie\n7\tb\t4\tfine\n'),
        ("a.csv", "user_id:token,item,Rating (1-5)\n007,a,3.5\n7,b,4\n"),
        ("a.csv", "Ratings\n007,a,3.5\n7,b,4\n"),
        ("a.csv", "0,1,2\n007,a,3.5\n7,b,4\n"),
        ("a.json", pd.DataFrame(RECORDS).to_json()),
        ("a.json", json.dumps([record | {"text": "\ud83d"} for record in RECORDS])),
        ("a.json", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps({"count": 2, "reviews": RECORDS})),
        ("a.json", json.dumps(RECORDS).encode("utf-16")),
        ("a [1].jsonl", RECORDS),
    ],
)
def test_odd_but_clear_files_are_read(write, name, content):
    assert read(write(name, content)).table().drop("date").rows() == EXPECTED


def test_typed_tables_keep_their_ids_and_dates(tmp_path):
    day = datetime(2021, 3, 4)
    columns = {"user": [1, 20], "item": ["a", "b"], "stars": [4, 5], "date": [day, None]}
    frame = pl.DataFrame(columns)
    frame.write_parquet(tmp_path / "a[1].parquet")
    frame.write_excel(tmp_path / "a.xlsx", position="B3")
    floats = pd.DataFrame(columns).astype({"user": float, "item": "category"})
    sources = [frame, frame.lazy(), floats, floats.set_index("user"), columns, frame.rows()]
    for source in [*sources, *tmp_path.iterdir()]:
        assert read(source).table().rows() == [("1", "a", 4, day.date()), ("20", "b", 5, None)]


@pytest.mark.parametrize("name", ["Zoë", "\x1b[32mCafé\x1b[0m", "寿司", "👩‍🔬 ✅", "Ã©", "Пётр"])
def test_utf8_is_never_taken_for_anything_else(write, name):
    for padding in "", "x":
        path = write("a.csv", f"user,item,rating\n{name},a{padding},4\n")
        assert read(path).users[0] == name


def test_an_accent_far_down_decides_the_encoding(write, small_blocks):
    rows = "".join(f"u{at},a,4\n" for at in range(50))
    assert (
        "Zoë"
        in read(write("a.csv", f"user,item,rating\n{rows}Zoë,a,4\n".encode("cp1252"))).users.series
    )


def test_a_clean_file_is_never_parsed_row_by_row(write, small_blocks):
    path = write("a.csv", "user,item,rating,text\n" + 'u,a,4,"x,\n""y"""\nv,a,4,\n' * 40)
    with patch.object(delimited.Delimited, "_row_by_row", side_effect=AssertionError):
        assert len(read(path)) == 2
