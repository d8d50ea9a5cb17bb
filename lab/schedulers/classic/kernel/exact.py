"""Compares products that do not fit 64 bits, such as bytes times bytes times a weight."""

from lab.kernel.jit import kernel

Factors = tuple[int, int, int]

DIGIT_BITS, DIGITS = 16, 4
DIGIT = (1 << DIGIT_BITS) - 1
CLEARLY = 1 + 1e-12


@kernel
def compare_products(left: Factors, right: Factors) -> int:
    """-1, 0 or 1. No factor is negative. Floats decide where they can; long multiplication does the rest."""
    rough_left, rough_right = float(left[0]) * left[1] * left[2], float(right[0]) * right[1] * right[2]
    if rough_left > rough_right * CLEARLY:
        return 1
    if rough_right > rough_left * CLEARLY:
        return -1
    if rough_left == 0 or left == right:
        return 0
    carry, differs = 0, False
    for column in range(3 * DIGITS):
        carry += _column(left, column) - _column(right, column)
        differs |= carry & DIGIT != 0
        carry >>= DIGIT_BITS
    return -1 if carry < 0 else int(differs)


@kernel
def _column(factors: Factors, column: int) -> int:
    total = 0
    for first in range(DIGITS):
        for second in range(DIGITS):
            third = column - first - second
            if 0 <= third < DIGITS:
                total += _digit(factors[0], first) * _digit(factors[1], second) * _digit(factors[2], third)
    return total


@kernel
def _digit(number: int, place: int) -> int:
    return number >> (DIGIT_BITS * place) & DIGIT
