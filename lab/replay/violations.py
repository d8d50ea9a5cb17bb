"""Chooses the invariants to check, and turns the auditor's violations into a table with a sentence for each."""

import re
from collections.abc import Collection
from string import Formatter

import numpy as np
import polars as pl

from lab.kernel.audit.efficiency.state import Check
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.inputs import Inputs
from lab.kernel.jit import NEVER, NONE
from lab.model.invariants import EFFICIENCY
from lab.model.units import SECOND, format_amount, short_name
from lab.replay.arrays import Array
from lab.replay.pack import Batch
from lab.replay.unpack import flavor_names, job_names, pick

LONG_TRACE = 50_000  # jobs
STEPS_A_TRACE = 30_000_000

_CHECKS = {name: Check[name.upper().replace("-", "_")] for name in EFFICIENCY}
_COSTLY = ("work-conserving", "elastic-floor-first", "share-reclaimable", "no-useless-eviction")


def allowances(inputs: Inputs, named: Collection[str], only_named: bool) -> dict[Check, int]:
    traces = inputs.arrays["traces"]
    is_long = (traces["end_job"] - traces["first_job"]).max() > LONG_TRACE
    return {
        check: NEVER if name in named else STEPS_A_TRACE
        for name, check in _CHECKS.items()
        if name in named or not (only_named or (is_long and name in _COSTLY))
    }


def unchecked(audit: Audit) -> list[str]:
    """The efficiency invariants that were left out, or that ran out of steps."""
    efforts = audit.efficiency.arrays["efforts"]
    return [name for name, check in _CHECKS.items() if not efforts[check]["allowance"] or efforts[check]["gave_up"]]


GUARANTEE_KEPT = "guarantee-kept"
_PLAN = "the autoscaler remembers {before} trainers for {job}, takes a step of {step}, and plans {amount}"

