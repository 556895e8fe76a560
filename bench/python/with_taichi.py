"""The kernels for Taichi, whose fast math is on by default. On a CPU it works on NumPy's arrays in place."""

from collections.abc import Callable
from typing import Any

import taichi as ti

Kernel = Callable[..., Any]
Floats, Floats2 = ti.types.ndarray(ti.f32, 1), ti.types.ndarray(ti.f32, 2)
Ints, Ints2 = ti.types.ndarray(ti.i32, 1), ti.types.ndarray(ti.i32, 2)
Vectors3, Vectors4 = ti.types.ndarray(ti.math.vec3, 1), ti.types.ndarray(ti.math.vec4, 1)


def start() -> None:
    ti.init(arch=ti.cpu, offline_cache=False)


def adopt(array: Any) -> Any:
    return array


def saxpy() -> Kernel:
    @ti.kernel
    def run(a: ti.f32, x: Floats, y: Floats, out: Floats):
        for i in out:
            out[i] = a * x[i] + y[i]

    return run


def black_scholes() -> Kernel:
    @ti.func
    def normal(d: ti.f32) -> ti.f32:
        k = 1 / (1 + 0.2316419 * abs(d))
        poly = k * (0.31938153 + k * (-0.35656378 + k * (1.7814779 + k * (-1.821256 + k * 1.3302744))))
        tail = 0.39894228 * ti.exp(-0.5 * d * d) * poly
        return ti.select(d > 0, 1 - tail, tail)

    @ti.kernel
    def run(spot: Floats, strike: Floats, years: Floats, rate: ti.f32, sigma: ti.f32, out: Floats):
        for i in out:
            spread = sigma * ti.sqrt(years[i])
            d = (ti.log(spot[i] / strike[i]) + (rate + 0.5 * sigma * sigma) * years[i]) / spread
            out[i] = spot[i] * normal(d) - strike[i] * ti.exp(-rate * years[i]) * normal(d - spread)

    return run


def mandelbrot() -> Kernel:
    @ti.kernel
    def run(limit: ti.i32, out: Ints2):
        for row, column in out:
            cx, cy = 3.0 * column / out.shape[1] - 2, 3.0 * row / out.shape[0] - 1.5
            x, y, count = 0.0, 0.0, 0
            while count < limit and x * x + y * y < 4:
                x, y = x * x - y * y + cx, 2 * x * y + cy
                count += 1
            out[row, column] = count

    return run


def nbody() -> Kernel:
    @ti.kernel
    def run(bodies: Vectors4, out: Vectors3):
        for i in out:
            own, total = bodies[i].xyz, ti.math.vec3(0)
            for j in range(bodies.shape[0]):
                apart = bodies[j].xyz - own
                inverse = ti.rsqrt(apart.dot(apart) + 0.01)
                total += bodies[j].w * inverse * inverse * inverse * apart
            out[i] = total

    return run


def heat() -> Kernel:
    @ti.kernel
    def run(u: Floats2, out: Floats2):
        for y in range(out.shape[0]):  # an inner loop can be vectorised
            for x in range(out.shape[1]):
                around = u[y, x + 1] + u[y + 2, x + 1] + u[y + 1, x] + u[y + 1, x + 2]
                out[y, x] = u[y + 1, x + 1] + 0.2 * (around - 4 * u[y + 1, x + 1])

    return run


def blur() -> Kernel:
    @ti.kernel
    def run(image: Floats2, weights: Floats2, out: Floats2):
        h, w = image.shape
        for y, x in out:
            total = 0.0
            for dy in range(7):
                for dx in range(7):
                    row, column = ti.math.clamp(y + dy - 3, 0, h - 1), ti.math.clamp(x + dx - 3, 0, w - 1)
                    total += weights[dy, dx] * image[row, column]
            out[y, x] = total

    return run


def spmv() -> Kernel:
    @ti.kernel
    def run(starts: Ints, columns: Ints, values: Floats, x: Floats, out: Floats):
        for row in out:
            total = 0.0
            for at in range(starts[row], starts[row + 1]):
                total += values[at] * x[columns[at]]
            out[row] = total

    return run


def kmeans() -> Kernel:
    @ti.kernel
    def run(points: Vectors3, centres: Vectors3, out: Ints):
        for i in out:
            point, least, best = points[i], 1e30, 0
            for c in range(centres.shape[0]):
                distance = (point - centres[c]).norm_sqr()
                if distance < least:
                    least, best = distance, c
            out[i] = best

    return run


def histogram() -> Kernel:
    @ti.kernel
    def run(x: Floats, out: Ints):
        for i in x:
            out[int(x[i] * 256)] += 1

    return run


def random_walk() -> Kernel:
    @ti.kernel
    def run(steps: ti.i32, out: Floats):
        for i in out:
            state = ti.u32(i) * ti.u32(747796405) + ti.u32(1)
            place, furthest = 0.0, 0.0
            for _ in range(steps):
                state ^= state << 13
                state ^= state >> 17
                state ^= state << 5
                place += ti.f32(state >> 8) * 2.0**-24 - 0.5
                furthest = max(place, furthest)
            out[i] = furthest

    return run
