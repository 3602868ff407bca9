"""Every star model by name. A model's module is imported only when it is used."""

from typing import TYPE_CHECKING

from afield.errors import registered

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
    return registered("model", name, "afield.ratings", MODELS)
