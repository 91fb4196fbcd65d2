"""Derive the polynomials of the fixed-point functions. Needs mpmath.

python3 scripts/coefficients.py | clang-format > kernels/functions/coefficients.c
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import mpmath

mpmath.mp.dps = 60

# The parties find an element's piece only to within this distance of a break.
SLACK = 1 / 8
# The polynomial's variable is the distance from the piece's middle, divided by this.
UNIT = 4
SAMPLES = 400
MOST_TERMS = 32


@dataclass(frozen=True)
class Table:
    name: str
    function: Callable[[mpmath.mpf], mpmath.mpf]
    below: float
    above: float
    ring_bits: int
    working_bits: int
    terms: int
    positive_breaks: tuple[int, ...]

    @property
    def breaks(self) -> list[int]:
        return [*(-at for at in reversed(self.positive_breaks)), 0, *self.positive_breaks]


@dataclass(frozen=True)
class Curve:
    """A function on one interval, fitted with as few terms as are within 2^-bits of it."""

    name: str
    formula: str
    function: Callable[[mpmath.mpf], mpmath.mpf]
    low: float
    high: float
    bits: tuple[int, int]  # at rings 64 and 128


def stretched_erf(x: mpmath.mpf) -> mpmath.mpf:
    return mpmath.erf(x / 4)


def log_ratio(t: mpmath.mpf) -> mpmath.mpf:
    return mpmath.log1p(t / 2) / t if t else mpmath.mpf(1) / 2


def sine_ratio(t: mpmath.mpf) -> mpmath.mpf:
    return mpmath.sinc(2 * mpmath.sqrt(t)) - 1


def arctangent_ratio(t: mpmath.mpf) -> mpmath.mpf:
    return mpmath.atan(mpmath.sqrt(t)) / mpmath.sqrt(t) if t else mpmath.mpf(1)


TABLES = [
    (
        Table("logistic", mpmath.sigmoid, 0, 1, 64, 28, 8, (2, 4, 8, 16)),
        Table("logistic", mpmath.sigmoid, 0, 1, 128, 56, 16, (2, 4, 8, 14, 22, 32)),
    ),
    (
        Table("erf", stretched_erf, -1, 1, 64, 28, 8, (3, 6, 10, 15)),
        Table("erf", stretched_erf, -1, 1, 128, 56, 16, (4, 9, 14, 21)),
    ),
]

# The intervals reach as far as the parties' rough comparisons and roundings let the variable.
CURVES = [
    Curve("exp2", "2^t", lambda t: 2**t, -1, 1, (26, 46)),
    Curve("log", "log(1 + t/2) / t", log_ratio, -0.52, 1.04, (27, 47)),
    Curve("sqrt", "((t + 3) / 2)^(1/2)", lambda t: ((t + 3) / 2) ** 0.5, -1, 1, (27, 46)),
    Curve("rsqrt", "((t + 3) / 2)^(-1/2)", lambda t: ((t + 3) / 2) ** -0.5, -1, 1, (24, 44)),
    Curve("sin", "sin(2√t) / 2√t - 1", sine_ratio, 0, 0.75, (25, 45)),
    Curve("atan", "atan(√t) / √t", arctangent_ratio, 0, 1.02, (23, 43)),
]


def largest_step(coefficients: list[float], t: mpmath.mpf) -> mpmath.mpf:
    """Return the largest product or sum in Estrin's scheme."""
    terms, largest = list(coefficients), 0
    while len(terms) > 1:
        products = [high * t for high in terms[1::2]]
        terms = [low + product for low, product in zip(terms[::2], products, strict=True)]
        t *= t
        largest = max(largest, t, *map(abs, products + terms))
    return largest