WORDS = {
    "no-queue-overuse": {
        ViolationKind.OVER_CAPABILITY: (
            "starting {job} takes queue {queue} to {amount} {resource}, above its capability of {limit}"
        ),
        ViolationKind.OVER_QUOTA: (
            "admitting {job} takes queue {queue} to {amount} {resource} of {flavor}, above {limit}"
        ),
        ViolationKind.OVER_COHORT: (
            "admitting {job} takes a cohort above queue {queue} to {amount} {resource} of {flavor}, and it has {limit}"
        ),
        ViolationKind.INADMISSIBLE: "{job} is admitted, though its namespace, LocalQueue or requests rule that out",
        ViolationKind.OVER_RESOURCE_QUOTA: "starting {job} takes {quota_key} to {amount}, above {limit}",
        ViolationKind.UNSPECIFIED: "{job} starts pods that do not state an amount for {quota_key}",
        ViolationKind.WITHOUT_QUOTA: "{job} is admitted with no flavor for its {amount} {resource}",
    },
    "no-node-overcommit": {
        ViolationKind.NODE_OVERFULL: "starting {job} puts {amount} {resource} on node {node}, which has {limit}",
        ViolationKind.CLUSTER_OVERFULL: "starting {job} puts {amount} {resource} on the cluster, which has {limit}",
        ViolationKind.DEVICE_OVERFULL: "starting {job} puts {amount} GPUs on device {device} of node {node}",
        ViolationKind.WRONG_DEVICES: "{job} starts on {amount} devices of node {node}, and its pods need {limit}",
        ViolationKind.NODE_IS_DOWN: "{job} starts {amount} pods on node {node}, which is not there",
        ViolationKind.LEFT_ON_LOST_NODE: "node {node} is gone, and {amount} pods still run on it",
    },
    "node-allowed": {
        ViolationKind.NODE_NOT_ALLOWED: "{job} starts on node {node}, which it may not use",
        ViolationKind.BESIDE_AVOIDED_POD: "{job} starts on node {node}, against its own or another pod's anti-affinity",
        ViolationKind.PORT_IS_TAKEN: "{job} starts on node {node}, where a host port that it needs is taken",
        ViolationKind.WITHOUT_PEERS: "{job} starts on node {node}, which does not meet its pod affinity",
        ViolationKind.LEFT_ON_TAINTED_NODE: "node {node} keeps pods that its NoExecute taint should evict",
    },
    "no-negative-scale": {
        ViolationKind.NEGATIVE_PODS: "a task of {job} is scaled to {amount} pods",
        ViolationKind.PLANNED_NEGATIVE: f"{_PLAN}, which Kubernetes refuses",
        ViolationKind.PLANNED_FROM_NEGATIVE: f"{_PLAN}: it builds on a count that was refused",
    },
    "replica-bounds": {
        ViolationKind.PLANNED_TOO_FEW: f"{_PLAN}, below the minimum of {{limit}}",
        ViolationKind.PLANNED_TOO_MANY: f"{_PLAN}, above the maximum of {{limit}}",
    },
    "no-negative-resource": {
        ViolationKind.OVERDRAWN: (
            "the scheduler crashes: it takes {amount} {resource} from an account that holds {limit}"
        ),
    },
    "accounting-agrees": {
        ViolationKind.WRONG_ALLOCATED: (
            "the scheduler counts {amount} {resource} for queue {queue}, whose pods hold {limit}"
        ),
        ViolationKind.WRONG_REQUESTED: (
            "the scheduler counts a request of {amount} {resource} for queue {queue}, whose pods ask for {limit}"
        ),
        ViolationKind.COUNT_ADRIFT: "the autoscaler counts {amount} trainers for {job}, which has {limit}",
        ViolationKind.COUNT_FORGOTTEN: "the autoscaler remembers {amount} trainers for {job}, and last planned {limit}",
        ViolationKind.UNCOUNTED_TRAINERS: "{job} runs {amount} trainers, and the autoscaler has asked for {limit}",
    },
    "gang-atomic": {
        ViolationKind.STARTED_SHORT: "{job} started short: it runs {amount} pods, and its minimum is {limit}",
        ViolationKind.CUT_BY_EVICTION: (
            "{job} was cut by an eviction: it runs {amount} pods, and its minimum is {limit}"
        ),
        ViolationKind.STRANDED: "{job} was stranded by a lost node: it runs {amount} pods, and its minimum is {limit}",
    },
    GUARANTEE_KEPT: {
        ViolationKind.GUARANTEE_USED: (
            "starting {job} takes {amount} {resource} that must stay free, since queue {queue} is guaranteed {limit}"
        ),
        ViolationKind.EVICTED_BELOW_GUARANTEE: (
            "evicting {job} takes queue {queue} to {amount} {resource}, below its guarantee of {limit}"
        ),
    },
    "no-false-rejection": {
        ViolationKind.REFUSED_BY_QUEUE: (
            "{job} asks for no {resource}, and is refused since queue {other_queue} has {amount} {resource} too many"
        ),
        ViolationKind.REFUSED_BY_CLUSTER: (
            "{job} asks for no {resource}, and is refused since the cluster has admitted {amount} {resource} too many"
        ),
    },
    "fair-share-complete": {
        ViolationKind.LEFT_UNDIVIDED: (
            "{amount} {resource} is in no queue's share, though queue {queue} asks for more than the {limit} it gets"
        ),
    },
    "no-livelock": {
        ViolationKind.EVICTED_FOR_EVER: "the scheduler never settles: {job} is evicted for {other_job} again and again",
        ViolationKind.EVICTED_IN_CIRCLES: "{job} is evicted and started again {amount} times in one instant",
        ViolationKind.PLAN_NEVER_ENDS: (
            "the autoscaler's plan never ends: it adds and removes trainers of {job} for ever"
        ),
        ViolationKind.PLAN_SINKS_FOR_EVER: (
            "the autoscaler's plan never ends: pods ask for {amount} {resource}, above the limit of {limit}, and it "
            "shrinks {job}, which asks for none, for ever"
        ),
        ViolationKind.SCALED_IN_CIRCLES: "the autoscaler never settles: it scales {job} up and down again and again",
    },
    "jobs-conserved": {
        ViolationKind.OUTSIDE_LIFETIME: "{job} has an event before its submission, after its end, or out of order",
        ViolationKind.TOO_MANY_PODS: "a task of {job} runs {amount} pods, and has {limit} replicas",
        ViolationKind.STOPPED_ELSEWHERE: "{job} stops {amount} pods on node {node}, which does not run so many",
        ViolationKind.WRONG_WORK: "{job} finishes after {amount} ms of work, and its duration is {limit} ms",
        ViolationKind.ENDED_WITH_PODS: "{job} ends with {amount} pods still running",
        ViolationKind.NEVER_ENDED: "{job} should have ended, and is still there with {amount} pods",
        ViolationKind.EARLY_EXIT: "pods of {job} leave node {node} after {amount} ms, and their grace is {limit} ms",
        ViolationKind.LATE_EXIT: "{amount} pods of {job} are still on node {node} after their grace of {limit} ms",
        ViolationKind.EXIT_WITHOUT_GRACE: "{amount} pods of {job} leave node {node}, and were not terminating there",
        ViolationKind.UNASKED_SUCCESS: "{amount} pods of {job} succeed early, and no change asked for that",
        ViolationKind.ADMITTED_INACTIVE: "{job} is admitted while it is not active",
        ViolationKind.WRONG_EXECUTION_TIME: (
            "{job} is released after {amount} ms of admission, and its maximum execution time is {limit} ms"
        ),
        ViolationKind.UNASKED_CANCEL: "{job} is cancelled, and no change asked for that",
    },
    "work-conserving": {
        ViolationKind.ROOM_IS_FREE: (
            "{job} waits, though there is room for {pods} on {placement}, within its queue's limits"
        ),
        ViolationKind.QUOTA_IS_FREE: "{job} waits, though queue {queue} has quota for {pods}",
    },
    "elastic-floor-first": {
        ViolationKind.SURPLUS_RUNS: (
            "{job} waits below its minimum, and would fit on {placement} if {other_job} did not run above its own"
        ),
        ViolationKind.SURPLUS_IS_ADMITTED: "{job} would have quota if {other_job} were not admitted above its minimum",
    },
    "share-reclaimable": {
        ViolationKind.QUOTA_IS_LENT: (
            "{job} waits within queue {queue}'s nominal quota, for {resource} that others borrow"
        ),
        ViolationKind.SHARE_IS_LENT: (
            "{job} waits within the share of queue {queue}, for room on {placement} that {other_job} holds; queue "
            "{other_queue} uses {amount} {resource} and deserves {limit}"
        ),
    },
    "no-useless-eviction": {
        ViolationKind.SPARE_IN_QUOTA: "{job} is evicted for {other_job}, which is within all quotas without that",
        ViolationKind.EVICTED_IN_VAIN: "{job} is evicted for {other_job}, which does not start",
        ViolationKind.SPARE_VICTIM: "{job} is evicted for {other_job}, which would fit on {placement} without that",
    },
    "victim-was-borrowing": {
        ViolationKind.WITHIN_SHARE: (
            "{job} is evicted for {other_job} of queue {other_queue}, though queue {queue} uses {amount} {resource} "
            "and deserves {limit}"
        ),
    },
    "no-priority-inversion": {
        ViolationKind.OUTRANKED: "{job}, of priority {amount}, is evicted for {other_job}, of priority {limit}",
    },
    "admitted-is-placeable": {
        ViolationKind.NEVER_PLACEABLE: (
            "{job} is admitted, and first-fit finds no room for {pods} even on the empty cluster"
        ),
    },
}

