"""One library's model, fitted and tested in a process of its own. `star_peers` runs this.

Each contender first loads the ratings into its library's own structure, off the clock, and then
gives a call that fits and a call that predicts the test pairs from their ids.
"""

import argparse
import json
from dataclasses import replace

import numpy as np

from benchmarks.timing import timed

K, CAP = 40, 200


def with_afield(task):
    import polars as pl

    import afield
    from afield.runtime import threads

    threads.set_threads(task.threads)
    data = afield.read(task.train)
    pairs = pl.read_parquet(task.test, columns=["user_id", "item_id"])
    sizes = {"factors": task.factors, "epochs": task.epochs} if task.factors else {}
    settings = {"k": K, "cap": CAP} if task.model == "item-knn" else sizes

    def fit():
        uncached = replace(data, histories=replace(data.histories))
        return afield.star_model(task.model, **settings).fit(uncached)

    fit().predict(pairs)  # Loads the compiled kernels, as an import does for the others.
    return fit, lambda model: model.predict(pairs), lambda table: table["prediction"]


def with_surprise(task):
    import surprise

    train, test = _frames(task)
    reader = surprise.Reader(rating_scale=(train["rating"].min(), train["rating"].max()))
    data = surprise.Dataset.load_from_df(train, reader).build_full_trainset()
    pairs = list(test.itertuples(index=False, name=None))
    sizes = {"n_factors": task.factors, "n_epochs": task.epochs, "random_state": 0}
    similarity = {"name": "pearson_baseline", "user_based": False}
    make = {
        "BaselineOnly": lambda: surprise.BaselineOnly(verbose=False),
        "SVD": lambda: surprise.SVD(**sizes),
        "SVD++": lambda: surprise.SVDpp(**sizes, cache_ratings=True),
        "KNNBaseline": lambda: surprise.KNNBaseline(K, sim_options=similarity, verbose=False),
    }[task.model]
    return lambda: make().fit(data), lambda model: model.test(pairs), lambda x: [p.est for p in x]


def with_cornac(task):
    import cornac

    train, test = _frames(task)
    data = cornac.data.Dataset.from_uir(list(train.itertuples(index=False, name=None)))

    def fit():
        # A seed would hold it to one thread.
        model = cornac.models.MF(k=task.factors, max_iter=task.epochs, num_threads=task.threads)
        return model.fit(data)

    def stars(model):
        # Its own call gives up on a pair with an unknown id; this keeps the other one's bias.
        u = test["user_id"].map(data.uid_map).fillna(-1).to_numpy(int)
        i = test["item_id"].map(data.iid_map).fillna(-1).to_numpy(int)
        products = (model.u_factors[u] * model.i_factors[i]).sum(axis=1) * (u >= 0) * (i >= 0)
        biases = model.u_biases[u] * (u >= 0) + model.i_biases[i] * (i >= 0)
        return np.clip(model.global_mean + biases + products, data.min_rating, data.max_rating)

    return fit, None, stars


def with_lenskit(task):
    from lenskit.basic import BiasScorer
    from lenskit.data import ItemList, RecQuery, from_interactions_df
    from lenskit.knn import ItemKNNScorer
    from lenskit.parallel import initialize

    initialize(threads=task.threads)
    train, test = _frames(task)
    data = from_interactions_df(train)

    def fit():
        model = ItemKNNScorer(max_nbrs=K, save_nbrs=CAP)
        model.train(data)
        return model

    def stars(model):
        # It gives no answer without a neighbour; its own pipelines then fall back on biases.
        fallback = BiasScorer(damping=5)
        fallback.train(data)
        bias = fallback.model_
        u = data.users.numbers(test["user_id"], missing="negative")
        i = data.items.numbers(test["item_id"], missing="negative")
        found = bias.global_bias + bias.user_biases[u] * (u >= 0) + bias.item_biases[i] * (i >= 0)
        for user, rows in test[(u >= 0) & (i >= 0)].groupby("user_id").groups.items():
            query = RecQuery(user_id=user, user_items=data.user_row(user))
            scores = model(query, ItemList(item_nums=i[rows], vocabulary=data.items)).scores()
            found[rows] = np.where(np.isnan(scores), found[rows], scores)
        return np.clip(found, train["rating"].min(), train["rating"].max())

    return fit, None, stars


def _frames(task):
    import pandas as pd

    return (pd.read_parquet(path).astype({"rating": float}) for path in (task.train, task.test))


LIBRARIES = {
    "afield": with_afield,
    "Surprise": with_surprise,
    "Cornac": with_cornac,
    "LensKit": with_lenskit,
}


def main():
    task = argparse.Namespace(**json.loads(_arguments().task))
    fit, predict, stars = LIBRARIES[task.library](task)
    fitted = timed(fit, 7, enough=2)
    predicted = predict and timed(lambda: predict(fitted.result), 25, enough=1)
    np.save(task.answers, np.asarray(stars((predicted or fitted).result), float))
    took = {"fit": fitted.best, "fit CPU": fitted.cpu, "predict": predicted and predicted.best}
    print(json.dumps(took))


def _arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", help="JSON that names the library, the model and the files")
    return parser.parse_args()


if __name__ == "__main__":
    main()
