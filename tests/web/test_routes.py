import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from afield.cli import run
from afield.discovery.guide import Guide
from afield.discovery.request import Request
from afield.errors import AfieldError
from afield.web import queues


def test_http_python_and_the_command_line_agree(http, town_file, town_model, eateries, capsys):
    user, liked = town_model.data.users[3], eateries[0]
    point = f"{liked['latitude']},{liked['longitude']}"
    for fields, words in [
        ({"user": user}, ["--user", user]),
        (
            {"history": {liked["name"]: 5}, "adventure": 1, "n": 4, "max_price": 2},
            ["--rate", f"{liked['name']}=5", "--adventure", "1", "-n", "4", "--max-price", "2"],
        ),
        (
            {"near": point, "within_km": 3, "open_at": "Fri 19:00"},
            ["--near", point, "--within", "3", "--open-at", "Fri 19:00"],
        ),
    ]:
        served = http.post("/recommend", json=fields).json()
        assert run(["recommend", str(town_file), *words, "--format", "json"]) == 0
        assert served["recommendations"]
        assert served["recommendations"] == json.loads(capsys.readouterr().out)
        assert served["recommendations"] == town_model.recommend(**fields).to_dicts()
        assert served["notes"] == town_model.answer(Request(**fields)).notes


@pytest.mark.parametrize(
    "options", [{}, {"adventure": 1, "n": 45}, {"within_km": 1.5}, {"open_at": "Sun 12:00"}]
)
def test_a_list_made_with_others_is_the_list_made_alone(http, town_model, eateries, options):
    people = [{"user": town_model.data.users[code]} for code in range(12)]
    people += [{"history": {x["item_id"]: 5, eateries[20]["name"]: 1}} for x in eateries[:6]]
    people += [{}, {**people[0], "history": [eateries[0]["item_id"]]}]
    asked = [{**person, **options} for person in people]

    def alone(fields):
        try:
            answer = town_model.answer(Request(**fields))
        except AfieldError:
            return None
        return {"recommendations": answer.rows(), "notes": answer.notes}

    expected = list(map(alone, asked))
    together = town_model.guide.rows_together([Request(**fields) for fields in asked])
    assert options or all(together)
    for rows, answer in zip(together, expected, strict=True):
        assert rows is None or {"recommendations": rows, "notes": []} == answer
    with ThreadPoolExecutor(len(asked)) as pool:
        replies = list(pool.map(lambda fields: http.post("/recommend", json=fields), asked))
    assert [reply.json() if reply.is_success else None for reply in replies] == expected


def test_predictions_and_explanations_are_those_of_python(http, town_model, eateries):
    user, item = town_model.data.users[0], eateries[0]["item_id"]
    pairs = [(user, item), ("nobody", item), (user, "nowhere")]
    served = http.post("/predict", json={"pairs": pairs, "chances": True}).json()["predictions"]
    assert served == json.loads(town_model.predict(pairs, chances=True).write_json())
    parts = http.post("/explain", json={"user": user, "item": item}).json()["parts"]
    total = sum(part["contribution"] for part in parts)
    assert total == pytest.approx(served[0]["prediction"], abs=1e-3)


def test_places_are_found_by_half_a_name_by_id_and_in_bulk(http, eateries):
    place = {**eateries[0], "region": 0}
    assert place in http.get("/search", params={"q": place["name"][:-2].lower()}).json()["places"]
    assert http.get(f"/places/{place['item_id']}").json() == place
    assert http.get("/places/no/such/place").status_code == 404
    found = http.post("/places", json={"items": ["zzzz", place["name"]]}).json()["places"]
    assert found == [None, {**place, "chain": False}]


def test_the_catalogue_is_described(http, town_model):
    catalog = town_model.data.catalog
    [region] = http.get("/regions").json()["regions"]
    assert region["places"] == len(catalog) == len(http.get("/map").json()["dots"])
    assert region["latitude"] == pytest.approx(catalog.coordinates[:, 0].mean(), abs=0.05)
    categories = {x["name"]: x for x in http.get("/categories").json()["categories"]}
    pizza = sum("Pizza" in catalog.kinds.of_place(x) for x in (~catalog.closed).nonzero()[0])
    assert categories["Pizza"] == {"name": "Pizza", "places": pizza, "kind": True}
    assert not categories["Restaurants"]["kind"]
    shops = http.get("/categories", params={"domain": "Shopping"}).json()["categories"]
    assert shops and "Pizza" not in [x["name"] for x in shops]


def test_openapi_holds_the_request_type_itself(http):
    described = http.get("/openapi.json").json()
    schemas = described["components"]["schemas"]
    assert list(schemas["Request"]["properties"]) == list(Request.model_fields)
    for reference in json.dumps(described).split("#/components/schemas/")[1:]:
        assert reference.partition('"')[0] in schemas


def test_slow_requests_hold_up_neither_health_nor_everyday_lists(http, monkeypatch):
    answer, release = Guide.answer, threading.Event()

    def slow(self, request):
        if request.n == 999:
            release.wait()
        return answer(self, request)

    monkeypatch.setattr(Guide, "answer", slow)
    count, refused = queues.MOST_LARGE_WAITING + 1, threading.Event()

    def ask(_):
        if (status := http.post("/recommend", json={"n": 999}).status_code) == 429:
            refused.set()
        return status

    with ThreadPoolExecutor(count) as pool:
        statuses = pool.map(ask, range(count))
        try:
            assert refused.wait(60)
            assert http.get("/health").json()["status"] == "ok"
            assert len(http.post("/recommend", json={}).json()["recommendations"]) == 10
        finally:
            release.set()
        assert sorted(statuses) == [200] * (count - 1) + [429]


AFTER_WARMING = """
import gc, sys
from pathlib import Path
from numba.core.dispatcher import Dispatcher
from afield.web.editions import Edition

def loaded():
    found = (x for x in gc.get_objects() if type(x).__name__.endswith("Dispatcher"))
    return {(x.__name__, s) for x in found if isinstance(x, Dispatcher) for s in x.signatures}

model = Edition.load(Path(sys.argv[1])).model
warm, users, item = loaded(), model.data.users, model.data.catalog.ids[5]
for fields in [{}, {"n": 500}, {"max_per_category": 1, "n": 30}, {"category": "Pizza"},
               {"within_km": 9}, {"ranking": "stars"}, {"open_at": "Fri 19:00"}]:
    for who in {"user": users[7]}, {"history": [item]}, {"group": [users[1], users[2]]}:
        model.recommend(**who, **fields)
model.predict([(users[1], item)] * 200)
model.explain(item=item, history={model.data.catalog.ids[6]: 4})
print(len(warm) > 0, loaded() - warm)
"""


def test_a_warm_model_has_every_kernel_loaded(town_file):
    command = [sys.executable, "-c", AFTER_WARMING, town_file]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.strip() == "True set()", done.stderr