def fit(table: Table, low: int, high: int) -> tuple[list[float], float]:
    """Return one piece's coefficients, the constant first, and their worst error."""
    middle, reach = (low + high) / 2, ((high - low) / 2 + SLACK) / UNIT

    def target(t: mpmath.mpf) -> mpmath.mpf:
        return table.function(middle + UNIT * t)

    descending = [float(c) for c in mpmath.chebyfit(target, [-reach, reach], table.terms)]
    coefficients = descending[::-1]
    points = mpmath.linspace(-reach, reach, SAMPLES)
    room = 2 ** (table.ring_bits - 3 - 2 * table.working_bits)
    if max(largest_step(coefficients, t) for t in points) >= room:
        raise OverflowError(f"{table.name} overflows on [{low}, {high}]: lower its working bits")
    error = max(abs(mpmath.polyval(descending, t) - target(t)) for t in points)
    return coefficients, float(error)


def listed(numbers: Iterable[float]) -> str:
    return "{" + ", ".join(map(repr, numbers)) + "}"


def bound(error: float) -> str:
    return f"2^{math.log2(error):.1f}"


def table_entry(table: Table) -> str:
    """Print a table's arrays, and return its initialiser."""
    pieces = [fit(table, low, high) for low, high in pairwise(table.breaks)]
    edge = table.breaks[-1] - SLACK
    tails = [abs(table.function(-edge) - table.below), abs(table.function(edge) - table.above)]
    error = max(*tails, *(error for _, error in pieces))
    name = f"{table.name}{table.ring_bits}"
    print(f"\n/* Within {bound(error)} before rounding. */")
    print(f"static const int {name}_breaks[] = {listed(table.breaks)};")
    print(f"static const double {name}[] = {listed(c for piece, _ in pieces for c in piece)};")
    return f"""{{
        .working_bits = {table.working_bits}, .pieces = {len(pieces)}, .terms = {table.terms},
        .breaks = {name}_breaks, .coefficients = {name},
        .below = {table.below}, .above = {table.above}}}"""


def fit_curve(curve: Curve, bits: int) -> tuple[list[float], float]:
    """Return the fewest coefficients that will do, the constant first, and their worst error."""
    points = mpmath.linspace(curve.low, curve.high, SAMPLES)
    for terms in range(2, MOST_TERMS):
        exact = mpmath.chebyfit(curve.function, [curve.low, curve.high], terms)
        descending = [float(c) for c in exact]
        error = max(abs(mpmath.polyval(descending, t) - curve.function(t)) for t in points)
        if error < 2.0**-bits:
            return descending[::-1], float(error)
    raise ArithmeticError(f"{curve.name} does not reach {bits} bits")


def curve_entry(curve: Curve, ring_bits: int, bits: int) -> str:
    """Print a polynomial's array, and return its initialiser."""
    coefficients, error = fit_curve(curve, bits)
    name = f"{curve.name}_{ring_bits}"
    print(f"\n/* {curve.formula} on [{curve.low}, {curve.high}], within {bound(error)}. */")
    print(f"static const double {name}[] = {listed(coefficients)};")
    return f"{{{len(coefficients)}, {name}}}"


def half_pi() -> list[float]:
    parts: list[float] = []
    for _ in range(3):
        parts.append(float(mpmath.pi / 2 - mpmath.fsum(parts)))
    return parts


def main() -> None:
    print("/* Written by scripts/coefficients.py. */")
    print('#include "kernels/functions/coefficients.h"')
    for pair in TABLES:
        entries = ", ".join(table_entry(table) for table in pair)
        print(f"\nconst cv_piecewise cv_{pair[0].name}_pieces[2] = {{{entries}}};")
    for curve in CURVES:
        rings = zip((64, 128), curve.bits, strict=True)
        entries = ", ".join(curve_entry(curve, ring_bits, bits) for ring_bits, bits in rings)
        print(f"\nconst cv_polynomial cv_{curve.name}_polynomial[2] = {{{entries}}};")
    print(f"\nconst double cv_half_pi[3] = {listed(half_pi())};")


if __name__ == "__main__":
    main()
