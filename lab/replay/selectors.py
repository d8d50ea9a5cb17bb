"""The answers of `may_use` as tables, by constraint and by node profile. Kernels do no matching of their own."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.jit import NEVER
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.kueue.objects import Flavor
from lab.model.node_matching import (
    CONSTRAINT,
    HOSTNAME_LABEL,
    Constraint,
    Mask,
    NodeIndex,
    index_nodes,
    label_keys,
    labels_of,
    may_use,
    meeting,
    node_names,
    selects,
    tolerations_of,
    with_constraints,
)
from lab.model.node_wording import affinity_text, why_closed
from lab.model.taints import EVERY_TAINT, NO_EXECUTE, PREFER_NO_SCHEDULE, seconds_to_stay, untolerated
from lab.model.trace import Caveat, unmodelled
from lab.model.units import SECOND
from lab.replay.obstacles import obstacles_to

FlavorSets = Sequence[Sequence[Flavor]]

_MOST_WARNINGS = 5


@dataclass(frozen=True, kw_only=True)
class Selectors:
    """Each table has a row for each constraint, and all those rows again for each further set of flavors."""

    constraints: pl.DataFrame
    """The distinct values of the `CONSTRAINT` columns, numbered. The first allows each node that any pod may use."""
    flavor_sets: FlavorSets
    profiles: NDArray[np.int32]
    """Each node's profile. Nodes share one if no pod of the batch can tell them apart."""
    later_profiles: NDArray[np.int32]
    """That of each state that a change gives to a node."""
    any_profiles: NDArray[np.int32]
    """Each node's `any_profile`."""
    unions: Sequence[list[int]]
    """The profiles through which some node goes. Each list adds a column to the tables, for its `any_profile`."""
    index: NodeIndex
    """Of the profiles."""

    def numbered(self, frame: pl.DataFrame) -> pl.DataFrame:
        frame = with_constraints(frame)
        return frame.join(self.constraints, CONSTRAINT, "left", nulls_equal=True, maintain_order="left")

    @cached_property
    def pods(self) -> list[Constraint]:
        return [Constraint(*row) for row in self.constraints.select(CONSTRAINT).iter_rows()]

    @cached_property
    def allowed(self) -> Mask:
        return self._table(bool, lambda pod, flavors: may_use(self.index, pod, flavors))

    @property
    def soft_taints(self) -> NDArray[np.int32]:
        """How many of a node's `PreferNoSchedule` taints the pod does not tolerate. It has no rows without any."""
        if not any(each.effect == PREFER_NO_SCHEDULE for taints in self.index.taints for each in taints):
            return np.zeros((0, 0), np.int32)
        return self._by_taints(np.int32, 0, lambda *both: len(untolerated(*both, PREFER_NO_SCHEDULE)))

    @property
    def obstacles(self) -> NDArray[np.int8]:
        """As `Inputs.obstacles` has them."""
        if not self.index.taints and not any(each.node_name for each in self.pods):
            return np.zeros((0, 0), np.int8)
        return self._table(np.int8, lambda pod, _: obstacles_to(self.index, pod))

    @property
    def preference(self) -> NDArray[np.int32]:
        """The sum of the weights of the preferred terms that a node meets. It has no rows without any."""
        if not any(each.preferred_node_affinity for each in self.pods):
            return np.zeros((0, 0), np.int32)
        return self._table(
            np.int32, lambda pod, _: sum(weight * meeting(self.index, term) for weight, term in pod.preferred_terms)
        )

    @cached_property
    def seconds_to_stay(self) -> NDArray[np.float64]:
        """How long a node's `NoExecute` taints let a pod run on."""
        return self._by_taints(np.float64, np.inf, seconds_to_stay)

    def _by_taints(self, dtype: type, untainted: float, answer: Callable[..., float]) -> NDArray[Any]:
        def row(pod: Constraint, flavors: Sequence[Flavor]) -> NDArray[Any]:
            found: NDArray[Any] = np.full(self.index.size, untainted, dtype)
            for taints, positions in self.index.taints.items():
                found[positions] = answer(taints, tolerations_of(pod, flavors))
            return found

        return self._table(dtype, row)

    def _table(self, dtype: type, row: Callable[[Constraint, Sequence[Flavor]], Any]) -> NDArray[Any]:
        table: NDArray[Any] = np.empty((len(self.flavor_sets) * len(self.pods), self.index.size), dtype)
        for number, both in enumerate((pod, flavors) for flavors in self.flavor_sets for pod in self.pods):
            table[number] = row(*both)
        widest = np.any if dtype is bool else np.min
        return np.column_stack([table, *(widest(table[:, each], 1) for each in self.unions)]) if self.unions else table

    @property
    def tables(self) -> dict[str, NDArray[Any]]:
        """As members of `Inputs`."""
        tolerated_for = np.zeros((0, 0), np.int64)
        if len(self.later_profiles) and np.isfinite(self.seconds_to_stay[:, self.later_profiles]).any():
            tolerated_for = np.minimum(self.seconds_to_stay * SECOND, NEVER).astype(np.int64)
        scores: dict[str, NDArray[Any]] = {
            "soft_taints": self.soft_taints,
            "preference": self.preference,
            "obstacles": self.obstacles,
        }
        return {"allowed": self.allowed, "tolerated_for": tolerated_for, **scores}

    def caveats(self, asked: pl.Series) -> Iterator[Caveat]:
        """For pods that Kubernetes would send to a node on which they cannot run to their end."""
        pods, profiles = [self.pods[row] for row in asked.unique()], self.index.size
        if self.index.unready and any(_could_be_bound(self.index, pod) for pod in pods):
            hint = "; Kubernetes may bind them there, where they never run, and the lab keeps them off"
            yield unmodelled("pods that tolerate a node that is not ready", hint, None)
        if any(each.effect == NO_EXECUTE for taints in self.index.taints for each in taints):
            is_brief = (self.allowed & np.isfinite(self.seconds_to_stay))[:, :profiles].any(axis=1)
            if is_brief.reshape(len(self.flavor_sets), -1)[:, asked.to_numpy()].any():
                hint = "; the lab lets them start there, and does not evict them"
                yield unmodelled("pods that start on a node whose taint they tolerate for a while", hint, None)

    def unmet(self, asked: pl.Series) -> list[str]:
        """Warnings for those of the constraints that admit no node, whichever flavors the pod gets."""
        admits = self.allowed.any(axis=1).reshape(len(self.flavor_sets), -1).any(axis=0)
        rows = np.intersect1d(asked.to_numpy(), np.flatnonzero(~admits))[:_MOST_WARNINGS]
        return list(dict.fromkeys(self._why_unmet(self.pods[row]) for row in rows))

    def _why_unmet(self, pod: Constraint) -> str:
        selected = selects(self.index, pod)
        if not selected.any():
            asked = pod._replace(tolerations=None, preferred_node_affinity=None, node_affinity=None)._asdict()
            parts = [f"{key} {quoted(value)}" for key, value in asked.items() if value]
            parts += [f"node_affinity {quoted(affinity_text(pod))}"] if pod.node_affinity else []
            return f"jobs ask for {' with '.join(parts)}, which no node has"
        return f"some jobs can use no node: each that they select {why_closed(self.index, selected, pod)}"


