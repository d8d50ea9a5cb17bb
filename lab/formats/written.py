"""Amounts as a scenario has them."""

from collections.abc import Mapping
from typing import Any

from lab.model.units import LEAST_BYTES, MILLI, scale_of, short_name

Entry = dict[str, Any]


def quantity(amount: int, resource: str) -> int | str:
    """Exactly, as a scenario has it."""
    if scale_of(resource) == MILLI:
        return f"{amount}m" if amount % MILLI else amount // MILLI
    if 0 < amount < LEAST_BYTES and amount % 2**10:  # as a bare number it would be refused
        return f"{amount / 1000}k"
    powers = (("Ti", 40), ("Gi", 30), ("Mi", 20), ("Ki", 10))
    return next((f"{amount >> bits}{suffix}" for suffix, bits in powers if amount and not amount % 2**bits), amount)


def quantities(amounts: Mapping[str, int]) -> Entry:
    return {short_name(resource): quantity(amount, resource) for resource, amount in amounts.items()}
