"""Each learner, kept as arrays, predicts what the library does."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVR

from afield.features.regressors import svm
from afield.features.regressors.forest import Forest
from afield.features.regressors.linear import Linear
from afield.features.regressors.mlp import Mlp
from afield.features.regressors.naive_bayes import Bayes, BayesSettings
from afield.features.regressors.svm import Svm

RNG = np.random.default_rng(0)
INPUTS, UNSEEN = (RNG.uniform(-1, 1, (2, 3000, 4)) * (1, 1, 30, 0.1) + 2).astype(np.float32)


def truth(inputs):
    return 3 * (inputs[:, 0] - 2) * (inputs[:, 1] - 2) + (inputs[:, 2] - 2) / 60


TARGETS = (truth(INPUTS) + RNG.normal(0, 0.2, len(INPUTS))).astype(np.float32)


def learned(kind, cases=None, **settings):
    return kind.learn(INPUTS[:cases], TARGETS[:cases], kind.Settings(**settings), 0)


def test_linear_is_ridge_regression():
    theirs = make_pipeline(StandardScaler(), Ridge(50)).fit(INPUTS, TARGETS).predict(UNSEEN)
    np.testing.assert_allclose(learned(Linear, penalty=50)(UNSEEN), theirs, atol=1e-4)


def test_svm_is_support_vector_regression_with_a_cubic_kernel(monkeypatch):
    monkeypatch.setattr(svm, "_CASES_AT_ONCE", 64)
    kernel = Nystroem("poly", gamma=1 / 4, degree=3, coef0=1, n_components=200, random_state=0)
    loss = {"loss": "squared_epsilon_insensitive", "epsilon": 0.3, "dual": False, "tol": 1e-9}
    theirs = make_pipeline(StandardScaler(), kernel, LinearSVR(C=2, fit_intercept=False, **loss))
    theirs.fit(INPUTS[:200].astype(float), TARGETS[:200])
    ours = learned(Svm, 200, cost=2, gamma=1, epsilon=0.3)
    np.testing.assert_allclose(ours(UNSEEN), theirs.predict(UNSEEN.astype(float)), atol=2e-3)


def test_forest_walks_scikit_learns_trees():
    theirs = RandomForestRegressor(3, random_state=0).fit(INPUTS, TARGETS)
    ours = Forest.of(theirs)
    np.testing.assert_allclose(ours(UNSEEN), theirs.predict(UNSEEN), atol=1e-9)
    np.testing.assert_allclose(ours.first(1)(UNSEEN), theirs[0].predict(UNSEEN), atol=1e-9)


def test_bayes_at_full_trust_is_the_textbooks():
    labels = np.digitize(TARGETS, [-0.5, 0.5])
    ours = Bayes.learn(INPUTS, labels, 3, BayesSettings(trust=1))
    seen, unseen = ((x[:, :, None] > ours.edges).sum(axis=2) for x in (INPUTS, UNSEEN))
    theirs = CategoricalNB().fit(seen, labels).predict_proba(unseen)
    np.testing.assert_allclose(ours(UNSEEN), theirs, atol=1e-5)


def test_bayes_learns_not_to_count_a_repeated_feature_again():
    labels = np.digitize(TARGETS, [0])
    once, often = (
        Bayes.learn(INPUTS[:, columns], labels, 2, BayesSettings())(UNSEEN[:, columns])
        for columns in ([2], [2] * 6)
    )
    np.testing.assert_allclose(often, once, atol=0.03)


@pytest.mark.parametrize("kind", [Svm, Forest, Mlp])
def test_curved_learners_find_what_a_line_cannot(kind):
    errors = [np.std(learned(each)(UNSEEN) - truth(UNSEEN)) for each in (kind, Linear)]
    assert errors[0] < 0.7 * errors[1]