def _could_be_bound(nodes: NodeIndex, pod: Constraint) -> bool:
    return bool(may_use(replace(nodes, unready=()), pod)[list(nodes.unready)].any())


def match_selectors(
    asked: list[pl.DataFrame], nodes: pl.DataFrame, flavor_sets: FlavorSets = ((),), later: pl.DataFrame | None = None
) -> Selectors:
    """`nodes` is `Trace.nodes`, and `later` has their `later_states`. The first of the `flavor_sets` is empty."""
    states = nodes if later is None else pl.concat([nodes, later], how="diagonal_relaxed")
    frames = [pl.DataFrame({"tolerations": [EVERY_TAINT]}), *asked]
    constraints = pl.concat(with_constraints(each).select(CONSTRAINT) for each in frames).unique(maintain_order=True)
    pods = [Constraint(*row) for row in constraints.iter_rows()]
    described = _as_pods_see(states, pods, [flavor for each in flavor_sets for flavor in each])
    profiles = described.unique(maintain_order=True).with_row_index("profile")
    if (rows := constraints.height * len(flavor_sets)) * profiles.height > limits.SELECTOR_PAIRS:
        raise InputError(
            f"node_selector: {rows:,} selectors on {profiles.height:,} kinds of node are above the "
            f"limit of {limits.SELECTOR_PAIRS:,} pairs; use fewer"
        )
    numbers = described.join(profiles, described.columns, "left", nulls_equal=True, maintain_order="left")["profile"]
    first, changed = np.split(numbers.to_numpy().astype(np.int32), [nodes.height])
    any_profiles, unions = first.copy(), dict[frozenset[int], int]()
    if later is not None:
        for row, own in later.select("row", profile=changed).group_by("row", maintain_order=True).all().iter_rows():
            any_profiles[row] = unions.setdefault(frozenset([int(first[row]), *own]), profiles.height + len(unions))
    return Selectors(
        constraints=constraints.with_row_index("constraint"),
        flavor_sets=flavor_sets,
        profiles=first,
        later_profiles=changed,
        any_profiles=any_profiles,
        unions=[sorted(each) for each in unions],
        index=index_nodes(profiles),
    )


def _as_pods_see(nodes: pl.DataFrame, pods: Sequence[Constraint], flavors: Sequence[Flavor]) -> pl.DataFrame:
    """Leaves out the labels and names that nothing selects, so that many nodes become alike."""
    keys, names = label_keys(pods) | {key for flavor in flavors for key, _ in flavor.labels}, node_names(pods)
    relevant = {
        text: json.dumps({key: value for key, value in labels_of(None, text).items() if key in keys}, sort_keys=True)
        for text in nodes["labels"].drop_nulls().unique()
    }
    name = pl.when(pl.col("name").is_in(list(names)) | (HOSTNAME_LABEL in keys)).then("name")
    labels = pl.col("labels").replace(relevant).fill_null("{}")
    return nodes.select(name, "gpu_model", labels, "taints", "ready", "unschedulable")
