"""The kernels for Warp, with fast math and no code for gradients. On a CPU it uses one thread."""

# ruff: noqa: RUF046, UP018
# In Warp, int(0) and float(0) declare variables that a loop may change.

from collections.abc import Callable
from typing import Any

import numpy as np
import warp as wp

Kernel = Callable[..., Any]
Floats, Floats2 = wp.array(dtype=float), wp.array2d(dtype=float)
Ints, Ints2 = wp.array(dtype=int), wp.array2d(dtype=int)


def start() -> None:
    wp.init()
    wp.set_module_options({"fast_math": True, "enable_backward": False})


def adopt(array: Any) -> Any:
    return wp.array(array, dtype=float if array.dtype == np.float32 else int, device="cpu", copy=False)


def over(kernel: Any, index: int = -1, axes: int = 2) -> Kernel:
    """Launches it over the first axes of one argument."""
    return lambda *arguments: wp.launch(kernel, arguments[index].shape[:axes], arguments, device="cpu")


def saxpy() -> Kernel:
    @wp.kernel
    def run(a: float, x: Floats, y: Floats, out: Floats) -> None:
        i = wp.tid()
        out[i] = a * x[i] + y[i]

    return over(run)


def black_scholes() -> Kernel:
    @wp.func
    def normal(d: float) -> float:
        k = 1.0 / (1.0 + 0.2316419 * wp.abs(d))
        poly = k * (0.31938153 + k * (-0.35656378 + k * (1.7814779 + k * (-1.821256 + k * 1.3302744))))
        tail = 0.39894228 * wp.exp(-0.5 * d * d) * poly
        return wp.where(d > 0.0, 1.0 - tail, tail)

    @wp.kernel
    def run(spot: Floats, strike: Floats, years: Floats, rate: float, sigma: float, out: Floats) -> None:
        i = wp.tid()
        spread = sigma * wp.sqrt(years[i])
        d = (wp.log(spot[i] / strike[i]) + (rate + 0.5 * sigma * sigma) * years[i]) / spread
        out[i] = spot[i] * normal(d) - strike[i] * wp.exp(-rate * years[i]) * normal(d - spread)

    return over(run)


def mandelbrot() -> Kernel:
    @wp.kernel
    def run(limit: int, out: Ints2) -> None:
        row, column = wp.tid()
        cx = 3.0 * float(column) / float(out.shape[1]) - 2.0
        cy = 3.0 * float(row) / float(out.shape[0]) - 1.5
        x = float(0.0)
        y = float(0.0)
        count = int(0)
        while count < limit and x * x + y * y < 4.0:
            following = x * x - y * y + cx
            y = 2.0 * x * y + cy
            x = following
            count += 1
        out[row, column] = count

    return over(run)


def nbody() -> Kernel:
    @wp.kernel
    def run(bodies: Floats2, out: Floats2) -> None:
        i = wp.tid()
        own = wp.vec3(bodies[i, 0], bodies[i, 1], bodies[i, 2])
        total = wp.vec3(0.0)
        for j in range(bodies.shape[0]):
            apart = wp.vec3(bodies[j, 0], bodies[j, 1], bodies[j, 2]) - own
            inverse = 1.0 / wp.sqrt(wp.dot(apart, apart) + 0.01)
            total += bodies[j, 3] * inverse * inverse * inverse * apart
        for axis in range(3):
            out[i, axis] = total[axis]

    return over(run, axes=1)


def heat() -> Kernel:
    @wp.kernel
    def run(u: Floats2, out: Floats2) -> None:
        y, x = wp.tid()
        around = u[y, x + 1] + u[y + 2, x + 1] + u[y + 1, x] + u[y + 1, x + 2]
        out[y, x] = u[y + 1, x + 1] + 0.2 * (around - 4.0 * u[y + 1, x + 1])

    return over(run)


def blur() -> Kernel:
    @wp.kernel
    def run(image: Floats2, weights: Floats2, out: Floats2) -> None:
        y, x = wp.tid()
        total = float(0.0)
        for dy in range(7):
            row = wp.clamp(y + dy - 3, 0, image.shape[0] - 1)
            for dx in range(7):
                total += weights[dy, dx] * image[row, wp.clamp(x + dx - 3, 0, image.shape[1] - 1)]
        out[y, x] = total

    return over(run)


def spmv() -> Kernel:
    @wp.kernel
    def run(starts: Ints, columns: Ints, values: Floats, x: Floats, out: Floats) -> None:
        row = wp.tid()
        total = float(0.0)
        for at in range(starts[row], starts[row + 1]):
            total += values[at] * x[columns[at]]
        out[row] = total

    return over(run)


def kmeans() -> Kernel:
    @wp.kernel
    def run(points: Floats2, centres: Floats2, out: Ints) -> None:
        i = wp.tid()
        point = wp.vec3(points[i, 0], points[i, 1], points[i, 2])
        least = float(1e30)
        best = int(0)
        for c in range(centres.shape[0]):
            distance = wp.length_sq(point - wp.vec3(centres[c, 0], centres[c, 1], centres[c, 2]))
            if distance < least:
                least = distance
                best = c
        out[i] = best

    return over(run)


def histogram() -> Kernel:
    @wp.kernel
    def run(x: Floats, out: Ints) -> None:
        wp.atomic_add(out, int(x[wp.tid()] * 256.0), 1)

    return over(run, 0)


def random_walk() -> Kernel:
    @wp.kernel
    def run(steps: int, out: Floats) -> None:
        i = wp.tid()
        state = wp.uint32(i) * wp.uint32(747796405) + wp.uint32(1)
        place = float(0.0)
        furthest = float(0.0)
        for _ in range(steps):
            state = state ^ (state << wp.uint32(13))
            state = state ^ (state >> wp.uint32(17))
            state = state ^ (state << wp.uint32(5))
            place += float(state >> wp.uint32(8)) / 16777216.0 - 0.5
            furthest = wp.max(place, furthest)
        out[i] = furthest

    return over(run)
