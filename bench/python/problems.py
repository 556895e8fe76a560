"""The arguments of each kernel, the same for every system. The last array is the result."""

from collections.abc import Callable
from typing import Any

import numpy as np

Arguments = tuple[Any, ...]
random = np.random.default_rng(1)


def uniform(*shape: int, low: float = 0, high: float = 1) -> Any:
    return random.uniform(low, high, shape).astype(np.float32)


def saxpy(n: int) -> Arguments:
    return 2.5, uniform(n), uniform(n), np.zeros(n, np.float32)


def black_scholes(n: int) -> Arguments:
    spot, strike = uniform(n, low=50, high=150), uniform(n, low=50, high=150)
    return spot, strike, uniform(n, low=0.25, high=2), 0.02, 0.3, np.zeros(n, np.float32)


def mandelbrot(n: int) -> Arguments:
    return 200, np.zeros((n, n), np.int32)


def nbody(n: int) -> Arguments:
    return uniform(n, 4), np.zeros((n, 3), np.float32)


def heat(n: int) -> Arguments:
    return uniform(n + 2, n + 2), np.zeros((n, n), np.float32)


def blur(n: int) -> Arguments:
    return uniform(n, n), uniform(7, 7), np.zeros((n, n), np.float32)


def spmv(n: int) -> Arguments:
    starts = np.concatenate(([0], random.integers(4, 28, n).cumsum())).astype(np.int32)
    rows = np.repeat(np.arange(n), np.diff(starts))
    columns = ((rows + random.integers(-5000, 5000, len(rows))) % n).astype(np.int32)
    return starts, columns, uniform(len(rows)), uniform(n), np.zeros(n, np.float32)


def kmeans(n: int) -> Arguments:
    return uniform(n, 3), uniform(64, 3), np.zeros(n, np.int32)


def histogram(n: int) -> Arguments:
    return uniform(n, high=0.999), np.zeros(256, np.int32)


def random_walk(n: int) -> Arguments:
    return 200, np.zeros(n, np.float32)


# Each with the size that is timed.
PROBLEMS: dict[str, tuple[Callable[[int], Arguments], int]] = {
    make.__name__: (make, size)
    for make, size in (
        (saxpy, 1 << 24),
        (black_scholes, 1 << 21),
        (mandelbrot, 768),
        (nbody, 4096),
        (heat, 2048),
        (blur, 1024),
        (spmv, 1 << 18),
        (kmeans, 1 << 18),
        (histogram, 1 << 22),
        (random_walk, 1 << 17),
    )
}
