"""Seconds for the random feature solve of elm_bench.lua, in NumPy and SciPy.

usage: elm_scipy.py FEATURES gelsy|gelsd
Prints the seconds and the largest error.
"""

import sys
import time

import numpy as np
from scipy.linalg import lstsq


def g(s, bend=False):
    a, b = 1.5 * np.cos(np.pi * s + 2 * np.pi / 5), 2 * np.cos(2 * np.pi * s - np.pi / 5)
    return -np.pi**2 * (a + 4 * b) if bend else a + b


def grid(s):
    return np.stack(np.meshgrid(s, s), -1).reshape(-1, 2)


def solve(count, driver, seed):
    start = time.perf_counter()
    rng = np.random.default_rng(seed)
    w, b = rng.normal(size=(2, count)) * 0.2 * np.sqrt(count), rng.normal(size=count) * np.pi
    s = (np.polynomial.legendre.leggauss(int(np.ceil(np.sqrt(2 * count + 10))))[0] + 1) / 2
    inside = grid(s)
    edge = np.concatenate([np.stack((s, 0 * s + end)[::turn], 1) for end in (0, 1) for turn in (1, -1)])
    matrix = np.sin((2 * np.concatenate([inside, edge]) - 1) @ w + b)
    matrix[: len(inside)] *= -4 * (w**2).sum(0)
    x, y = inside.T
    right = -np.concatenate([g(x, True) * g(y) + g(x) * g(y, True), g(edge).prod(1)])
    scale = 1 / np.linalg.norm(matrix, axis=1)
    matrix *= scale[:, None]
    c = lstsq(matrix, right * scale, cond=1e-15, lapack_driver=driver, overwrite_a=True, check_finite=False)[0]
    seconds = time.perf_counter() - start
    probes = grid(np.linspace(0, 1, 101))
    return seconds, np.abs(np.sin((2 * probes - 1) @ w + b) @ c + g(probes).prod(1)).max()


if __name__ == "__main__":
    print("{:.4e} {:.1e}".format(*sorted(solve(int(sys.argv[1]), sys.argv[2], k) for k in range(3))[1]))
