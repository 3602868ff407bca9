"""Published layouts: made-up copies of each, and the first lines of the real files."""

import gzip
import io
import json
import re
import tarfile
import zipfile
from datetime import date

import polars as pl
import pytest

from afield.data.catalog import Catalog
from afield.data.hours import DAYS
from afield.errors import AfieldError
from afield.readers import read, read_tables

REVIEW = {"user_id": "u", "business_id": "a", "stars": 4, "date": "2020-01-02", "text": "Good."}
BUSINESS = {"business_id": "a", "name": "Aster", "stars": 1.5, "categories": ["Thai"]}


def only_review(data):
    """The one review, with the name and the categories of its place."""
    user, item, rating, _ = data.table().row(0)
    details = data.catalog.details(data.catalog.ids.code(item))
    assert len(data) == 1
    return user, rating, details["name"], details["categories"]


def test_yelps_download_is_streamed_from_its_zip_of_a_gzipped_tar(tmp_path):
    packed = io.BytesIO()
    members = {"business": BUSINESS, "tip": REVIEW | {"stars": None}, "review": REVIEW, "user": {}}
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for kind, record in members.items():
            entry = tarfile.TarInfo(f"yelp_academic_dataset_{kind}.json")
            entry.size = len(content := json.dumps(record).encode())
            tar.addfile(entry, io.BytesIO(content))
    with zipfile.ZipFile(path := tmp_path / "Yelp-JSON.zip", "w", zipfile.ZIP_DEFLATED) as outer:
        outer.writestr("__MACOSX/Yelp JSON/._yelp_dataset.tar", "junk")
        outer.writestr("Yelp JSON/terms.txt", "Made up.")
        outer.writestr("Yelp JSON/yelp_dataset.tar", packed.getvalue())
    data = read(path)
    assert only_review(data) == ("u", 4, "Aster", ["Thai"])
    assert next(data.texts())[1].to_list() == ["Good."]
    assert list(tmp_path.iterdir()) == [path]
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(AfieldError, match="cut off"):
        read(path)


def test_one_file_of_mixed_records(write):
    users = [{"type": "user", "user_id": "u", "name": "Ann", "average_stars": 2}] * 300
    records = [*users, REVIEW | {"type": "review"}, BUSINESS | {"type": "business"}]
    data = read(write("yelp/yelp_academic_dataset.json", records).parent)
    assert only_review(data) == ("u", 4, "Aster", ["Thai"])
    assert not data.reading.skipped
    assert next(data.texts())[1].to_list() == ["Good."]


def test_kaggles_hours_come_from_their_own_file(write):
    write("yelp_review.csv", "user_id,business_id,stars\nu,a,4\n")
    write("yelp_business.csv", 'business_id,name,categories\na,"""Aster""",Thai;Food\n')
    days = ",".join(DAYS).lower()
    hours = write("yelp_business_hours.csv", f"business_id,{days}\na,9:0-17:0{',None' * 6}\n")
    data = read(hours.parent)
    assert only_review(data) == ("u", 4, "Aster", ["Food", "Thai"])
    assert data.catalog.hours.of_place(0)["Monday"] == "09:00-17:00"


@pytest.mark.parametrize(
    "files",
    [
        {"u.data": "7\t1\t4\t881250949\n", "u.user": "7|24|M|cook|11111\n",
         "u.item": "1|Été|01-Jan-1995||http://x" + "|0|1" + "|0" * 16 + "|1\n"},
        {"ratings.dat": "7::1::4::881250949\n", "movies.dat": "1::Été::Action|Western\n",
         "users.dat": "7::M::18::19::11111\n"},
        {"ratings.csv": "userId,movieId,rating,timestamp\n7,1,4.0,881250949\n",
         "movies.csv": "movieId,title,genres\n1,Été,Action|Western\n",
         "links.csv": "movieId,imdbId\n1,2\n", "tags.csv": "userId,movieId,tag\n7,1,slow\n"},
    ],
)  # fmt: skip
def test_movielens(write, tmp_path, files):
    for name, content in files.items():
        write(f"ml/{name}", content.encode("latin-1"))
    data = read(tmp_path)
    assert only_review(data) == ("7", 4, "Été", ["Action", "Western"])
    assert data.table()["date"].item() == date(1997, 12, 4)


