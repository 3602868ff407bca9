"""The rules for ids, repeats, dates and faults, on made-up rows."""

import pickle
from datetime import date, datetime

import polars as pl
import pytest

from afield.errors import AfieldError
from afield.readers import read, read_history, read_pairs, read_tables, read_users

HEADER = "user_id,item_id,rating,date\n"
GOOD = "".join(f"u{at},a,4,2020-01-01\n" for at in range(20))
RECORDS = [{"user_id": f"u{at}", "item_id": "a", "stars": 4, "text": f"t{at}"} for at in range(20)]


def test_ids_are_trimmed_and_never_retyped(write):
    path = write("a.csv", "user,item,rating\n007,1.0,1\n7,1,2\n 7 ,1e3,3\nNA,null,4\n-x,1,5\n")
    data = read(path)
    assert data.users.series.to_list() == ["-x", "007", "7", "NA"]
    assert data.catalog.ids.series.to_list() == ["1", "1.0", "1e3", "null"]


@pytest.mark.parametrize("last", ["u ", ""])
def test_one_untidy_id_among_very_many_is_found(last):
    frame = pl.DataFrame({"user": ["u"] * 150_000 + [last], "item": "a", "rating": 4})
    assert read(frame).users.series.to_list() == ["u"]


def test_the_latest_date_wins_and_then_the_last_row(write):
    rows = "u,a,1,2021-01-01 09:00:00\nu,a,2,2021-01-01 08:00:00\nu,a,3,\nv,a,4,\nv,a,5,\n"
    data = read(write("a.csv", HEADER + rows))
    assert data.histories.ratings.tolist() == [1, 5]
    assert data.reading.skipped == {"earlier reviews of a repeated pair": 3}


def test_what_is_skipped_is_counted_and_told(write, caplog):
    data = read(write("a.csv", HEADER + "u,a,0,\n,a,1,\nu, ,1,\nv,a,,\n#NAME?,a,2,\n,,,\n"))
    assert data.table().rows() == [("u", "a", 0, None)]
    assert list(data.reading.skipped.values()) == [2, 1, 1]
    assert "Skipped rows with an empty id: 2." in caplog.messages


def test_ids_that_a_spreadsheet_rounded_get_a_note(write):
    assert "rounded" in read(write("a.csv", HEADER + "1.51359E+20,a,4,\n")).reading.notes[0]


def test_reviews_of_unlisted_places_count_with_a_note_when_few_join():
    places = pl.DataFrame({"id": ["a"], "name": ["Aster"]})
    data = read([("u", "a", 4), ("u", "b", 3), ("u", "c", 2)], places)
    assert len(data) == 3
    assert "Only 1 of 3 reviews" in data.reading.notes[0]
    assert not read([("u", "a", 4)], places).reading.notes


@pytest.mark.parametrize(
    "cell",
    [
        "2021-03-25 14:30:00", "2021-03-25T14:30:00.000Z", "2021-03-25T16:30+02:00",
        "25/03/2021 14:30", "3/25/21 2:30 PM", "25.03.2021 14:30:00", "25-Mar-21 14:30",
        "Thursday, March 25th, 2021 at 2:30pm", "1616682600", "1616682600000",
    ],
)  # fmt: skip
def test_each_way_of_writing_a_moment(cell):
    assert read_pairs([("u", "a", cell)])["date"].item() == datetime(2021, 3, 25, 14, 30)


def test_one_clear_date_or_the_user_settles_the_order():
    unclear, clear = ("u", "a", "01/02/2021"), ("u", "b", "13/02/2021")
    assert read_pairs([unclear, clear])["date"][0] == datetime(2021, 2, 1)
    assert read_pairs([unclear], dates="month-first")["date"][0] == datetime(2021, 1, 2)
    assert read_pairs([("u", "a", "02/02/2021")])["date"][0] == datetime(2021, 2, 2)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("u,b,lovely,\n", "'lovely' is not a number"),
        ("u,b,inf,\n", "not a number"),
        ("u,b,3,5,2020-01-01\n", "ragged row, with 5 fields"),
        ("u,b,4\n", "ragged row, with 3 fields"),
        ("u,b", "cut off"),
        ('u,"b,4,\n', "never closes"),
        ("u,b,4,2021-02-30\n", "cannot be read"),
        ("u,b,4,01/02/2021\n", "ambiguous"),
        ("u,b,4,01/13/2021\nu,c,4,13/01/2021\nu,d,4,14/01/2021\n", "another order"),
    ],
)
def test_a_fault_names_its_file_line_and_cause(write, small_blocks, row, cause):
    path = write("a.csv", f'Title\n\n{HEADER}"two\nlines",a,4,\n\n{GOOD}{row}')
    with pytest.raises(AfieldError, match=rf"a\.csv, line 27: .*{cause}"):
        read(path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"user_id": "u", "item_', "cut off"),
        ('{"user_id": "u", "item_id": "a", "stars": "five"}', "not a number"),
        ('{"user_id": "u" "item_id": "a"}', "not valid JSON"),
        ("[1]", "not a JSON object"),
    ],
)
def test_a_fault_far_down_json_lines_names_its_line(write, small_blocks, line, cause):
    path = write("a.json", RECORDS * 15)
    path.write_text(f"{path.read_text()}\n{line}")
    with pytest.raises(AfieldError, match=rf"a\.json, line 302: .*{cause}"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.json", "[]", "is empty"),
        ("a.csv", HEADER, "has no ratings"),
        ("a.csv", "user,item,date\nu,a,2020-01-01\n", "no rating column"),
        ("a.csv", "u,a,2020-01-01\nv,a,2020-01-02\n", "no rating column"),
        ("a.csv", "user,item,stars,stars\nu,a,1,2\n", "two columns"),
        ("a.csv", bytes(range(9)) + bytes(50), "not text"),
        ("a.json", '// saved today\n{"user": "u"}', "line 1: it is not valid JSON"),
        ("a.json", '[{"user": "u"},\n{"us', "line 2: the JSON is cut off"),
        ("a.parquet", "PAR1", "as Parquet"),
        ("a.xlsx", HEADER, "as a workbook"),
        ("a.csv.gz", HEADER, "Cannot unpack"),
    ],
)
def test_a_file_without_ratings_is_refused(write, name, content, cause):
    with pytest.raises(AfieldError, match=f"{name}.*{cause}|{cause}.*{name}"):
        read(write(name, content))


