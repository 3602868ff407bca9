"""How many of the places that people went on to like do the lists foresee, beside implicit's ALS?

    python -m benchmarks.lists --peers PYTHON FOLDER... [--cut DATE]... [--category LABEL]

With no cut, a random fifth of the reviews is hidden. ALS gets the best of its settings for each
measure, chosen on the hidden reviews themselves, and afield's filter to new kinds. Nobody keeps a
cap on kinds.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import afield
from afield.data import splits
from afield.evaluation import hindsight, list_metrics
from benchmarks import timing

LENGTH = 10
REGULAR = 3


def als_lists(python, past, future):
    """For each setting: lists of any place, and lists of new kinds."""
    reviews, catalog = past.histories, past.catalog
    rows = past.users.codes(future.users)
    visited = past.matrix()[rows] != 0
    allowed = ~visited.toarray() & future.places["offered"].to_numpy()
    kinds = catalog.kinds.matrix()
    new = ((visited @ kinds @ kinds.T).toarray() == 0) & (kinds.sum(axis=1) > 0)
    with tempfile.TemporaryDirectory() as folder:
        ages = np.nan_to_num(past.last_day - reviews.days)
        np.savez(Path(folder) / "reviews", users=reviews.owners, items=reviews.items, ages=ages)
        names, _ = timing.peer(python, Path(__file__).with_name("lists_peer.py"), folder)
        for name in names:
            factors = np.load(Path(folder) / name)
            scores = factors["users"][rows] @ factors["items"].T
            yield [
                top(scores, mask, future.users, catalog.ids) for mask in (allowed, allowed & new)
            ]


def top(scores, allowed, users, ids):
    best = np.argsort(np.where(allowed, -scores, np.inf), axis=1)[:, :LENGTH]
    person, rank = np.nonzero(np.take_along_axis(allowed, best, axis=1))
    columns = users.gather(person), rank + 1, ids.take(best[person, rank])
    return pl.DataFrame(dict(zip(("user_id", "rank", "item_id"), columns, strict=True)))


def figures(future, liked, new):
    """From lists of any place and lists of new kinds."""
    regular = pl.col("reviews") >= REGULAR
    liked, new = future.score(liked, LENGTH), future.score(new, LENGTH)

    def measure(scores, name):
        return list_metrics.summary(scores)[name][0] if len(scores) else None

    return {
        "Liked": measure(liked.filter(regular), "recall"),
        "Liked and new": measure(new.filter(regular), "new_recall"),
        "The same, newcomers": measure(new.filter(~regular), "new_recall"),
        "Let-downs": measure(new, "letdown_share"),
        "Places listed": new["items"].explode().drop_nulls().n_unique(),
    }


def compare(data, split, options):
    past = hindsight.as_it_stood(data.where(split.train))
    future = hindsight.future_of(past, data.where(split.test).table(), options.category)
    model = afield.Recommender().fit(past)
    fields = {"category": options.category, "max_per_category": LENGTH, "n": LENGTH}
    for name, ranking in ("afield", "visits"), ("popularity", "popular"):
        lists = (
            pl.concat(model.recommend_each(future.users, adventure=a, ranking=ranking, **fields))
            for a in (0, 1)
        )
        yield {"Ranker": name, **figures(future, *lists)}
    if options.peers:
        trials = [figures(future, *lists) for lists in als_lists(options.peers, past, future)]
        best = max(trials, key=lambda trial: trial["Liked and new"] or 0)
        for name in "Liked", "The same, newcomers":
            best[name] = max(trial[name] or 0 for trial in trials) or None
        yield {"Ranker": "implicit's ALS, tuned", **best}


def main():
    parser = timing.parser(__doc__, peers=True)
    parser.add_argument("--cut", action="append", default=[])
    parser.add_argument("--category", action="append", default=[])
    options = parser.parse_args()
    for folder in options.folders:
        data = afield.read(folder)
        chosen = splits.by_date(data, options.cut) if options.cut else splits.k_fold(data, 5)[:1]
        rows = [{"Hidden": x.name, **row} for x in chosen for row in compare(data, x, options)]
        timing.table(rows, f"{folder.name}: recall at {LENGTH}")


if __name__ == "__main__":
    main()
