"""Policies and amounts as a scenario has them."""

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lab.formats.bundled import bundled
from lab.formats.policies import named_choice, read_policy
from lab.model.policy import Policy
from lab.model.units import LEAST_BYTES, MILLI, scale_of, short_name

Entry = dict[str, Any]


@functools.lru_cache(maxsize=256)
def policy_as_written(policy: Policy) -> str | Entry:
    """A bundled name, or else the keys that differ from their defaults. It needs no other file but its code."""
    if policy.name in bundled("policies") and read_policy(named_choice(policy.name)).decides_as(policy):
        return policy.name
    keys = policy.as_written()
    rules: Entry = {key: keys[key] for key in ("scheduler", "discipline", "version") if key in keys}
    if policy.code:
        path = Path(policy.code.file).resolve()
        keys["extends"] = path.stem if bundled("policies").get(path.stem, Path()).resolve() == path else str(path)
        rules = {"extends": keys["extends"]}
    usual = read_policy(named_choice(rules)).as_written() | {"name": keys["name"], "about": keys["about"]}
    own = {key: value for key, value in keys.items() if value != usual.get(key) or key in ("actions", "tiers")}
    plain: Entry = json.loads(json.dumps(rules | own))
    return plain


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
