"""The jobs of breadth_bench.lua in NumPy, SciPy, SymPy, scikit-fem, meshio, pandas and Matplotlib.

usage: breadth_numpy.py NAME SIZE ...
Each function prepares a job of size n, and returns it.
"""

import contextlib
import io
import os
import sys
import tempfile
import time

import meshio
import numpy as np
import pandas
import skfem
import sympy
from matplotlib.figure import Figure
from scipy import fft, interpolate, spatial, special, stats

rng = np.random.default_rng(1)


def wave(x, y):
    return np.sin(3 * x) * np.exp(y)


def unstructured(n):
    line = np.linspace(0, 1, round(n**0.5) + 1) ** 1.3
    return skfem.MeshTri.init_tensor(line, line)


def arithmetic(n):
    a, b = rng.random((2, n))
    return lambda: a * b + 2 * a - b / 3


def functions(n):
    a = rng.random(n)
    return lambda: np.exp(np.sin(a)) + np.tanh(a)


def reductions(n):
    a = rng.random(n)
    return lambda: (a.sum(), a.max(), np.linalg.norm(a))


def from_list(n):
    values = rng.random(n).tolist()
    return lambda: np.array(values)


def matmul(n):
    a = rng.random((n, n))
    return lambda: a @ a


def eigen(n):
    a = 1 / (1 + np.abs(np.subtract.outer(np.arange(n), np.arange(n))))
    return lambda: np.linalg.eigh(a)


def derivatives(n):
    def job():
        sympy.core.cache.clear_cache()
        x, y = sympy.symbols("x y")
        u = sympy.Add(*(sympy.sin(k * x) * sympy.exp(-y / k) for k in range(1, n + 1)))
        return (u.diff(x).diff(x) + u.diff(y).diff(y)).xreplace({x: 0.3, y: 0.4})

    return job


def formula(n):
    x, y = sympy.symbols("x y")
    u, points = sympy.sin(3 * x) * sympy.exp(y) / (1 + x**2), rng.random((2, n))
    compiled = sympy.lambdify((x, y), u.diff(x, 2) + u.diff(y, 2), cse=True)
    return lambda: compiled(*points)


def network(n):
    points, b = rng.random((n, 2)), rng.normal(size=50)
    first, second = rng.normal(size=(2, 50)), rng.normal(size=(50, 50)) / 7
    return lambda: np.tanh(np.tanh(points @ first + b) @ second + b) @ b


def features(n):
    points, w, b = rng.random((n, 2)), rng.normal(size=(2, 500)), rng.normal(size=500)
    return lambda: np.sin(points @ w + b) @ b


