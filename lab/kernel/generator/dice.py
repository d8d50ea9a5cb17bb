"""Random numbers that depend only on the seed and the sketch's number."""

from lab.kernel.generator.state import Sketcher
from lab.kernel.jit import kernel

LOW_HALF = 0xFFFF_FFFF


@kernel
def cast_dice(s: Sketcher, number: int) -> None:
    """A quarter, a half or three quarters of the features are on."""
    dice, seed = s.dice, s.task.seed
    dice.key = _mix(_mix(_mix(seed & LOW_HALF) ^ seed >> 32) ^ number >> 32)
    dice.other_key, dice.count = _mix(dice.key ^ number & LOW_HALF), 0
    half, other = _word(s), _word(s)
    dice.features = (half & other, half, half, half | other)[below(s, 4)] & s.rules.features


@kernel
def has(s: Sketcher, feature: int) -> bool:
    return s.dice.features >> feature & 1 == 1


@kernel
def below(s: Sketcher, end: int) -> int:
    return _word(s) * end >> 32


@kernel
def one_in(s: Sketcher, times: int) -> bool:
    return below(s, times) == 0


@kernel
def below_if(s: Sketcher, feature: int, end: int) -> int:
    return below(s, end) if has(s, feature) else 0


@kernel
def near(s: Sketcher, limit: int) -> int:
    """An amount of which one, two or three just meet the limit, or just pass it. At least 1."""
    choice = below(s, 9)
    if choice > 6:
        return 1 + below(s, max(limit, 1))
    return max((1, limit, limit + 1, limit - 1, limit // 2, limit // 2 + 1, limit // 3 + 1)[choice], 1)


@kernel
def _word(s: Sketcher) -> int:
    dice = s.dice
    dice.count += 1
    return _mix(_mix((dice.key + dice.count) & LOW_HALF) ^ dice.other_key)


@kernel
def _mix(word: int) -> int:
    # Factors below 2**31 keep each product within 63 bits, where Python and the machine agree.
    word = ((word ^ word >> 16) + 1) * 0x21F0_AAAD & LOW_HALF
    word = (word ^ word >> 15) * 0x735A_2D97 & LOW_HALF
    return word ^ word >> 15
