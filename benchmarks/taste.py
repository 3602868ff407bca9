"""The figures in docs/taste.md: what each part contributes, calibration, and the cost of a fit.

    python -m benchmarks.taste FOLDER... [--only parts calibration myfm growth] [--peers PYTHON]

A third of the reviews is held out at random. `myfm` races the first folder; `growth` needs none.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
from scipy import sparse

import afield
from afield.data import splits
from afield.evaluation.star_metrics import errors
from afield.ratings.contract import Queries
from afield.ratings.star_model import StarModel
from afield.ratings.taste.rule import Part
from benchmarks import timing

TABLES = ("parts", "calibration", "myfm", "growth")
PHOENIX = 194_000

# Prints the seconds of a fit, and the most bytes that it held at once.
_GROWTH = """
import json, sys, tracemalloc
import afield
from afield.demo.town import make_town
from benchmarks import timing
data = make_town(reviews=int(sys.argv[1]), regions=int(sys.argv[2])).dataset()
afield.star_model("taste").fit(make_town(reviews=2000).dataset())
tracemalloc.start()
afield.star_model("taste").fit(data)
peak = tracemalloc.get_traced_memory()[1]
tracemalloc.stop()
print(json.dumps([timing.timed(lambda: afield.star_model("taste").fit(data)).best, peak]))
"""


def rmse(model: StarModel, data: afield.Dataset, split: splits.Split) -> float:
    unseen = data.histories.where(split.test)
    return errors(model.fit(data.where(split.train)).predict_reviews(unseen), unseen.ratings)[0]


def parts(sets: dict[str, afield.Dataset]) -> Iterator[dict]:
    def scores(name: str, **settings: object) -> np.ndarray:
        model = afield.star_model(name, **settings)
        return np.array([rmse(model, data, splits.k_fold(data, 3)[0]) for data in sets.values()])

    def row(label: str, figures: np.ndarray, form: str) -> dict:
        return {"": label} | {name: f"{x:{form}}" for name, x in zip(sets, figures, strict=True)}

    whole = scores("taste")
    yield row("`baseline`", scores("baseline"), ".4f")
    yield row("`taste`", whole, ".4f")
    for part in get_args(Part):
        yield row(f"without `{part}`", scores("taste", without=part) - whole, "+z.4f")


def calibration(name: str, data: afield.Dataset) -> Iterator[dict]:
    cuts = splits.usual_cuts(data)[-2:-1]
    for split in [splits.k_fold(data, 3)[0], *(splits.by_date(data, cuts) if cuts else [])]:
        known, unseen = data.where(split.train), data.histories.where(split.test)
        asked = replace(Queries.of(known.histories, unseen.starts, unseen.items), days=unseen.days)
        forecast = afield.star_model("taste").fit(known).forecast(asked)
        chance, liked = forecast.chance_liked, unseen.ratings >= data.scale.liked
        gaps = np.bincount(np.minimum(chance * 10, 9).astype(int), chance - liked)
        yield {
            "data": name,
            "held out": "a random third" if split.name == "fold 1" else f"from {split.name}",
            "RMSE": f"{errors(forecast.stars, unseen.ratings)[0]:.4f}",
            "calibration error": f"{np.abs(gaps).sum() / len(chance):.3f}",
            "liked, where chance ≥ 0.8": f"{liked[chance >= 0.8].mean():.3f}",
            "their mean chance": f"{chance[chance >= 0.8].mean():.3f}",
        }


def beside_myfm(data: afield.Dataset, peers: str) -> Iterator[dict]:
    split = splits.k_fold(data, 3)[0]
    known = data.where(split.train)
    ours = rmse(afield.star_model("taste"), data, split)
    took = timing.timed(lambda: afield.star_model("taste").fit(known))
    yield {"model": "afield taste", "RMSE": f"{ours:.4f}", "fit, s": took.best, "CPU, s": took.cpu}
    with tempfile.TemporaryDirectory() as folder:
        _write_design(data, split, Path(folder))
        theirs = timing.peer(peers, Path(__file__).with_name("taste_myfm.py"), folder)[0]
        answers = np.load(Path(folder) / "answers.npy").clip(data.scale.low, data.scale.high)
    yield {
        "model": "myFM, rank 10, 200 sweeps",
        "RMSE": f"{errors(answers, data.histories.ratings[split.test])[0]:.4f}",
        "fit, s": theirs["seconds"],
        "CPU, s": theirs["cpu"],
        "fit / ours": theirs["seconds"] / took.best,
    }


def _write_design(data: afield.Dataset, split: splits.Split, folder: Path) -> None:
    """myFM is given ids, who rated what, categories, chain, city and the review's quarter."""
    from sklearn.preprocessing import normalize

    def one_hot(codes: np.ndarray) -> sparse.csr_array:
        column = np.unique(codes, return_inverse=True)[1]
        return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), column)))

    reviews, catalog, known = data.histories, data.catalog, data.where(split.train)
    visits = known.matrix(np.ones(len(known)))
    tags = [normalize(x.matrix()) for x in (catalog.labels, catalog.cities) if len(x.names)]
    places = [sparse.eye_array(len(catalog)), normalize(visits.T), one_hot(catalog.chain), *tags]
    sides = {
        "quarters": [one_hot(np.nan_to_num(reviews.days) // (365.25 / 4))],
        "people": [sparse.eye_array(len(reviews)), normalize(visits)],
        "places": places,
    }
    for name, blocks in sides.items():
        sparse.save_npz(folder / name, sparse.hstack(blocks, "csr", np.float64))
    groups = [block.shape[1] for blocks in sides.values() for block in blocks]
    rows = {"users": reviews.owners, "items": reviews.items, "ratings": reviews.ratings}
    np.savez(folder / "reviews", **rows, train=split.train, test=split.test, groups=groups)


def growth(reviews: int) -> Iterator[dict]:
    first = None
    for times in 1, 10:
        done = timing.run([sys.executable, "-c", _GROWTH, reviews * times, times])
        seconds, peak = json.loads(done.output)
        first = first or (seconds, peak)
        yield {
            "made-up reviews": reviews * times,
            "fit, s": seconds,
            "time, x": seconds / first[0],
            "the fit's peak, MB": peak / 2**20,
            "memory, x": peak / first[1],
        }


def main() -> None:
    parser = timing.parser(__doc__, peers=True)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--reviews", type=int, default=PHOENIX, help="where `growth` starts")
    asked = parser.parse_args()
    sets = {folder.name: afield.read(folder) for folder in asked.folders}
    print(timing.machine())
    if "parts" in asked.only and sets:
        timing.table(list(parts(sets)), "RMSE, and its rise without each part")
    if "calibration" in asked.only and sets:
        timing.table([row for x in sets.items() for row in calibration(*x)], "The chance of liking")
    if "myfm" in asked.only and sets and asked.peers:
        name, data = next(iter(sets.items()))
        timing.table(list(beside_myfm(data, asked.peers)), f"Beside myFM on {name}")
    if "growth" in asked.only:
        timing.table(list(growth(asked.reviews)), "Ten times the data")


if __name__ == "__main__":
    main()
