import numpy as np
import pytest

from afield.features.network import Network


@pytest.mark.parametrize(("width", "hidden", "outputs"), [(1, 1, 1), (7, 32, 5), (20, 40, 21)])
def test_the_kernel_matches_the_formula(width, hidden, outputs):
    rng = np.random.default_rng(0)
    shapes = (width + 1, outputs), (width + 1, hidden), (hidden, outputs)
    linear, inner, outer = (rng.normal(size=shape).astype(np.float32) for shape in shapes)
    inputs = rng.normal(size=(9, width))
    x = np.column_stack([inputs, np.ones(9)])
    expected = x @ linear + np.maximum(x @ inner, 0) @ outer
    np.testing.assert_allclose(Network(linear, inner, outer)(inputs), expected, atol=1e-3)


def test_it_learns_a_product_from_features_on_any_scale():
    plain = np.random.default_rng(0).normal(size=(4000, 2))
    target = plain[:, :1] * plain[:, 1:]
    inputs = np.column_stack([plain * (1000, 0.01) + (5000, 0), np.full(4000, 3.0)])
    network = Network.learn(inputs, lambda given, cases: given - target[cases], 1, steps=600)
    assert np.std(network(inputs) - target) < 0.2


def test_it_learns_to_pick_from_lists():
    inputs = np.random.default_rng(0).normal(size=(1000, 5, 2))
    best = np.abs(inputs[..., 0]).argmin(axis=1)

    def slope(given, cases):
        odds = np.exp(given[..., 0] - given.max(axis=1))
        return odds / odds.sum(axis=1, keepdims=True) - np.eye(5)[best[cases]]

    network = Network.learn(inputs, slope, 1, steps=400, batch=64, penalty=1)
    assert np.mean(network(inputs.reshape(-1, 2)).reshape(-1, 5).argmax(axis=1) == best) > 0.85
