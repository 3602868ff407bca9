import numba
import numpy as np

from afield.runtime import lanes


@numba.njit
def worked(table):
    a, b = lanes.load(table, 0), lanes.load(table, 1)
    square = lanes.less_outer(lanes.diagonal_square(a), a, b)
    lanes.store(table, 2, (2 - a) * b / 3 + lanes.filled(a[5]))
    lanes.store(table, 3, lanes.times(b, square))
    lanes.store(table, 4, lanes.diagonal(lanes.sizes(square)))
    lanes.store(table, 5, lanes.root(lanes.maximum(a, lanes.filled(0))) * lanes.dot(a, b))
    lanes.store(table, 6, lanes.joined(lanes.vector_of((True, 2, 0.5)), b))


def test_each_operation_matches_numpy():
    table = np.random.default_rng(0).normal(size=(7, lanes.LANES)).astype(np.float32)
    a, b = table[:2]
    square = np.diag(a) - np.outer(a, b)
    expected = [
        (2 - a) * b / 3 + a[5],
        b @ square,
        abs(np.diag(square)),
        a.clip(0) ** 0.5 * (a @ b),
    ]
    expected.append([1, 2, 0.5, 0, 0, 0, 0, 0, *b[:8]])
    worked(table)
    np.testing.assert_allclose(table[2:], expected, atol=1e-4)
