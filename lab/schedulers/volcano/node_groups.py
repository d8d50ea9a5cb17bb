"""The plugin nodegroup, which ties each queue to the nodes of some groups, and prefers some of those."""

import json
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from lab.model.trace import Trace
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.kernel.plugins.nodegroup import POINT

LABEL = "volcano.sh/nodegroup-name"

_REQUIRED, _PREFERRED = (f"{each}DuringSchedulingIgnoredDuringExecution" for each in ("required", "preferred"))
_BASE_SCORE = 100


@dataclass(frozen=True)
class Affinity:
    required: list[str]
    preferred: list[str]
    forbidden: list[str]
    avoided: list[str]

    @classmethod
    def of(cls, cell: str | None) -> Self:
        written = json.loads(cell or "{}")
        parts = (written.get(key, {}) for key in ("nodeGroupAffinity", "nodeGroupAntiAffinity"))
        return cls(*(part.get(key, []) for part in parts for key in (_REQUIRED, _PREFERRED)))

    @property
    def is_empty(self) -> bool:
        return not (self.required or self.preferred or self.forbidden or self.avoided)

    @property
    def groups(self) -> list[str]:
        """Those that the queue may use. It must name each, and a group that it merely avoids counts as named."""
        return sorted({*self.required, *self.preferred} - {*self.forbidden} | {*self.avoided})

    def score(self, group: str, by_order: bool) -> float:
        if group in self.avoided:
            return -1
        places = {name: place for place, name in enumerate(self.preferred)}
        liking = 0 if group not in places else 1 - by_order * places[group] / len(places)
        return _BASE_SCORE * (group in self.required) + _BASE_SCORE / 2 * liking


def with_node_groups(trace: Trace, conf: Conf) -> Trace:
    """Gives each queue the columns by which `pack` matches it with nodes, as it would a pod."""
    if conf.plugin("nodegroup") is None:
        return trace
    queues, changes = (_with_rules(table, conf) for table in (trace.queues, trace.changes))
    return replace(trace, queues=queues, changes=changes)


def filters(conf: Conf) -> bool:
    entry = conf.plugin("nodegroup")
    return bool(entry and entry.flags.get("enablePredicate", True))


def is_inherited(conf: Conf) -> bool:
    entry = conf.plugin("nodegroup")
    return bool(entry and entry.flags.get("enableHierarchy") and conf.switches["nodegroup"] != "basic")


def is_strict(conf: Conf) -> bool:
    """Whether a queue without an affinity gets no node. Otherwise it gets those that are in no group."""
    return conf.switches["nodegroup"] == "basic" or bool(conf.argument("nodegroup", "strict", True))


def _with_rules(queues: pl.DataFrame, conf: Conf) -> pl.DataFrame:
    cells = queues["affinity"].fill_null("{}")
    affinities = {cell: Affinity.of(cell) for cell in cells.unique()}
    terms = {cell: _terms(each, conf) for cell, each in affinities.items()}
    scores = {cell: _preferred_terms(each, conf) for cell, each in affinities.items()}
    return queues.with_columns(
        node_affinity=cells.replace_strict(terms, return_dtype=pl.String),
        preferred_node_affinity=cells.replace_strict(scores, return_dtype=pl.String),
        tolerations=pl.lit(json.dumps([{"operator": "Exists"}])),
        inherits_nodes=pl.col("affinity").is_null() & is_inherited(conf),
    )


def _terms(affinity: Affinity, conf: Conf) -> str | None:
    if not filters(conf):
        return None
    if affinity.is_empty and not is_strict(conf):
        return json.dumps([{"matchExpressions": [{"key": LABEL, "operator": "DoesNotExist"}]}])
    return json.dumps([_in_groups(affinity.groups)])


def _preferred_terms(affinity: Affinity, conf: Conf) -> str | None:
    by_order = conf.switches["nodegroup"] == "ordered" and conf.argument("nodegroup", "enablePreferredOrder", False)
    named = sorted({*affinity.required, *affinity.preferred, *affinity.avoided})
    terms = [
        {"weight": round(affinity.score(group, by_order) * POINT), "preference": _in_groups([group])} for group in named
    ]
    return json.dumps(terms) if terms else None


def _in_groups(groups: list[str]) -> dict[str, object]:
    return {"matchExpressions": [{"key": LABEL, "operator": "In", "values": groups}]}
