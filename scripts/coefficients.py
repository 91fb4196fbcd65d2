"""Derive the polynomials of the fixed-point functions. Needs mpmath.

python3 scripts/coefficients.py | clang-format > kernels/shared/coefficients.c
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import mpmath

mpmath.mp.dps = 60

# The parties find an element's piece only to within this distance of a break.
SLACK = 1 / 8
# The polynomial's variable is the distance from the piece's middle, divided by this.
UNIT = 4
SAMPLES = 400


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


TABLES = [
    Table("logistic64", mpmath.sigmoid, 0, 1, 64, 28, 8, (2, 4, 8, 16)),
    Table("logistic128", mpmath.sigmoid, 0, 1, 128, 56, 16, (2, 4, 8, 14, 22, 32)),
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


def definition(table: Table) -> str:
    pieces = [fit(table, low, high) for low, high in pairwise(table.breaks)]
    edge = table.breaks[-1] - SLACK
    tails = [abs(table.function(-edge) - table.below), abs(table.function(edge) - table.above)]
    error = max(*tails, *(error for _, error in pieces))
    numbers = ", ".join(repr(c) for coefficients, _ in pieces for c in coefficients)
    return f"""
/* Within 2^{float(mpmath.log(error, 2)):.1f} before rounding. */
static const int {table.name}_breaks[] = {{{", ".join(map(str, table.breaks))}}};
static const double {table.name}_coefficients[] = {{{numbers}}};
const cv_piecewise cv_{table.name} = {{
    .working_bits = {table.working_bits}, .pieces = {len(pieces)}, .terms = {table.terms},
    .breaks = {table.name}_breaks, .coefficients = {table.name}_coefficients,
    .below = {table.below}, .above = {table.above},
}};"""


def main() -> None:
    print("/* Written by scripts/coefficients.py. */")
    print('#include "kernels/shared/coefficients.h"')
    for table in TABLES:
        print(definition(table))


if __name__ == "__main__":
    main()