def test_google_local(write, tmp_path):
    listing = {"name": "Aster", "address": "Aster, 4 Mill Way, Lark, VT 05000", "MISC": None}
    states = {"0x1:0x2": "Permanently closed", "0x3:0x4": "Closed \N{DOT OPERATOR} Opens 9AM"}
    write("meta-Lark.json", [listing | {"gmap_id": k, "state": v} for k, v in states.items()])
    review = {"user_id": 10**20 + 1, "gmap_id": "0x1:0x2", "rating": 5, "time": 1616682600000}
    write("review-Lark.json", [review])
    data = read(tmp_path)
    assert data.table().rows() == [(str(10**20 + 1), "0x1:0x2", 5, date(2021, 3, 25))]
    assert data.catalog.closed.tolist() == [True, False]
    assert data.catalog.details(0)["city"] == "Lark"


def test_amazon_puts_the_item_first_in_2018_and_names_its_parent_in_2023(write):
    old = read(write("Books.csv", "0001713353,A1C6M8LCIX4M6M,5.0,1123804800\n"))
    assert old.table().row(0)[:2] == ("A1C6M8LCIX4M6M", "0001713353")
    new = read([{"asin": "B1", "parent_asin": "B0", "user_id": "u", "rating": 5}])
    assert new.table()["item_id"].item() == "B0"


def test_a_choice_of_files_is_left_to_the_user(write, tmp_path):
    write("ratings_test.json", [REVIEW])
    write("ratings_train.json", [REVIEW])
    with pytest.raises(AfieldError, match=r"several files of ratings.*ratings_test"):
        read(tmp_path)


def test_a_folder_with_no_ratings_says_so(write):
    with pytest.raises(AfieldError, match="no ratings"):
        read(write("business.json", [BUSINESS]).parent)


def test_every_real_sample_is_read_with_nothing_left_unknown(shared_data):
    for path in (shared_data / "formats").glob("*/*"):
        tables = read_tables(path) if "review" in path.name else read_tables(None, path)
        assert len(tables.places if tables.reviews is None else tables.reviews) > 5, path
        assert not any("cannot be read" in reason for reason in tables.reading.skipped), path


def test_real_businesses_agree_with_their_raw_lines(shared_data):
    checked = set()
    for path in (shared_data / "formats").glob("yelp-*/business.json"):
        catalog = Catalog.of(read_tables(None, path).places)
        for line in path.read_text().splitlines():
            raw = json.loads(line)
            found = catalog.details(catalog.ids.code(raw["business_id"]))
            assert found["closed"] != bool(raw.get("is_open", raw.get("open")))
            assert all(label in str(raw["categories"]) for label in found["categories"])
            assert bool(found["categories"]) == bool(raw["categories"])
            if wifi := re.search(r'Wi-?Fi"?: ?"?u?\'?(free|no|paid)', line):
                assert f"WiFi={wifi[1]}" in found["attributes"]
            if friday := re.findall(r'"Friday(?:": ?"| )(\d+):(\d+)-(\d+):(\d+)', line):
                span = ", ".join(sorted("{:0>2}:{:0>2}-{:0>2}:{:0>2}".format(*x) for x in friday))
                assert found["hours"]["Friday"] == span
                checked.add(path)
            elif isinstance(raw.get("hours"), dict) and (friday := raw["hours"].get("Friday")):
                assert found["hours"]["Friday"] == "{open}-{close}".format(**friday)
                checked.add(path)
    assert len(checked) == 4


def test_real_google_listings_agree_with_their_raw_lines(shared_data):
    path = shared_data / "formats/google-local/meta-Vermont.json.gz"
    catalog = Catalog.of(read_tables(None, path).places)
    for raw in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        found = catalog.details(catalog.ids.code(raw["gmap_id"]))
        assert found["closed"] == (raw["state"] == "Permanently closed")
        assert found["categories"] == sorted(set(raw["category"] or []))
        for day, span in raw["hours"] or []:
            assert (found["hours"][day] == "closed") == (span == "Closed")
            assert span != "9AM\N{EN DASH}5PM" or found["hours"][day] == "09:00-17:00"


def test_real_movielens_agrees_with_its_conversion(shared_data):
    published, converted = read(shared_data / "ml-100k"), read(shared_data / "ml-100k-csv")
    assert published.table().equals(converted.table())
    labels = pl.col("item_id", "categories")
    assert published.catalog.table().select(labels).equals(converted.catalog.table().select(labels))