def test_columns_can_be_named(write):
    reviews = write("a.csv", "Gast;Lokal;Note\nu;a;4,5\n")
    places = write("b.csv", "id;Art\na;Thai\n")
    named = {"user": "Gast", "item": "Lokal", "stars": "note", "categories": "Art"}
    data = read(reviews, places, columns=named)
    assert data.catalog.details(0)["categories"] == ["Thai"]
    assert data.reading.columns["rating"] == "Note"
    with pytest.raises(AfieldError, match=r"no column 'Nte'.*Closest: Note"):
        read(reviews, columns=named | {"stars": "Nte"})
    with pytest.raises(AfieldError, match="no role 'colour'"):
        read(reviews, columns={"colour": "Note"})


def test_a_column_can_be_left_out(write):
    path = write("a.csv", "user,item,rating,time\nu,a,4,19:30\n")
    assert read(path, columns={"date": ""}).table().rows() == [("u", "a", 4, None)]


def test_an_id_that_is_also_a_column_name_loses_no_rows(write):
    assert read_users(write("a.txt", "1\n2\nid\n3\n")).to_list() == ["1", "2", "id", "3"]


def test_columns_with_no_header_can_be_named_by_number(write):
    data = read(write("a.csv", "a,u,4\nb,u,5\n"), columns={"item": "1", "user": "2"})
    assert data.users.series.to_list() == ["u"]
    assert data.reading.columns["user"] == "column 2"


def test_keys_that_first_appear_late_are_read(write):
    early = [{"user_id": "u", "item_id": "a", "stars": 4}] * 300
    late = {"user_id": "v", "item_id": "a", "stars": 2, "date": "2020-05-06", "text": "late"}
    data = read(write("a.json", [*early, late]))
    assert data.table()["date"].to_list() == [None, date(2020, 5, 6)]
    assert [text.to_list() for _, text in data.texts()] == [["late"]]


def test_text_stays_in_its_file_and_follows_its_review(write, small_blocks):
    path = write("a.json", [{"user_id": "", "item_id": "a", "stars": 1, "text": "no"}, *RECORDS])
    data = read(path)
    assert b"t19" not in pickle.dumps(data.text.source)
    for positions, texts in pickle.loads(pickle.dumps(data)).texts():
        assert data.users.take(positions).str.replace("u", "t").to_list() == texts.to_list()
    assert sum(len(texts) for _, texts in data.texts()) == 20
    write("a.json", RECORDS)
    with pytest.raises(AfieldError, match="has changed"):
        list(data.texts())


def test_an_update_of_places_has_only_the_columns_of_its_file(write):
    tables = read_tables(None, write("a.json", [{"business_id": "a", "is_open": 0, "state": "AZ"}]))
    assert tables.reviews is None
    assert tables.places.to_dicts() == [{"item_id": "a", "closed": True}]


@pytest.mark.parametrize("content", ["item,user\nb,v\na,\nb,v\n", "v,b\n,a\nv,b\n"])
def test_pairs_keep_every_row_in_order(write, content):
    assert read_pairs(write("a.csv", content)).rows() == [("v", "b"), ("", "a"), ("v", "b")]


@pytest.mark.parametrize("content", ["Ann B\n\n007\n", "id\nAnn B\n007", "n,user\n1,Ann B\n2,007"])
def test_users_with_or_without_a_header(write, content):
    assert read_users(write("a.txt", content)).to_list() == ["Ann B", "007"]


@pytest.mark.parametrize(
    "content",
    [
        "item_id,name,rating,date\n,Tin Ladle,5,\nb2,Other,,\n",
        "Place;Stars\nTin Ladle;5\nb2;\n",
        "Tin Ladle,5\nb2,\n",
    ],
)
def test_a_history_gives_an_id_or_else_a_name(write, content):
    history = read_history(write("a.csv", content))
    assert history.rows() == [("Tin Ladle", 5, None), ("b2", None, None)]


def test_a_history_may_be_a_bare_list_of_names(write):
    names = ["Tin Ladle", "Amber Heron", "Pho 88"]
    assert read_history(write("a.txt", "\n".join(names)))["item"].to_list() == names
