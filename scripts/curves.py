"""Derive the polynomials of kernels/composite/. Needs mpmath.

python3 scripts/curves.py | clang-format > kernels/composite/curves.c
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import mpmath

mpmath.mp.dps = 60

# The parties find the end of an interval only to within this distance.
SLACK = 1 / 16
NODES = 96
SAMPLES = 400
REWEIGHTINGS = 6

Function = Callable[[mpmath.mpf], mpmath.mpf]


@dataclass(frozen=True)
class Shape:
    """p((x - middle) / 2^shift)^(2^squarings), for x from `start` to `end`."""

    end: int
    middle: float
    shift: int
    degree: int
    block: int
    squarings: int


@dataclass(frozen=True)
class Curve:
    name: str
    function: Function
    start: float
    shapes: tuple[Shape, Shape]  # at rings 64 and 128
    weight: Function = lambda _: 1  # of the error: what the result is multiplied by


def tanh_tail(x: mpmath.mpf) -> mpmath.mpf:
    return mpmath.sigmoid(-2 * mpmath.sqrt(2 / mpmath.pi) * (x + mpmath.mpf("0.044715") * x**3))


CURVES = [
    Curve("tanh_tail", tanh_tail, 0, (Shape(5, 2.5, 2, 12, 4, 1), Shape(7, 3.5, 2, 24, 4, 3)), abs),
    Curve(
        "reciprocal",
        lambda x: 1 / x,
        1 - SLACK,
        (Shape(2, 1.5, -1, 12, 4, 0), Shape(2, 1.5, -1, 20, 4, 0)),
    ),
    Curve(
        "reciprocal_root",
        lambda x: x**-0.5,
        1 - SLACK,
        (Shape(4, 2.5, 1, 16, 4, 0), Shape(4, 2.5, 1, 28, 4, 0)),
    ),
]


def fit(curve: Curve, shape: Shape) -> list[float]:
    """Return the coefficients, the constant first, by Lawson's reweighted least squares."""
    power, reach = 2**shape.squarings, shape.end + SLACK - curve.start
    turns = [mpmath.pi * (i + 0.5) / NODES for i in range(NODES)]
    xs = [curve.start + reach * (1 - mpmath.cos(turn)) / 2 for turn in turns]
    roots = [mpmath.root(curve.function(x), power) for x in xs]
    slopes = [curve.weight(x) * root ** (power - 1) for x, root in zip(xs, roots, strict=True)]
    terms = range(shape.degree + 1)
    rows = [
        [slope * mpmath.ldexp(x - shape.middle, -shape.shift) ** k for k in terms]
        for x, slope in zip(xs, slopes, strict=True)
    ]
    wanted = [slope * root for root, slope in zip(roots, slopes, strict=True)]
    weights = [mpmath.mpf(1)] * NODES
    for _ in range(REWEIGHTINGS):
        weighted = mpmath.matrix(
            [[w * v for v in row] for w, row in zip(weights, rows, strict=True)]
        ).T
        found = mpmath.lu_solve(weighted * mpmath.matrix(rows), weighted * mpmath.matrix(wanted))
        errors = mpmath.matrix(rows) * found - mpmath.matrix(wanted)
        weights = [w * abs(error) for w, error in zip(weights, errors, strict=True)]
    return [float(c) for c in found]


def worst_error(curve: Curve, shape: Shape, coefficients: list[float]) -> float:
    def error(x: mpmath.mpf) -> mpmath.mpf:
        root = mpmath.polyval(coefficients[::-1], mpmath.ldexp(x - shape.middle, -shape.shift))
        return curve.weight(x) * abs(root ** (2**shape.squarings) - curve.function(x))

    return float(max(map(error, mpmath.linspace(curve.start, shape.end + SLACK, SAMPLES))))


def entry(curve: Curve, shape: Shape, ring_bits: int) -> str:
    """Print a polynomial's array, and return its initialiser."""
    coefficients = fit(curve, shape)
    name = f"{curve.name}_{ring_bits}"
    print(f"\n/* Within 2^{math.log2(worst_error(curve, shape, coefficients)):.1f}. */")
    print(f"static const double {name}[] = {{{', '.join(map(repr, coefficients))}}};")
    fields = ", ".join(f".{field} = {value}" for field, value in vars(shape).items())
    return f"{{{fields}, .coefficients = {name}}}"


def main() -> None:
    print("/* Written by scripts/curves.py. */")
    print('#include "kernels/composite/curve.h"')
    for curve in CURVES:
        pair = zip(curve.shapes, (64, 128), strict=True)
        entries = ", ".join(entry(curve, shape, ring_bits) for shape, ring_bits in pair)
        print(f"\nconst cv_curve cv_{curve.name}_curve[2] = {{{entries}}};")


if __name__ == "__main__":
    main()
