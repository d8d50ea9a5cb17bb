"""Which nodes a pod may use. Kernels see only a table of constraints by profiles."""

import json
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.model import limits
from lab.model.errors import InputError, quoted

CONSTRAINT = ["gpu_models", "node_selector", "node_rules"]
"""The last, tolerations and affinity, bears only on Kueue's flavors."""
_MOST_WARNINGS = 5


@dataclass(frozen=True)
class Selectors:
    constraints: pl.DataFrame
    """The distinct pairs of GPU models and node selector, numbered. The first admits every node."""
    profiles: NDArray[np.int32]
    """For each node, the number of its GPU model and those of its labels that some selector names."""
    allowed: NDArray[np.bool_]

    def numbered(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.join(self.constraints, CONSTRAINT, "left", nulls_equal=True, maintain_order="left")

    def unmet(self, asked: pl.Series) -> list[str]:
        """Warnings for those of the constraints that admit no node."""
        rows = np.intersect1d(asked.to_numpy(), np.flatnonzero(~self.allowed.any(axis=1)))[:_MOST_WARNINGS]
        parts = (
            [f"{key} {quoted(value)}" for key, value in row.items() if value and key != "node_rules"]
            for row in self.constraints[rows].select(CONSTRAINT).iter_rows(named=True)
        )
        return [f"jobs ask for {' with '.join(each)}, which no node has" for each in parts if each]


def match_selectors(asked: list[pl.DataFrame], nodes: pl.DataFrame) -> Selectors:
    anywhere = pl.DataFrame({name: pl.Series([None], dtype=pl.String) for name in CONSTRAINT})
    constraints = pl.concat([anywhere, *(frame.select(CONSTRAINT) for frame in asked)]).unique(maintain_order=True)
    selectors = [json.loads(text or "{}") for text in constraints["node_selector"]]
    keys = {key for selector in selectors for key in selector}
    relevant = {
        text: json.dumps(sorted(pair for pair in json.loads(text).items() if pair[0] in keys))
        for text in nodes["labels"].drop_nulls().unique()
    }
    described = nodes.select("gpu_model", pl.col("labels").replace(relevant).fill_null("[]"))
    profiles = described.unique(maintain_order=True).with_row_index("profile")
    if constraints.height * profiles.height > limits.SELECTOR_PAIRS:
        raise InputError(
            f"node_selector: {constraints.height:,} selectors on {profiles.height:,} kinds of node are above the "
            f"limit of {limits.SELECTOR_PAIRS:,} pairs; use fewer"
        )
    numbers = described.join(profiles, described.columns, "left", nulls_equal=True, maintain_order="left")["profile"]
    allowed = _allowed(constraints["gpu_models"].to_list(), selectors, profiles)
    return Selectors(constraints.with_row_index("constraint"), numbers.to_numpy().astype(np.int32), allowed)


def _allowed(models: list[str | None], selectors: list[dict[str, str]], profiles: pl.DataFrame) -> NDArray[np.bool_]:
    having: dict[tuple[str | None, str], list[int]] = {}
    for profile, model, labels in profiles.iter_rows():
        for key, value in [(None, model), *json.loads(labels)]:
            having.setdefault((key, value), []).append(profile)

    def with_any(key: str | None, values: list[str]) -> NDArray[np.bool_]:
        found = np.zeros(profiles.height, bool)
        for value in values:
            found[having.get((key, value), [])] = True
        return found

    allowed = np.ones((len(models), profiles.height), bool)
    for row, listed, selector in zip(allowed, models, selectors, strict=True):
        if listed:
            row &= with_any(None, listed.split("|"))
        for key, value in selector.items():
            row &= with_any(key, [value])
    return allowed
