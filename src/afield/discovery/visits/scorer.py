"""A linear blend of the signals plus one hidden layer, fitted by a softmax over each example."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from afield.data import runs
from afield.discovery.visits.lessons import Lessons
from afield.runtime.threads import spans

H = dict(hidden=32, epochs=6, batch=64, rate=0.01, decay=0.02, power=0.5)


@dataclass(frozen=True, eq=False)
class Scorer:
    first: np.ndarray
    bias: np.ndarray
    second: np.ndarray
    linear: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.linear + np.maximum(rows @ self.first + self.bias, 0) @ self.second

    @classmethod
    def learn(cls, lessons: Lessons, seed: int) -> Self:
        random = np.random.default_rng(seed)
        mean, spread = (
            lessons.signals.mean(0, dtype=np.float64).astype(np.float32),
            lessons.signals[::7].std(0) + np.float32(1e-2),
        )
        x = (lessons.signals - mean) / spread
        f, h = x.shape[1], H["hidden"]
        params = [
            (random.standard_normal((f, h)) / np.sqrt(f)).astype(np.float32),
            np.zeros(h, np.float32),
            np.zeros(h, np.float32),
            np.zeros(f, np.float32),
        ]
        m = [np.zeros_like(p) for p in params]
        v = [np.zeros_like(p) for p in params]
        n = len(lessons.starts) - 1
        batches = spans(n, H["batch"])
        steps = H["epochs"] * len(batches)
        t = 0
        for _ in range(H["epochs"]):
            order = random.permutation(n)
            for a, b in batches:
                starts, rows = runs.gather(lessons.starts, order[a:b])
                xb = x.take(rows, axis=0)
                y = lessons.visited[rows].astype(np.float32)
                sizes = np.diff(starts)
                hid = np.maximum(xb @ params[0] + params[1], 0)
                s = xb @ params[3] + hid @ params[2] + lessons.standing_for[rows]
                e = np.exp(s - np.maximum.reduceat(s, starts[:-1]).repeat(sizes))
                k = np.add.reduceat(y, starts[:-1])
                g = (
                    (e * (k / np.add.reduceat(e, starts[:-1])).repeat(sizes) - y)
                    * (k ** -H["power"]).repeat(sizes)
                    / (b - a)
                )
                gh = (hid > 0) * g[:, None]
                grads = [(xb.T @ gh) * params[2], gh.sum(0) * params[2], g @ hid, g @ xb]
                t += 1
                rate = H["rate"] * min(1, 2 * (1 - t / (steps + 1)))
                for i, (p, gr) in enumerate(zip(params, grads)):
                    m[i] += 0.1 * (gr - m[i])
                    v[i] += 0.01 * (gr * gr - v[i])
                    p -= rate * (
                        m[i] / (1 - 0.9**t) / (np.sqrt(v[i] / (1 - 0.99**t)) + 1e-8)
                        + (H["decay"] * p if i in (0, 2) else 0)
                    )
        first = params[0] / spread[:, None]
        return cls(first, params[1] - mean @ first, params[2], params[3] / spread)
