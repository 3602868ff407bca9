"""Every star model by name. A model's module is imported only when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING

from afield.errors import AfieldError, closest

if TYPE_CHECKING:
    from afield.ratings.contract import Rule

DEFAULT = "taste"

MODELS = {
    "taste": "taste.rule.Taste",
    "baseline": "baseline.Baseline",
    "item-knn": "item_knn.ItemKnn",
    "svd": "svd.Svd",
    "category": "category.Category",
    "hybrid": "hybrid.Hybrid",
    "user-mean": "user_mean.UserMean",
    "user-knn": "user_knn.UserKnn",
    "linear": "regression.LinearStars",
    "svm": "regression.SvmStars",
    "forest": "regression.ForestStars",
    "mlp": "regression.MlpStars",
    "naive-bayes": "naive_bayes.NaiveBayes",
    "content": "content.Content",
}


def rule_named(name: str) -> "type[Rule]":
    if name not in MODELS:
        hint = closest(name, MODELS, limit=1)
        raise AfieldError(f"No model is called {name!r}.{hint} Choose from: {', '.join(MODELS)}.")
    module, _, rule = MODELS[name].rpartition(".")
    return getattr(import_module(f"afield.ratings.{module}"), rule)