AUDITED = tuple(WORDS)
NEED_REPORTED_STATE = (
    "replica-bounds",
    "no-negative-resource",
    "accounting-agrees",
    "no-false-rejection",
    "fair-share-complete",
)
"""The others can be judged from the inputs and the events of any scheduler."""
NEED_NODES = ("no-node-overcommit", "admitted-is-placeable")

_INVARIANT_OF = {int(kind): invariant for invariant, sentences in WORDS.items() for kind in sentences}
_SENTENCES = {int(kind): sentence for sentences in WORDS.values() for kind, sentence in sentences.items()}
_TEXTS = dict.fromkeys(("invariant", "job", "queue", "node", "resource", "message"), pl.String)
_COLUMNS = {"trace": pl.Int64, "time": pl.Float64, **_TEXTS}


def violations_table(batch: Batch, pieces: list[Array]) -> pl.DataFrame:
    if not pieces:
        return pl.DataFrame(schema={**_COLUMNS, "job": batch.trace.jobs["job"].dtype})
    found = np.concatenate(pieces)
    trace, traces = batch.trace, batch.inputs.arrays["traces"][found["trace"]]
    table = pl.DataFrame(
        {
            "trace": traces["id"],
            "time": found["time"] / SECOND,
            "job": job_names(batch, found["job"]),
            "other_job": job_names(batch, found["other_job"]),
            **{
                name: pick(trace.queues["name"], traces["first_queue"] + found[name], found[name] != NONE)
                for name in ("queue", "other_queue")
            },
            **{
                name: pick(trace.nodes["name"], traces["first_node"] + found[name], found[name] != NONE)
                for name in ("node", "second_node", "third_node")
            },
            "flavor": flavor_names(batch, found["trace"], found["flavor"]),
            "quota_key": pick(
                pl.Series(list(map(str, batch.limits)), dtype=pl.String), found["quota_key"], found["quota_key"] != NONE
            ),
            "resource": pick(pl.Series(trace.resources), found["resource"], found["resource"] != NONE),
            **{name: found[name] for name in ("kind", "device", "nodes")},
        }
    )
    words = table.with_columns(
        pl.col("resource").replace({resource: short_name(resource) for resource in trace.resources}),
        **{name: _spelt(found[name], table["resource"]) for name in ("amount", "limit", "before")},
        step=_spelt(found["amount"] - found["before"], table["resource"]),
    ).with_columns(
        pods=pl.when(pl.col("amount") == "1").then(pl.lit("1 pod")).otherwise(pl.format("{} pods", "amount")),
        placement=pl.coalesce(
            pl.when(pl.col("nodes") > 3).then(
                pl.format("{}, {} and {} more nodes", "node", "second_node", pl.col("nodes") - 2)
            ),
            pl.format("{}, {} and {}", "node", "second_node", "third_node"),
            pl.format("{} and {}", "node", "second_node"),
            "node",
        ),
    )
    sentences = [pl.when(pl.col("kind") == code).then(_sentence(_SENTENCES[code])) for code in table["kind"].unique()]
    return table.with_columns(
        invariant=pl.col("kind").replace_strict(_INVARIANT_OF, return_dtype=pl.String),
        message=words.select(pl.coalesce(sentences)).to_series(),
    ).select(*_COLUMNS)


def _sentence(template: str) -> pl.Expr:
    names = [name for _, name, _, _ in Formatter().parse(template) if name]
    return pl.format(re.sub(r"\{\w+\}", "{}", template), *names)


def _spelt(numbers: Array, resources: pl.Series) -> pl.Series:
    pairs = pl.DataFrame({"number": numbers, "resource": resources})
    distinct = pairs.unique()
    texts = [
        "endless" if number == NEVER else f"{number:,}" if resource is None else format_amount(number, resource)
        for number, resource in distinct.iter_rows()
    ]
    spelt = distinct.with_columns(text=pl.Series(texts, dtype=pl.String))
    return pairs.join(spelt, pairs.columns, "left", nulls_equal=True, maintain_order="left")["text"]
