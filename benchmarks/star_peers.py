"""afield's star models beside Surprise's, Cornac's and LensKit's, on the same split.

    python -m benchmarks.star_peers FOLDER... --peers PYTHON [--only svd item-knn]

Each model runs in a process of its own, with the same factors and epochs as its peers. Times are
the best of several runs and leave out loading the data. Memory is the whole process's peak.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import afield
from afield.data.splits import k_fold
from afield.demo.town import make_town
from afield.evaluation.star_metrics import errors
from benchmarks import timing

CONTENDERS = Path(__file__).with_name("star_contenders.py")
TEN_PHOENIXES = 1_940_000
MOST_PAIRS = 40_000
# Surprise keeps several dense squares of places, about 40 bytes for each pair.
MOST_DENSE_PLACES = 15_000

# Our model: factors, epochs (Surprise's defaults), and its peers.
RACES = {
    "baseline": (None, None, ["Surprise BaselineOnly"]),
    "svd": (100, 20, ["Cornac MF", "Surprise SVD"]),
    "hybrid": (20, 20, ["Surprise SVD++"]),
    "item-knn": (None, None, ["LensKit ItemKNN", "Surprise KNNBaseline"]),
}


def races(data: afield.Dataset, models: list[str], peers: str, threads: int) -> Iterator[dict]:
    split = k_fold(data, 5)[0]
    train, test = (
        data.where(part).table().drop("date").sample(fraction=1, shuffle=True, seed=0)
        for part in (split.train, split.test)
    )
    test = test.head(MOST_PAIRS)
    with tempfile.TemporaryDirectory() as folder:
        files = {name: f"{folder}/{name}.parquet" for name in ("train", "test")}
        train.write_parquet(files["train"])
        test.write_parquet(files["test"])
        files["answers"] = f"{folder}/answers.npy"
        for ours in models:
            factors, epochs, rivals = RACES[ours]
            first = None
            for contender in [f"afield {ours}", *(rivals if peers else [])]:
                row = {"model": contender, "factors x epochs": factors and f"{factors} x {epochs}"}
                if "KNNBaseline" in contender and train["item_id"].n_unique() > MOST_DENSE_PLACES:
                    yield {**row, "RMSE": "too many places"}
                    continue
                library, model = contender.split()
                task = {"library": library, "model": model, "factors": factors, "epochs": epochs}
                python = sys.executable if library == "afield" else peers
                described = json.dumps({**task, **files, "threads": threads})
                took, run = timing.peer(python, CONTENDERS, described)
                print(f"{contender}: {took}, {run.seconds:.0f} s in all", file=sys.stderr)
                first = first or took
                rmse = errors(np.load(files["answers"]), test["rating"].to_numpy())[0]
                rival, predict = took is not first, took["predict"]
                yield row | {
                    "RMSE": f"{rmse:.4f}",
                    "fit, s": took["fit"],
                    "fit / ours": took["fit"] / first["fit"] if rival else None,
                    "µs a pair": predict and predict / test.height * 1e6,
                    "predict / ours": predict / first["predict"] if rival and predict else None,
                    "peak MB": run.peak_mb,
                }


def main() -> None:
    parser = timing.parser(__doc__, peers=True)
    parser.add_argument("--only", nargs="+", choices=list(RACES), default=list(RACES))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--generated", type=int, default=TEN_PHOENIXES, help="reviews in a made-up set; 0 for none"
    )
    asked = parser.parse_args()
    print(f"{timing.machine()}; {asked.threads} threads where a library uses them.")

    def show(name: str, data: afield.Dataset) -> None:
        sizes = f"{len(data):,} ratings, {len(data.users):,} users, {len(data.catalog):,} places"
        timing.table(list(races(data, asked.only, asked.peers, asked.threads)), f"{name}: {sizes}")

    for folder in asked.folders:
        show(folder.name, afield.read(folder))
    if asked.generated:
        show("generated", make_town(reviews=asked.generated, regions=10).dataset())


if __name__ == "__main__":
    main()
