"""Amounts as a scenario has them."""

import json
from collections.abc import Mapping
from typing import Any

from lab.model.node_matching import Constraint
from lab.model.trace import Row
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


def constraint_entry(pod: Constraint) -> Entry:
    """The keys of a job or a task that give the constraint."""
    cells = {key: cell for key, cell in pod._asdict().items() if cell}
    read = {"gpu_models": lambda cell: cell.split("|"), "node_name": str}
    return {key: read.get(key, json.loads)(cell) for key, cell in cells.items()}


def node_state(row: Row) -> Entry:
    """All that a change can set of a node."""
    documents = {"labels": json.loads(row["labels"] or "{}"), "taints": json.loads(row["taints"] or "[]")}
    return documents | {"ready": row["ready"], "unschedulable": row["unschedulable"]}


def node_entry(row: Row, amounts: Mapping[str, int]) -> Entry:
    """Leaves out what has its default."""
    entry = {"name": row["name"], "resources": quantities(amounts), "gpu_model": row["gpu_model"], **node_state(row)}
    return {key: value for key, value in entry.items() if bool(value) != (key == "ready")}
