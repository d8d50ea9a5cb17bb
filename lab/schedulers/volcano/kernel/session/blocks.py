"""Rows for live jobs, roles and pods, so that memory follows the backlog and not the trace."""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.state import Blocks


@kernel
def take_rows(blocks: Blocks, length: int) -> int:
    first = blocks.first_free[length]
    if first != NONE:
        blocks.first_free[length] = blocks.next_free[first]
        return first
    if blocks.used[0] + length > len(blocks.next_free):
        raise OverflowError("pods at once")
    blocks.used[0] += length
    return blocks.used[0] - length


@kernel
def return_rows(blocks: Blocks, first: int, length: int) -> None:
    blocks.next_free[first], blocks.first_free[length] = blocks.first_free[length], first
