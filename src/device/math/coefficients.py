#!/usr/bin/env python3
"""Prints coefficients.h: `python3 coefficients.py | clang-format --assume-filename=c.h > coefficients.h`. Needs mpmath.

Each polynomial is a weighted least-squares fit on Chebyshev nodes, which is close to minimax, of the lowest degree
that meets its tolerance. Coefficients are rounded one at a time, and the later ones make up for the earlier.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp
from mpmath import mpf

mp.mp.prec = 400
NODES = 200
Function = Callable[[mpf], mpf]


@dataclass
class Fit:
    """A polynomial for `target` on [low, high]. `weight` turns its error into the result's relative error."""

    name: str
    target: Function
    weight: Function
    low: mpf
    high: mpf
    tolerance: float  # in units of 2^-precision


def rounded(x: mpf, precision: int) -> mpf:
    with mp.workprec(precision):
        return +x


def literal(x: mpf, precision: int) -> str:
    digits, exponent = float(x).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if precision == 24 else ''}"


def solve(fit: Fit, precision: int) -> list[mpf]:
    middle, radius = (fit.high + fit.low) / 2, (fit.high - fit.low) / 2
    nodes = [middle + radius * mp.cospi(mpf(2 * i + 1) / (2 * NODES)) for i in range(NODES)]
    points = [(x, fit.target(x), fit.weight(x)) for x in nodes]
    moments = [mp.fsum(w * w * x**k for x, _, w in points) for k in range(64)]
    products = [mp.fsum(w * w * x**k * y for x, y, w in points) for k in range(32)]
    for count in range(2, 32):
        fixed: list[mpf] = []
        while len(fixed) < count:
            free = range(len(fixed), count)
            left = mp.matrix([[moments[i + j] for j in free] for i in free])
            right = mp.matrix([products[i] - mp.fsum(c * moments[i + j] for j, c in enumerate(fixed)) for i in free])
            fixed.append(rounded(mp.lu_solve(left, right)[0], precision))
        if max(abs(w * (mp.polyval(fixed[::-1], x) - y)) for x, y, w in points) * 2**precision < fit.tolerance:
            return fixed
    raise ValueError(f"{fit.name} cannot meet its tolerance")


def power_fit(name: str, base: int) -> Fit:
    """base^r = 1 + r P(r)"""
    reach = mp.log(2, base) * 0.501
    return Fit(name, lambda r: (base**r - 1) / r, lambda r: r / base**r, -reach, reach, 0.3)


def odd_fit(name: str, f: Function, reach: mpf, tolerance: float) -> Fit:
    """f(r) = r + r^3 P(r^2)"""
    root = mp.sqrt
    return Fit(name, lambda z: (f(root(z)) / root(z) - 1) / z, lambda z: z**1.5 / f(root(z)), 0, reach**2, tolerance)


def fits(precision: int) -> list[Fit]:
    root, octant, half_ln2 = mp.sqrt, mp.pi / 4 * 1.01, mp.ln2 * 0.501
    erf_end, erfc_end = (4, mpf(10.125) / 13.125) if precision == 24 else (6, mpf(27.25) / 30.25)
    pow_tolerance = 0.1 / (88 if precision == 24 else 709)

    def scaled_erfc(u: mpf) -> mpf:
        a = 3 * (u + 0.5) / (0.5 - u)
        return mp.erfc(a) * mp.exp(a * a) * (a + 3)

    def atanh_tail(z: mpf) -> mpf:
        return (2 * mp.atanh(root(z)) / root(z) - 2 - z * 2 / 3) / z**2

    def stirling(v: mpf) -> mpf:
        z = 1 / root(v)
        return z * (mp.loggamma(z) - (z - 0.5) * mp.log(z) + z - mp.log(2 * mp.pi) / 2)

    def erf_near(z: mpf) -> mpf:
        return mp.erf(root(z)) / root(z)

    return [
        Fit("EXP", lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.exp(r), -half_ln2, half_ln2, 0.2),
        power_fit("EXP2", 2),
        power_fit("EXP10", 10),
        Fit("LOG", lambda f: (mp.log1p(f) - f) / f**2, lambda f: f**2 / mp.log1p(f), root(0.5) - 1, root(2) - 1, 0.2),
        Fit("ATANH", atanh_tail, lambda z: z**2 / 2, 0, mpf(0.1716) ** 2, pow_tolerance),
        odd_fit("SIN", mp.sin, octant, 0.2),
        Fit("COS", lambda z: (mp.cos(root(z)) - 1) / z, lambda z: z / mp.cos(root(z)), 0, octant**2, 0.1),
        odd_fit("TAN", mp.tan, octant, 0.2),
        odd_fit("ATAN", mp.atan, mpf(1), 0.2),
        Fit("ERF_NEAR", lambda z: erf_near(z) - 1, lambda z: 1 / erf_near(z), 0, mpf(1), 0.3),
        Fit("ERF_FAR", lambda u: mp.log(mp.erfc(u + 1), 2), lambda u: mp.erfc(u + 1) * mp.ln2, 0, erf_end - 1, 0.3),
        Fit("ERFC", lambda u: scaled_erfc(u) - 1, lambda u: 1 / scaled_erfc(u), mpf(-0.5), erfc_end - 0.5, 0.5),
        Fit("STIRLING", stirling, root, 0, mpf(1) / 64, 0.05),
    ]


def print_constants(precision: int) -> None:
    constants = {
        "LN2": (mp.ln2, 2),
        "LOG2_E": (1 / mp.ln2, 2),
        "LOG2_10": (mp.log(10, 2), 1),
        "LOG10_2": (mp.log10(2), 2),
        "LOG10_E": (1 / mp.ln10, 2),
        "HALF_PI": (mp.pi / 2, 3),
        "TWO_THIRDS": (mpf(2) / 3, 2),
        "LN_ROOT_TWO_PI": (mp.log(2 * mp.pi) / 2, 2),
    }
    for name, (rest, parts) in constants.items():
        for suffix in ("", "_LOW", "_LOWEST")[:parts]:
            part = rounded(rest, precision)
            print(f"#define {name}{suffix} ({literal(part, precision)})")
            rest -= part


def print_bits(width: int, count: int) -> None:
    with mp.workprec(2000):
        words = [int(mp.ldexp(2 / mp.pi, width * i)) % 2**width for i in range(count)]
        print(f"#define HALF_PI_BITS {int(mp.ldexp(mp.pi / 2, width - 1)):#x}u")
    print("#define TWO_OVER_PI_WORDS", ", ".join(f"{word:#x}u" for word in words))


def main() -> None:
    print(
        "/* Made by coefficients.py. Polynomials start at their constant term; X_LOW is what rounding took from X. */"
    )
    print("#ifndef NAM_DEVICE_MATH_COEFFICIENTS_H\n#define NAM_DEVICE_MATH_COEFFICIENTS_H")
    for directive, precision, width, words in (("#if REAL_BITS == 32", 24, 32, 8), ("#else", 53, 64, 20)):
        print(f"\n{directive}\n")
        print_constants(precision)
        print_bits(width, words)
        for fit in fits(precision):
            print(f"#define {fit.name}_TERMS", ", ".join(literal(c, precision) for c in solve(fit, precision)))
    print("\n#endif\n#endif")


if __name__ == "__main__":
    main()
