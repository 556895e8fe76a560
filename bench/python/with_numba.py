"""The kernels for Numba: parallel, with fast math, and with every constant a float32."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import float32 as f
from numba import prange, uint32

Kernel = Callable[..., Any]
kernel = numba.njit(parallel=True, fastmath=True, error_model="numpy")
inline = numba.njit(fastmath=True, error_model="numpy", inline="always")


def start() -> None:
    pass


def adopt(array: Any) -> Any:
    return array


def saxpy() -> Kernel:
    @kernel
    def run(a: float, x: Any, y: Any, out: Any) -> None:
        for i in prange(len(out)):
            out[i] = f(a) * x[i] + y[i]

    return run


def black_scholes() -> Kernel:
    @inline
    def normal(d: float) -> float:
        k = f(1) / (f(1) + f(0.2316419) * abs(d))
        poly = k * (f(0.31938153) + k * (f(-0.35656378) + k * (f(1.7814779) + k * (f(-1.821256) + k * f(1.3302744)))))
        tail = f(0.39894228) * math.exp(f(-0.5) * d * d) * poly
        return f(1) - tail if d > 0 else tail

    @kernel
    def run(spot: Any, strike: Any, years: Any, rate: float, sigma: float, out: Any) -> None:
        r, v = f(rate), f(sigma)
        for i in prange(len(out)):
            spread = v * math.sqrt(years[i])
            d = (math.log(spot[i] / strike[i]) + (r + f(0.5) * v * v) * years[i]) / spread
            out[i] = spot[i] * normal(d) - strike[i] * math.exp(-r * years[i]) * normal(d - spread)

    return run


def mandelbrot() -> Kernel:
    @kernel
    def run(limit: int, out: Any) -> None:
        h, w = out.shape
        for row in prange(h):
            for column in range(w):
                cx, cy = f(3) * f(column) / f(w) - f(2), f(3) * f(row) / f(h) - f(1.5)
                x, y, count = f(0), f(0), 0
                while count < limit and x * x + y * y < f(4):
                    x, y = x * x - y * y + cx, f(2) * x * y + cy
                    count += 1
                out[row, column] = count

    return run


def nbody() -> Kernel:
    @kernel
    def run(bodies: Any, out: Any) -> None:
        flat = bodies.reshape(-1)  # so that the stride is a constant
        for i in prange(len(bodies)):
            x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
            ax, ay, az = f(0), f(0), f(0)
            for j in range(len(bodies)):
                dx, dy, dz = flat[4 * j] - x, flat[4 * j + 1] - y, flat[4 * j + 2] - z
                inverse = f(1) / math.sqrt(dx * dx + dy * dy + dz * dz + f(0.01))
                pull = flat[4 * j + 3] * inverse * inverse * inverse
                ax += pull * dx
                ay += pull * dy
                az += pull * dz
            out[i, 0], out[i, 1], out[i, 2] = ax, ay, az

    return run


def heat() -> Kernel:
    @kernel
    def run(u: Any, out: Any) -> None:
        for y in prange(out.shape[0]):
            for x in range(out.shape[1]):
                around = u[y, x + 1] + u[y + 2, x + 1] + u[y + 1, x] + u[y + 1, x + 2]
                out[y, x] = u[y + 1, x + 1] + f(0.2) * (around - f(4) * u[y + 1, x + 1])

    return run


def blur() -> Kernel:
    @kernel
    def run(image: Any, weights: Any, out: Any) -> None:
        h, w = image.shape
        for y in prange(h):
            for x in range(w):
                total = f(0)
                for dy in range(7):
                    for dx in range(7):
                        total += weights[dy, dx] * image[min(max(y + dy - 3, 0), h - 1), min(max(x + dx - 3, 0), w - 1)]
                out[y, x] = total

    return run


def spmv() -> Kernel:
    @kernel
    def run(starts: Any, columns: Any, values: Any, x: Any, out: Any) -> None:
        for row in prange(len(out)):
            total = f(0)
            for at in range(uint32(starts[row]), uint32(starts[row + 1])):  # unsigned indices need no wrapping
                total += values[at] * x[uint32(columns[at])]
            out[row] = total

    return run


def kmeans() -> Kernel:
    @kernel
    def run(points: Any, centres: Any, out: Any) -> None:
        for i in prange(len(out)):
            least, best = f(1e30), 0
            for c in range(len(centres)):
                dx, dy, dz = points[i, 0] - centres[c, 0], points[i, 1] - centres[c, 1], points[i, 2] - centres[c, 2]
                distance = dx * dx + dy * dy + dz * dz
                if distance < least:
                    least, best = distance, c
            out[i] = best

    return run


def histogram() -> Kernel:
    """Numba has no atomics on a CPU, so each thread counts for itself."""

    @kernel
    def run(x: Any, out: Any, threads: int) -> None:
        own = np.zeros((threads, 256), np.int32)
        for thread in prange(threads):
            for value in x[len(x) * thread // threads : len(x) * (thread + 1) // threads]:
                own[thread, uint32(value * f(256))] += 1
        for thread in range(threads):
            for k in range(256):
                out[k] += own[thread, k]

    return lambda x, out: run(x, out, numba.get_num_threads())


def random_walk() -> Kernel:
    @kernel
    def run(steps: int, out: Any) -> None:
        for i in prange(len(out)):
            state = uint32(uint32(i) * uint32(747796405) + uint32(1))
            place, furthest = f(0), f(0)
            for _ in range(steps):
                state = uint32(state ^ state << uint32(13))
                state = uint32(state ^ state >> uint32(17))
                state = uint32(state ^ state << uint32(5))
                place += f(state >> uint32(8)) * f(2**-24) - f(0.5)
                furthest = max(place, furthest)
            out[i] = furthest

    return run
