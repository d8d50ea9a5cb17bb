"""Packs pod affinity, anti-affinity, spread and host ports into the tables of `lab.kernel.links`."""

import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.jit import NONE
from lab.kernel.links import Link, LinkSpan, Relation
from lab.model import limits
from lab.model.errors import InputError
from lab.model.kueue.table import from_text
from lab.model.namespaces import DEFAULT_NAMESPACE, NAMESPACE, labels_of
from lab.model.node_matching import GPU_MODEL_LABEL, HOSTNAME_LABEL
from lab.model.pod_affinity import (
    JOB_LABELS,
    OWN_JOB,
    OWN_TASK,
    PREFERENCE_COLUMNS,
    RULE_COLUMNS,
    SELECTING_COLUMNS,
    TASK_LABEL,
    pod_labels,
    ports_in,
    selected_keys,
    terms_in,
    weighted_terms_in,
)
from lab.model.trace import Trace, passing_over
from lab.replay.pod_groups import Linker, Template, Tie, outlines

OUTLINE = "link_outline"
"""A column of tasks. Those that differ in it belong to different job classes."""

_MOST_WARNINGS = 5


@dataclass(frozen=True)
class PodLinks:
    """Its defaults are those of a batch in which no pod has a term or a host port."""

    templates: Sequence[Template] = ()
    template_of: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))
    """By row of `Trace.jobs`."""
    ties: Sequence[Sequence[Tie]] = ()
    """By template."""
    keys: Sequence[str | None] = ()
    """The topology keys, in the order of their numbers."""

    def with_outlines(self, jobs: pl.DataFrame) -> pl.DataFrame:
        if not self.keys:
            return jobs
        numbers: dict[tuple[Tie, ...], int] = {}
        numbered = [numbers.setdefault(each, len(numbers)) for each in outlines(self.templates, self.ties)]
        return jobs.with_columns(pl.Series(OUTLINE, numbered, pl.Int32).gather(self.template_of))

    def tables(self, nodes: pl.DataFrame, task_rows: NDArray[Any]) -> dict[str, Any]:
        """The members of `Inputs`."""
        if not self.keys:
            return {"links": 0, "link_spans": 0, "domains": (0, 0)}
        if len(self.keys) * nodes.height > limits.TERM_PAIRS:
            raise InputError(
                f"topologyKey: {len(self.keys):,} keys on {nodes.height:,} nodes are above the limit of "
                f"{limits.TERM_PAIRS:,} pairs; use fewer"
            )
        numbers = {key: number for number, key in enumerate(self.keys)}
        links = [
            (each.group, each.exempt, numbers[each.key], each.relation, each.is_mutual, each.has_founder, each.weight)
            for own in self.ties
            for each in own
        ]
        spans, counts = np.zeros(len(self.ties), LinkSpan.dtype), list(map(len, self.ties))
        spans["end"] = np.cumsum(counts)
        spans["first"] = spans["end"] - counts
        spans["has_needs"] = [any(each.relation == Relation.NEEDS for each in own) for own in self.ties]
        spans["has_scores"] = [any(each.relation > Relation.COUNTED for each in own) for own in self.ties]
        spans["is_soft"] = [all(each.relation >= Relation.COUNTED for each in own) for own in self.ties]
        return {
            "links": np.array(links, Link.dtype),
            "link_spans": spans[self.template_of[task_rows]],
            "domains": np.stack([domains_of(nodes, key) for key in self.keys]),
        }


def link_pods(trace: Trace, with_scores: bool = False) -> PodLinks:
    """`with_scores` is for a scheduler that scores nodes as Kubernetes does."""
    soft = (*PREFERENCE_COLUMNS, "spread_with")
    jobs = trace.jobs if with_scores else trace.jobs.drop(soft, strict=False)
    if not (trace.nodes.height and any(name in jobs.columns and jobs[name].count() for name in (*RULE_COLUMNS, *soft))):
        return PodLinks()
    described = _described(jobs)
    keys = [name for name in described.columns if name != "ordinal"]
    only_job = pl.when(pl.col("ordinal").min() == pl.col("ordinal").max()).then(pl.col("ordinal").first())
    distinct = described.group_by(keys, maintain_order=True).agg(only_job).with_row_index("template")
    template_of = described.join(distinct, keys, "left", nulls_equal=True, maintain_order="left")["template"]
    templates: list[Template] = []
    ties: list[list[Tie]] = []
    unmatched: dict[str, None] = {}
    groups, namespace_labels = 0, _namespace_labels(trace.objects)
    for (number,), rows in distinct.group_by("trace", maintain_order=True):
        linker = Linker(list(_templates(rows, functools.partial(namespace_labels, number))), with_scores)
        templates += linker.templates
        ties += [[_moved(each, groups) for each in own] for own in linker.ties] if groups else linker.ties
        groups += linker.groups
        unmatched |= dict.fromkeys(map(str, linker.unmatched[:_MOST_WARNINGS]))
    trace.notes.warnings += [
        f"jobs have a pod affinity for {each}, which no pod of the trace meets" for each in unmatched
    ][:_MOST_WARNINGS]
    topology_keys = list(dict.fromkeys(each.key for own in ties for each in own))
    if _relabels_nodes(trace, topology_keys) or _relabels_namespaces(trace, templates):
        hint = "; nodes and namespaces keep the labels with which they first appear"
        trace.notes.add(passing_over("changes to the labels that pod affinity reads", hint, trace.jobs))
    return PodLinks(templates, template_of.to_numpy(), ties, topology_keys)


