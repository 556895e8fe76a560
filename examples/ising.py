"""usage: ising.py [SIDE [PICTURE]]

Finds the phase transition of the two-dimensional Ising model by Monte Carlo, and plots it against Onsager's exact
solution. One lattice for each temperature stays on the device, and each launch updates half of all their spins.
"""

import sys
import time
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import nam

SOURCE = """
static uint32_t mix(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7FEB352Du;
    bits = (bits ^ bits >> 15) * 0x846CA68Bu;
    return bits ^ bits >> 16;
}

/* A Metropolis step for the squares of one colour of a chessboard, whose neighbours all have the other. Each row holds
 * the spins of its own colour, so the second neighbour in the row lies to the left or to the right by turns. */
NAM void flip(const nam_space *s, int layers, int side, int8_t *spin, const int8_t other[layers][side][side / 2],
              const uint32_t odds[layers][2], uint32_t step) {
    int half = side / 2, x = s->x, y = s->y;
    int beside = (y + step) % 2 ? (x + 1 < half ? x + 1 : 0) : (x ? x - 1 : half - 1);
    int around = other[s->z][y][x] + other[s->z][y][beside] + other[s->z][y ? y - 1 : side - 1][x] +
                 other[s->z][y + 1 < side ? y + 1 : 0][x];
    int cost = *spin * around;
    uint32_t chance = mix(mix((uint32_t)nam_index(s)) ^ mix(step));
    if (cost <= 0 || chance < (cost == 2 ? odds[s->z][0] : odds[s->z][1])) *spin = -*spin;
}

NAM void add_up(const nam_space *s, const int8_t *black, const int8_t *white, nam_slice_atomic(int32_t) sums) {
    sums.ptr[s->z] += *black + *white;
}
"""

CRITICAL = 2 / np.log(1 + np.sqrt(2))
SETTLING_SWEEPS, SAMPLES, SWEEPS_PER_SAMPLE = 1000, 100, 10


def onsager(temperatures: Any) -> Any:
    return np.maximum(1 - np.sinh(2 / temperatures) ** -4, 0) ** 0.125


def simulate(temperatures: Any, side: int) -> tuple[Any, Any]:
    """Returns the mean magnetisation at each temperature, and the last state of each lattice."""
    kernels = nam.compile(SOURCE)
    layers = len(temperatures)
    shape = (layers, side, side // 2)
    black, white = nam.array(np.ones(shape, np.int8)), nam.array(np.ones(shape, np.int8))
    odds = nam.array(2.0**32 * np.exp(-np.outer(1 / temperatures, [4, 8])), np.uint32)
    sums = nam.zeros((SAMPLES, layers), np.int32)

    began, sweep = time.perf_counter(), 0
    for sample in range(SAMPLES):
        with nam.flow():
            for _ in range(SWEEPS_PER_SAMPLE if sample else SETTLING_SWEEPS):
                kernels.flip(shape, layers, side, black, white, odds, 2 * sweep)
                kernels.flip(shape, layers, side, white, black, odds, 2 * sweep + 1)
                sweep += 1
            kernels.add_up(shape, black, white, sums[sample])
    magnetisation = np.abs(sums.numpy()).mean(axis=0) / side**2
    rate = sweep * layers * side**2 / (time.perf_counter() - began)
    print(f"{rate / 1e9:.2f} billion spin updates a second on {nam.device().name}")

    lattices = np.stack([black.numpy(), white.numpy()], axis=-1)
    lattices[:, 1::2] = lattices[:, 1::2, :, ::-1]
    return magnetisation, lattices.reshape(layers, side, side)


def plot(temperatures: Any, magnetisation: Any, lattices: Any, path: str) -> None:
    figure, (curve, *pictures) = plt.subplots(1, 4, figsize=(11, 3), width_ratios=[1.7, 1, 1, 1], layout="constrained")
    fine = np.linspace(temperatures[0], temperatures[-1], 1000)
    curve.plot(fine, onsager(fine), color="grey", label="exact")
    curve.plot(temperatures, magnetisation, "o", markersize=4, label="simulated")
    curve.set(xlabel="temperature", ylabel="magnetisation")
    curve.legend(loc="lower left", fontsize="small")
    for axes, temperature in zip(pictures, (2.0, CRITICAL + 0.03, 3.0), strict=True):
        layer = np.abs(temperatures - temperature).argmin()
        axes.imshow(lattices[layer], cmap="gray", interpolation="nearest")
        axes.set(title=f"T = {temperatures[layer]:.2f}", xticks=[], yticks=[])
    figure.savefig(path, dpi=80)


def main(side_text: str = "128", path: str = "ising.png", *others: str) -> None:
    if others or not side_text.isdecimal() or int(side_text) % 2 or not 8 <= int(side_text) <= 4096:
        sys.exit("usage: ising.py [SIDE [PICTURE]], with an even side from 8 to 4096")
    temperatures = np.linspace(1.5, 3.05, 32)
    magnetisation, lattices = simulate(temperatures, int(side_text))
    error = np.abs(magnetisation - onsager(temperatures))[temperatures < CRITICAL - 0.15].max()
    print(f"well below the transition, the magnetisation is within {error:.4f} of the exact one")
    plot(temperatures, magnetisation, lattices, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
