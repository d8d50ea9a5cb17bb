import random

from lab.schedulers.classic.kernel.drf import compare_products


def test_products_that_floats_cannot_tell_apart():
    rng = random.Random(0)
    for _ in range(500):
        a, b, c = rng.randrange(2, 2**61), rng.randrange(2, 2**61), rng.randrange(1, 2**31)
        for other in ((b, a, c), (a + 1, b - 1, c), (a, b + 1, c)):
            difference = a * b * c - other[0] * other[1] * other[2]
            assert compare_products((a, b, c), other) == (difference > 0) - (difference < 0)
