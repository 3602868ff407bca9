"""Every command and public call, through Python, the command line and HTTP.

    python -m benchmarks.breadth [--write docs/speed.md]

It runs on a small made-up town and on a lopsided city: one region of 100,000 places, with one user
of 20,000 reviews and one place of 100,000. `--write` puts the tables between a page's markers.
"""

import http.client
import json
import logging
import os
import re
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

import afield
from benchmarks import timing
from benchmarks.load import serving

AFIELD = [sys.executable, "-m", "afield"]
_OPTIONS = {"n": "-n", "within_km": "--within", "group": "--user"}
_MARKED = re.compile(r"(?<=<!-- breadth -->\n).*(?=<!-- end of breadth -->)", re.DOTALL)


def lopsided_city(folder, places=100_000, reviews=500_000):
    random = np.random.default_rng(0)

    def skewed(count, size):
        return (count * random.random(size) ** 3).astype(int)

    listings = {
        "item_id": np.arange(places),
        "name": [f"Place {x}" for x in np.minimum(np.arange(places), random.zipf(1.05, places))],
        "categories": [f"Restaurants;Kind {a};Kind {b}" for a, b in skewed(400, (places, 2))],
        "latitude": random.normal(40, 0.1, places),
        "longitude": random.normal(-75, 0.1, places),
        "price": random.integers(1, 5, places),
    }
    users = [skewed(reviews // 3, reviews) + 1, np.zeros(places // 5, int), np.arange(places)]
    items = [
        skewed(places, reviews),
        random.permutation(places)[: places // 5],
        np.zeros(places, int),
    ]
    users, items = np.concatenate(users), np.concatenate(items)
    stars = 3.7 + random.normal(0, 0.5, places)[items] + random.normal(0, 1, len(items))
    dates = np.datetime64("2015-01-01") + random.integers(0, 2500, len(items))
    table = {"user_id": users, "item_id": items, "rating": stars.round().clip(1, 5), "date": dates}
    folder.mkdir()
    pl.DataFrame(listings).write_csv(folder / "businesses.csv")
    pl.DataFrame(table).write_csv(folder / "reviews.csv")
    return folder


def requests_for(data):
    """Jobs that all three interfaces do: a command, and its fields."""
    catalog, lengths = data.catalog, data.histories.lengths
    usual, keenest = data.users.take(np.flatnonzero(lengths == 5)[:4]), data.users[lengths.argmax()]
    best_known = np.argsort(-data.item_counts)[:5]
    user, item = {"user": usual[0]}, catalog.ids[best_known[0]]
    near = catalog.coordinates[best_known[0]].tolist()
    return {
        "a stored user": ("recommend", user),
        "a stranger, by names": (
            "recommend",
            {"history": {catalog.name(x): 5 for x in best_known}},
        ),
        "the keenest user": ("recommend", {"user": keenest}),
        "a group of four": ("recommend", {"group": usual.to_list()}),
        "n = 100": ("recommend", user | {"n": 100}),
        "a tight filter": ("recommend", user | {"near": near, "within_km": 1.5, "max_price": 2}),
        "a high least chance": ("recommend", user | {"min_chance": 0.8}),
        "ranking by stars": ("recommend", user | {"ranking": "stars"}),
        "explain": ("explain", user | {"item": item}),
        "explain, the keenest user": ("explain", {"user": keenest, "item": item}),
    }


def words_for(fields):
    for name, value in fields.items():
        option = _OPTIONS.get(name, f"--{name.replace('_', '-')}")
        if name == "history":
            yield from (f"--rate={place}={stars}" for place, stars in value.items())
        elif name == "near":
            yield from (option, "{},{}".format(*value))
        else:
            for one in value if isinstance(value, list) else [value]:
                yield from (option, one)


def row(job, call=None, command=None, over_http=None):
    """Milliseconds: medians of warm calls, and the better of two whole processes."""
    figures = {"Job": job}
    for name, work in ("Python", call), ("Command", command), ("HTTP", over_http):
        if name == "Command" and work:
            seconds = timing.timed(lambda: timing.run([*AFIELD, *command]), 2, enough=3).best
        else:
            seconds = work and timing.timed(work, 15, enough=1).median
        figures[name] = seconds and 1000 * seconds
    return figures


def measure(folder, scratch):
    path, data = scratch / "model", afield.read(folder)
    model, table = afield.Recommender(), data.table()
    pairs, fresh = (
        table.sample(5_000, seed=0),
        table.tail(100).with_columns(user_id=pl.lit("new")),
    )
    users = data.users.series.sample(min(len(data.users), 10_000), seed=0)
    for name, frame in ("pairs", pairs), ("fresh", fresh), ("users", users.to_frame("user_id")):
        frame.write_csv(scratch / f"{name}.csv")
    out, grid = ["--output", scratch / "out.csv"], {"item_shrinkage": [2, 5, 10, 20]}
    yield row("read", lambda: afield.read(folder))
    yield row("inspect", lambda: afield.inspect(data), ["inspect", folder])
    yield row("fit", lambda: model.fit(data), ["fit", folder, "--output", path])
    yield row("save", lambda: model.save(path))
    yield row("load", lambda: afield.Recommender.load(path))
    yield row(
        "update, 100 reviews",
        lambda: afield.Recommender.load(path).update(fresh),
        ["update", path, scratch / "fresh.csv", "--output", scratch / "updated"],
    )
    yield row(
        "evaluate, 3 folds",
        lambda: afield.evaluate(data, folds=3),
        ["evaluate", folder, "--folds", 3],
    )
    yield row(
        "tune `baseline`, 4 cells",
        lambda: afield.tune(data, "baseline", grid),
        ["tune", folder, "--model", "baseline", "--grid", "item_shrinkage=2,5,10,20"],
    )
    yield row(
        f"lists for {len(users):,} users",
        lambda: list(model.recommend_each(users)),
        ["recommend", path, "--users", scratch / "users.csv", *out],
    )
    with serving(path) as (_, port), closing(http.client.HTTPConnection("127.0.0.1", port)) as link:

        def ask(route, body=None):
            link.request("POST" if body else "GET", route, body and json.dumps(body))
            if (reply := link.getresponse()).status != 200:
                raise RuntimeError(reply.read())
            return reply.read()

        body = {"pairs": pairs.select("user_id", "item_id").rows()}
        command = ["predict", path, scratch / "pairs.csv", *out]
        yield row(
            "predict, 5,000 pairs",
            lambda: model.predict(pairs),
            command,
            lambda: ask("/predict", body),
        )
        start = data.catalog.name(0)[:4]
        yield row(
            "search", lambda: model.search(start), None, lambda: ask(f"/search?q={start.strip()}")
        )
        for job, (name, fields) in requests_for(data).items():
            link.close()  # The server drops a connection that sits idle.
            yield row(
                job,
                lambda name=name, fields=fields: getattr(model, name)(**fields),
                [name, path, *words_for(fields)],
                lambda name=name, fields=fields: link.close() or ask(f"/{name}", fields),
            )


def first_run(scratch):
    """Seconds for the demo with nothing compiled, and then again."""
    empty = {"NUMBA_CACHE_DIR": os.fspath(scratch / "kernels")}
    return [timing.run([*AFIELD, "demo"], empty).seconds for _ in range(2)]


def main():
    parser = timing.parser(__doc__, folders=False)
    parser.add_argument("--write", type=Path, metavar="PAGE")
    page = parser.parse_args().write
    logging.getLogger("afield").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        cold, warm = first_run(scratch)
        start = min(timing.run([*AFIELD, "--help"]).seconds for _ in range(3))
        parts = [
            f"{timing.machine()}. `afield --help` takes {start:.2f} s. `afield demo` takes "
            f"{warm:.0f} s, and {cold:.0f} s on the first run, which compiles the kernels."
        ]
        for title, data in (
            ("A small town", timing.town(20_000)),
            ("A lopsided city", lopsided_city(scratch / "city")),
        ):
            read = afield.read(data)
            sizes = f"{len(read):,} reviews of {len(read.catalog):,} places"
            parts += [
                f"{title}, of {sizes}, in milliseconds:",
                timing.markdown(list(measure(data, scratch))),
            ]
            print(*parts[-2:], sep="\n\n", flush=True)
    print(parts[0])
    if page:
        page.write_text(_MARKED.sub(lambda _: "\n\n".join(parts) + "\n", page.read_text()))


if __name__ == "__main__":
    main()
