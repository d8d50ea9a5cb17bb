"""Random numbers that depend only on the seed and the number of the case."""

from lab.kernel.generator.state import CaseGenerator
from lab.kernel.jit import kernel

LOW_HALF = 0xFFFF_FFFF


@kernel
def seed_rng(s: CaseGenerator, number: int) -> None:
    """Starts a case's random numbers, and turns on about a quarter, a half or three quarters of the features."""
    rng, seed = s.rng, s.batch.seed
    rng.key = _mix(_mix(_mix(seed & LOW_HALF) ^ seed >> 32) ^ number >> 32)
    rng.other_key, rng.count = _mix(rng.key ^ number & LOW_HALF), 0
    half, other = _widened(_word(s)), _widened(_word(s))
    rng.features = (half & other, half, half, half | other)[below(s, 4)] & s.rules.features


@kernel
def _widened(word: int) -> int:
    return word | _mix(word) >> 2 << 32


@kernel
def has(s: CaseGenerator, feature: int) -> bool:
    return s.rng.features >> feature & 1 == 1


@kernel
def below(s: CaseGenerator, end: int) -> int:
    return _word(s) * end >> 32


@kernel
def one_in(s: CaseGenerator, times: int) -> bool:
    return below(s, times) == 0


@kernel
def below_if(s: CaseGenerator, feature: int, end: int) -> int:
    return below(s, end) if has(s, feature) else 0


@kernel
def near(s: CaseGenerator, limit: int) -> int:
    """Draws a positive amount such that one, two or three of it just meet the limit, or just exceed it."""
    roll = below(s, 9)
    if roll > 6:
        return 1 + below(s, max(limit, 1))
    return max((1, limit, limit + 1, limit - 1, limit // 2, limit // 2 + 1, limit // 3 + 1)[roll], 1)


@kernel
def _word(s: CaseGenerator) -> int:
    rng = s.rng
    rng.count += 1
    return _mix(_mix((rng.key + rng.count) & LOW_HALF) ^ rng.other_key)


@kernel
def _mix(word: int) -> int:
    # Factors below 2**31 keep each product within 63 bits, where Python and the machine agree.
    word = ((word ^ word >> 16) + 1) * 0x21F0_AAAD & LOW_HALF
    word = (word ^ word >> 15) * 0x735A_2D97 & LOW_HALF
    return word ^ word >> 15
