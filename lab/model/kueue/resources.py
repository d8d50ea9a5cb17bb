"""What a pod takes of Kueue's quotas, once the Configuration's `resources` have rewritten its request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.model import limits
from lab.model.units import PODS, scale_of


@dataclass(frozen=True)
class Transformation:
    input: str
    outputs: tuple[tuple[str, Fraction], ...] = ()
    """Each resource with its amount for one of the input, both in Kubernetes' units. An amount may be negative."""
    strategy: str = "Retain"
    multiply_by: str | None = None

    def as_written(self) -> dict[str, Any]:
        outputs = {name: f"{Decimal(each.numerator) / each.denominator:f}" for name, each in self.outputs}
        written = {"input": self.input, "strategy": self.strategy, "outputs": outputs}
        return written | ({"multiplyBy": self.multiply_by} if self.multiply_by else {})


@dataclass(frozen=True)
class Resources:
    excluded_prefixes: tuple[str, ...] = ()
    transformations: tuple[Transformation, ...] = ()

    @property
    def outputs(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.transformations for name, _ in each.outputs))

    def as_written(self) -> dict[str, Any]:
        written = {
            "excludeResourcePrefixes": list(self.excluded_prefixes),
            "transformations": [each.as_written() for each in self.transformations],
        }
        return {key: value for key, value in written.items() if value}

    def counted(self, request: Mapping[str, int]) -> dict[str, int]:
        """The amounts above 0 that one pod takes."""
        names = list(dict.fromkeys([*request, *self.outputs]))
        amounts = self.counted_rows(np.array([[request.get(name, 0) for name in names]], np.int64), names)
        return {name: amount for name, amount in zip(names, amounts[0].tolist(), strict=True) if amount}

    def counted_rows(self, requests: NDArray[np.int64], names: Sequence[str]) -> NDArray[np.int64]:
        """`requests` has a row for each pod, and a column for each of `names`, which include the outputs."""
        # Kueue counts the pods themselves after it has rewritten their requests.
        asked = requests * [name == PODS or not name.startswith(self.excluded_prefixes) for name in names]
        columns, counted = dict(zip(names, asked.T, strict=True)), asked.copy()
        generated: dict[str, Any] = {}
        for each in (each for each in self.transformations if each.input in columns and each.input != PODS):
            numerators, denominator = _multiplied(each, columns)
            for name, factor in each.outputs:
                generated[name] = generated.get(name, 0) + numerators * (factor * scale_of(name) / denominator)
            if each.strategy == "Replace":
                counted[:, names.index(each.input)] = 0
        for name, amounts in generated.items():
            # A negative output cancels other outputs, and never what the pod itself asks for.
            counted[:, names.index(name)] += np.clip(-(-amounts // 1), 0, limits.AMOUNT).astype(np.int64)
        return counted


def _multiplied(transformation: Transformation, columns: Mapping[str, NDArray[np.int64]]) -> tuple[Any, int]:
    """The inputs in Kubernetes' units, as exact numerators and their denominator."""
    numerators, denominator = columns[transformation.input].astype(object), scale_of(transformation.input)
    by = transformation.multiply_by
    if by not in columns or by is None:
        return numerators, denominator
    return numerators * np.where(columns[by] > 0, columns[by], scale_of(by)).astype(object), denominator * scale_of(by)