def lagrange(n):
    basis, points = skfem.Basis(unstructured(1e4), skfem.ElementTriP2()), rng.random((2, n))
    u = wave(*basis.doflocs)
    # Its finder compares each point of a call with each candidate cell.
    parts = np.array_split(points, 1 + n // 50, axis=1)
    return lambda: [basis.probes(part) @ u for part in parts]


def grid(n):
    line, points = np.linspace(0, 1, 301), rng.random((n, 2))
    u = interpolate.RegularGridInterpolator((line, line), wave(line[:, None], line))
    return lambda: u(points)


def tensor_field(n, table):
    (x, y), c = rng.random((2, n)), rng.random((48, 48))
    return lambda: np.einsum("ij,ij->i", table(x) @ c, table(y))


def legendre(n):
    return tensor_field(n, lambda s: np.polynomial.legendre.legvander(2 * s - 1, 47))


def sine(n):
    return tensor_field(n, lambda s: np.sin(np.outer(s, np.pi * np.arange(1, 49))))


def random(n):
    return lambda: rng.random((n, 2))


def sobol(n):
    return lambda: stats.qmc.Sobol(2).random(n)


def shape(n):
    def job():
        x, y = points = rng.random((2, int(1.3 * n) + 50))
        return points[:, x * x + y * y > 0.25][:, :n]

    return job


def gauss(n):
    return lambda: special.roots_legendre(n)


def mesh(n):
    own = unstructured(n)
    return lambda: skfem.MeshTri(own.p, own.t).boundary_facets()


def refine(n):
    return unstructured(n).refined


def error_norm(n):
    own = unstructured(n)
    u = wave(*skfem.Basis(own, skfem.ElementTriP2()).doflocs)

    def job():
        basis = skfem.Basis(own, skfem.ElementTriP2(), intorder=6)
        exact = wave(*basis.global_coordinates())
        return (basis.dx * (basis.interpolate(u) - exact) ** 2).sum() / (basis.dx * exact**2).sum()

    return job


def spectrum(n):
    a = rng.random(n)
    return lambda: (np.abs(fft.rfft(a, workers=-1)) * (2 / n), fft.rfftfreq(n, 1 / n))


def scattered_spectrum(n):
    a, points, k = rng.random(n), rng.random((n, 2)), np.linspace(0, 20, 100)

    def job():
        phase = np.outer(2 * np.pi * k, points @ np.linalg.eigh(np.cov(points.T))[1][:, -1])
        return np.hypot(np.cos(phase) @ a, np.sin(phase) @ a)

    return job


def low_high(n):
    a, points = rng.random(n), rng.random((n, 2))

    def job():
        weights = np.exp(-50 * spatial.distance.cdist(points, points, "sqeuclidean"))
        return a - weights @ a / weights.sum(1)

    return job


def ntk(n):
    points, w, (a, b) = rng.random((n, 2)), rng.normal(size=(2, 300)), rng.normal(size=(2, 300))

    def job():
        value = np.tanh(points @ w + b)
        slope = a * (1 - value**2)
        rows = np.hstack([slope * points[:, :1], slope * points[:, 1:], slope, value])
        return rows @ rows.T + 1

    return job


def write_csv(n):
    table = pandas.DataFrame({"f": rng.random(n), "x": rng.random(n)})
    return lambda: table.to_csv("a.csv", index=False)


def read_csv(n):
    write_csv(n)()
    return lambda: np.loadtxt("a.csv", delimiter=",", skiprows=1)


def write_npy(n):
    a = rng.random(n)

    def job():  # as Ritz does it, so that a crash leaves the old file or the new
        with open("new.npy", "wb") as file:
            np.save(file, a)
            file.flush()
            os.fsync(file)
        os.replace("new.npy", "a.npy")

    return job


def read_npy(n):
    write_npy(n)()
    return lambda: np.load("a.npy")


def for_meshio(own):
    return meshio.Mesh(np.vstack([own.p, 0 * own.p[0]]).T, [("triangle", own.t.T)])


def write_vtu(n):
    own = for_meshio(unstructured(n))

    def job():
        own.point_data = {"u": wave(*own.points.T[:2])}
        own.write("a.vtu", compression=None)

    return job


def read_mesh(n):
    for_meshio(unstructured(n)).write("a.msh", "gmsh22", binary=False)
    return lambda: meshio.read("a.msh", "gmsh")


def plot(draw):
    def job():
        figure = Figure()
        draw(figure, figure.subplots())
        figure.savefig("a.png", dpi=125)

    return job


def curve(n):
    x = np.linspace(0, 1, n)
    return plot(lambda _, axes: axes.plot(x, np.sin(30 * x)))


def heat_map(n):
    line = np.linspace(0, 1, n)
    return plot(lambda figure, axes: figure.colorbar(axes.imshow(wave(line[:, None], line))))


def mean_seconds(job):
    start, runs = time.perf_counter(), 0
    while time.perf_counter() - start < 0.05:
        job()
        runs += 1
    return (time.perf_counter() - start) / runs


with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    for name, size in zip(sys.argv[1::2], sys.argv[2::2]):
        with contextlib.redirect_stderr(io.StringIO()):
            prepared = globals()[name](int(size))
            print(min(mean_seconds(prepared) for _ in range(3)))