def _relabels_nodes(trace: Trace, keys: Sequence[str | None]) -> bool:
    changes = trace.changes.filter(pl.col("kind") == "set_node")
    if changes.is_empty():
        return False
    pairs = changes.select("trace", number="target", later="labels").join(trace.nodes, "number")
    pairs = pairs.filter(pl.col("trace_right").fill_null(pl.col("trace")) == pl.col("trace"))
    labels = ([json.loads(each or "{}") for each in row] for row in pairs["labels", "later"].unique().iter_rows())
    return any(before.get(key) != after.get(key) for before, after in labels for key in keys)


def _relabels_namespaces(trace: Trace, templates: Sequence[Template]) -> bool:
    states = trace.objects.filter(pl.col("kind") == NAMESPACE)["trace", "name", "spec"].unique()
    terms = (term for each in templates for term in (*each.affinity, *each.anti_affinity))
    return states["trace", "name"].is_duplicated().any() and any(
        term.namespace_selector and term.namespace_selector.requirements for term in terms
    )


def _moved(tie: Tie, groups: int) -> Tie:
    """Groups are numbered through the batch."""
    return tie._replace(group=tie.group + groups, exempt=tie.exempt if tie.exempt == NONE else tie.exempt + groups)


def _described(jobs: pl.DataFrame) -> pl.DataFrame:
    """Of each task, all that a term can see. Names and labels count only if some term selects on them."""

    def cell(name: str, matters: bool = True) -> pl.Expr:
        return (pl.col(name) if matters and name in jobs.columns else pl.lit(None)).cast(pl.String).alias(name)

    cells = (each for name in SELECTING_COLUMNS if name in jobs.columns for each in jobs[name].drop_nulls().unique())
    keys = {key for each in cells for key in selected_keys(each)}
    described = jobs.with_columns(row=pl.int_range(pl.len())).select(
        "trace",
        "ordinal",
        cell("namespace").fill_null(DEFAULT_NAMESPACE),
        cell("job", not keys.isdisjoint(JOB_LABELS)),
        cell("task", TASK_LABEL in keys),
        cell("pod_labels", bool(keys)),
        *map(cell, (*RULE_COLUMNS, *PREFERENCE_COLUMNS)),
        spread_group=_spread_groups(cell("spread_with"), cell("namespace").fill_null(DEFAULT_NAMESPACE)),
        is_bound=cell("node_name").is_not_null(),
    )
    selected = {
        text: json.dumps({key: value for key, value in json.loads(text).items() if key in keys})
        for text in described["pod_labels"].drop_nulls().unique()
    }
    return described.with_columns(pl.col("pod_labels").replace(selected))


def _spread_groups(spread_with: pl.Expr, namespace: pl.Expr) -> pl.Expr:
    """Numbers each group of pods that are spread by default, by its first row."""
    row = pl.col("row")
    within = pl.when(spread_with == OWN_JOB).then("ordinal").when(spread_with == OWN_TASK).then(row)
    group = pl.struct("trace", spread_with, namespace, within=within)
    return pl.when(spread_with.is_not_null()).then(row.min().over(group))


def _namespace_labels(objects: pl.DataFrame) -> Callable[[int, str], Mapping[str, str]]:
    """A function of a trace and a name. A Namespace has the labels with which it first appears."""
    rows = objects.filter(pl.col("kind") == NAMESPACE).reverse()
    specs = {(number, name): spec for number, name, spec in rows["trace", "name", "spec"].iter_rows()}

    @functools.cache
    def labels(number: int, name: str) -> Mapping[str, str]:
        spec = specs.get((number, name)) or specs.get((None, name))
        return labels_of(name, {name: from_text(NAMESPACE, spec)} if spec else {})

    return labels


def _templates(rows: pl.DataFrame, namespace_labels: Callable[[str], Mapping[str, str]]) -> Iterator[Template]:
    for row in rows.iter_rows(named=True):
        namespace, labels = row["namespace"], pod_labels(row["pod_labels"], row["job"], row["task"])
        likes, dislikes, spread = (weighted_terms_in(row[name], namespace, labels) for name in PREFERENCE_COLUMNS)
        yield Template(
            job=row["ordinal"],
            namespace=namespace,
            namespace_labels=namespace_labels(namespace),
            labels=labels,
            affinity=terms_in(row["pod_affinity"], namespace, labels),
            anti_affinity=terms_in(row["pod_anti_affinity"], namespace, labels),
            ports=ports_in(row["host_ports"]),
            is_bound=row["is_bound"],
            preferences=likes + [(term, -weight) for term, weight in dislikes],
            spread=spread,
            spread_group=row["spread_group"],
        )


def domains_of(nodes: pl.DataFrame, key: str | None) -> NDArray[np.int32]:
    """Numbers each trace's values of a label from 0, with NONE for a node that lacks it. None is the node itself."""
    values = {text: json.loads(text).get(key) for text in nodes["labels"].drop_nulls().unique()}
    value = pl.col("labels").replace_strict(values, default=None, return_dtype=pl.String)
    if key is None:
        value = pl.col("number")
    elif implied := {HOSTNAME_LABEL: "name", GPU_MODEL_LABEL: "gpu_model"}.get(key):
        value = value.fill_null(pl.col(implied).cast(pl.String))
    ranks = nodes.select("trace", value=value).select(pl.col("value").rank("dense").over("trace").cast(pl.Int32) - 1)
    return ranks.to_series().fill_null(NONE).to_numpy()
