"""A small neural network: one layer of rectifiers beside a linear path, trained under any loss."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from afield.runtime import threads
from afield.runtime.kernels import kernel
from afield.runtime.lanes import LANES, filled, load, maximum, store

# Given a batch's outputs and its positions in the inputs: each case's d loss / d outputs.
Slope = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Network:
    """outputs = x @ linear + max(x @ inner, 0) @ outer, where x is the inputs and then a 1."""

    linear: np.ndarray
    inner: np.ndarray
    outer: np.ndarray

    @classmethod
    def learn(
        cls,
        inputs: np.ndarray,
        slope: Slope,
        outputs: int,
        *,
        hidden: int = 32,
        steps: int = 2000,
        batch: int = 256,
        rate: float = 0.01,
        penalty: float = 10.0,
        linear_penalty: float = 1.0,
        least_spread: float = 0.0,
        seed: int = 0,
    ) -> "Network":
        """Minimise the cases' total loss plus penalty / 2 x the squared weights, by Adam.

        `inputs` is cases by features, or cases by members by features where a loss compares the
        members of a list. Features are standardised here, and the penalties apply on that scale.
        A feature that varies by less than `least_spread` is magnified only as if it varied so much.
        The step shrinks in a straight line from `rate` to nothing. Outputs start at zero.
        """
        rng = np.random.default_rng(seed)
        width = inputs.shape[-1] + 1
        mean, scale = standardiser(inputs.reshape(-1, width - 1))
        standard = mean, scale / np.maximum(scale * least_spread, 1)
        shapes = (width, outputs), (width, hidden), (hidden, outputs)
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        flat = np.zeros((5, ends[-1]), np.float32)
        weights, gradient, penalties, speed, energy = flat
        (linear, inner, outer), slopes, costs = (
            [part.reshape(shape) for part, shape in zip(np.split(row, ends), shapes, strict=False)]
            for row in flat[:3]
        )
        inner[:] = rng.normal(0, width**-0.5, inner.shape)
        penalties[:] = penalty / len(inputs)
        costs[0][:] = linear_penalty / len(inputs)
        batch = min(batch, len(inputs))
        rounds = -(-steps * batch // len(inputs))
        order = np.concatenate([rng.permutation(len(inputs)) for _ in range(rounds)])
        ready = np.ones((*inputs.shape[:-1], width), np.float32)
        np.subtract(inputs, standard[0], out=ready[..., :-1])
        ready[..., :-1] *= standard[1]
        with threads.serial_blas():
            for step, cases in enumerate(order[: steps * batch].reshape(steps, batch), start=1):
                x = ready.take(cases, axis=0).reshape(-1, width)
                units = np.maximum(x @ inner, 0)
                given = (x @ linear + units @ outer).reshape(batch, *inputs.shape[1:-1], outputs)
                back = slope(given, cases).reshape(-1, outputs).astype(np.float32) / batch
                np.matmul(x.T, back, out=slopes[0])
                np.matmul(x.T, (back @ outer.T) * (units > 0), out=slopes[1])
                np.matmul(units.T, back, out=slopes[2])
                size = rate * (1 - (step - 1) / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
                _adam(weights, gradient, penalties, speed, energy, size)
        return cls(_on_raw(linear, *standard), _on_raw(inner, *standard), outer.copy())

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Rows by outputs, on this thread. A row's answer does not depend on the other rows."""
        rows = np.ascontiguousarray(inputs, np.float32)
        return _forward(rows, *self._blocks, self.outer.shape[1])

    def plus(self, linear: np.ndarray) -> "Network":
        """With more weights added to the linear path."""
        return replace(self, linear=(self.linear + linear).astype(np.float32))

    @cached_property
    def _blocks(self) -> tuple[np.ndarray, np.ndarray]:
        """Both layers in blocks of `LANES` columns; the second reads the units and then x."""
        inner = _blocked(self.inner, 2 * LANES)
        outer = np.pad(self.outer, ((0, -len(self.outer) % (2 * LANES)), (0, 0)))
        return inner, _blocked(np.vstack([outer, self.linear]), LANES)


def standardiser(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean, and what brings its spread to one. A constant feature is ignored."""
    sample = rows[:: 1 + len(rows) // 100_000].astype(np.float64)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    varies = spread > 1e-4 * np.maximum(np.abs(mean), 1e-2)
    return mean.astype(np.float32), (varies / np.where(varies, spread, 1)).astype(np.float32)


def _on_raw(weights: np.ndarray, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The weights that give the same sums from features that were not standardised."""
    scaled = weights[:-1] * scale[:, None]
    return np.vstack([scaled, weights[-1] - (scaled * mean[:, None]).sum(axis=0)])


def _blocked(weights: np.ndarray, multiple: int) -> np.ndarray:
    padded = np.pad(weights, ((0, 0), (0, -weights.shape[1] % multiple)))
    blocks = padded.reshape(len(weights), -1, LANES).swapaxes(0, 1)
    return np.ascontiguousarray(blocks, np.float32).reshape(-1, LANES)


@kernel
def _adam(
    weights: np.ndarray,
    gradient: np.ndarray,
    penalties: np.ndarray,
    speed: np.ndarray,
    energy: np.ndarray,
    size: float,
) -> None:
    for at in range(len(weights)):
        slope = gradient[at] + penalties[at] * weights[at]
        speed[at] += 0.1 * (slope - speed[at])
        energy[at] += 0.01 * (slope * slope + 1e-16 - energy[at])
        moved = weights[at] - size * speed[at] / np.sqrt(energy[at])
        # Weights that die away would become subnormal numbers, which are very slow to multiply.
        weights[at] = moved if abs(moved) > 1e-9 else 0


@kernel
def _forward(inputs: np.ndarray, inner: np.ndarray, outer: np.ndarray, outputs: int) -> np.ndarray:
    count, width = inputs.shape
    blocks = len(inner) // (width + 1)
    depth = blocks * LANES + width + 1
    units = np.empty((blocks, LANES), np.float32)
    result = np.empty((count, outputs), np.float32)
    for row in range(count):
        # Sums run side by side, because each addition must wait for the last one in its own sum.
        for block in range(0, blocks, 2):
            left, right = block * (width + 1), (block + 1) * (width + 1)
            first, second = load(inner, left + width), load(inner, right + width)
            for at in range(width):
                first += load(inner, left + at) * inputs[row, at]
                second += load(inner, right + at) * inputs[row, at]
            store(units, block, maximum(first, filled(0)))
            store(units, block + 1, maximum(second, filled(0)))
        for column in range(0, outputs, LANES):
            top = column // LANES * depth
            first, second = load(outer, top + depth - 1), filled(0)
            for at in range(width):
                first += load(outer, top + blocks * LANES + at) * inputs[row, at]
            for block in range(blocks):
                for lane in range(LANES):
                    second += load(outer, top + block * LANES + lane) * units[block, lane]
            first += second
            for lane in range(min(LANES, outputs - column)):
                result[row, column + lane] = first[lane]
    return result
