"""Puts the auditor's findings into words."""

import re
from string import Formatter

import numpy as np
import polars as pl

from lab.kernel.audit.state import Finding, Violation
from lab.kernel.jit import NEVER, NONE
from lab.model.units import SECOND, format_amount, short_name
from lab.replay.pack import Array, Batch
from lab.replay.unpack import job_names, pick

GUARANTEE_KEPT = "guarantee-kept"

WORDS = {
    "no-queue-overuse": {
        Finding.OVER_CAPABILITY: (
            "starting {job} takes queue {queue} to {amount} {resource}, above its capability of {limit}"
        ),
    },
    "no-node-overcommit": {
        Finding.NODE_OVERFULL: "starting {job} puts {amount} {resource} on node {node}, which has {limit}",
        Finding.DEVICE_OVERFULL: "starting {job} puts {amount} GPUs on device {device} of node {node}",
        Finding.WRONG_DEVICES: "{job} starts on {amount} devices of node {node}, and its pods need {limit}",
        Finding.NODE_IS_DOWN: "{job} starts {amount} pods on node {node}, which is not there",
        Finding.LEFT_ON_LOST_NODE: "node {node} is gone, and {amount} pods still run on it",
    },
    "no-negative-scale": {
        Finding.NEGATIVE_PODS: "a task of {job} is scaled to {amount} pods",
    },
    "gang-atomic": {
        Finding.STARTED_SHORT: "{job} started short: it runs {amount} pods, and its minimum is {limit}",
        Finding.CUT_BY_EVICTION: "{job} was cut by an eviction: it runs {amount} pods, and its minimum is {limit}",
        Finding.STRANDED: "{job} was stranded by a lost node: it runs {amount} pods, and its minimum is {limit}",
    },
    GUARANTEE_KEPT: {
        Finding.GUARANTEE_USED: (
            "starting {job} takes {amount} {resource} that must stay free, since queue {queue} is guaranteed {limit}"
        ),
        Finding.EVICTED_BELOW_GUARANTEE: (
            "evicting {job} takes queue {queue} to {amount} {resource}, below its guarantee of {limit}"
        ),
    },
    "no-livelock": {
        Finding.EVICTED_IN_CIRCLES: "{job} is evicted and started again {amount} times in one instant",
    },
    "jobs-conserved": {
        Finding.OUTSIDE_LIFETIME: "{job} has an event before its submission, after its end, or out of order",
        Finding.TOO_MANY_PODS: "a task of {job} runs {amount} pods, and has {limit} replicas",
        Finding.STOPPED_ELSEWHERE: "{job} stops {amount} pods on node {node}, which does not run so many",
        Finding.WRONG_WORK: "{job} finishes after {amount} ms of work, and its duration is {limit} ms",
        Finding.ENDED_WITH_PODS: "{job} ends with {amount} pods still running",
        Finding.NEVER_ENDED: "{job} should have ended, and is still there with {amount} pods",
        Finding.UNASKED_CANCEL: "{job} is cancelled, and no change asked for that",
    },
}
AUDITED = tuple(WORDS)
"""The invariants that can be judged from the inputs and the events of any scheduler."""

_INVARIANT_OF = {int(finding): invariant for invariant, sentences in WORDS.items() for finding in sentences}
_SENTENCES = {int(finding): sentence for sentences in WORDS.values() for finding, sentence in sentences.items()}
_COLUMNS = ("trace", "time", "invariant", "job", "queue", "node", "resource", "message")


def violations_table(batch: Batch, pieces: list[Array]) -> pl.DataFrame:
    found = np.concatenate(pieces) if pieces else np.zeros(0, Violation.dtype)
    trace, traces = batch.trace, batch.inputs.arrays["traces"][found["trace"]]
    table = pl.DataFrame(
        {
            "trace": traces["id"],
            "time": found["time"] / SECOND,
            "job": job_names(batch, found["job"]),
            "queue": pick(trace.queues["name"], traces["first_queue"] + found["queue"], found["queue"] != NONE),
            "node": pick(trace.nodes["name"], traces["first_node"] + found["node"], found["node"] != NONE),
            "resource": pick(pl.Series(trace.resources), found["resource"], found["resource"] != NONE),
            **{name: found[name] for name in ("finding", "device")},
        }
    )
    words = table.with_columns(
        pl.col("resource").replace({resource: short_name(resource) for resource in trace.resources}),
        **{name: _spelt(found[name], table["resource"]) for name in ("amount", "limit")},
    )
    sentences = [
        pl.when(pl.col("finding") == code).then(_sentence(_SENTENCES[code])) for code in table["finding"].unique()
    ]
    return table.with_columns(
        invariant=pl.col("finding").replace_strict(_INVARIANT_OF, return_dtype=pl.String),
        message=words.select(pl.coalesce(sentences)).to_series() if sentences else pl.lit(None, pl.String),
    ).select(_COLUMNS)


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
