"""The schema of a policy."""

from lab.formats.bundled import bundled
from lab.formats.schema import kueue, volcano
from lab.formats.schema.shapes import (
    BOOLEAN,
    DURATION,
    KUBERNETES,
    QUANTITY,
    TEXT,
    Schema,
    Words,
    by_name,
    either,
    entry,
    list_of,
    mapping,
    number,
    one_of,
    whole,
)
from lab.formats.speedups import SpeedupEntry
from lab.formats.targets import ClassEntry
from lab.model.invariants import INVARIANTS
from lab.model.policy import DISCIPLINES, PLACEMENTS
from lab.schedulers.edl import settings as edl
from lab.schedulers.policies import PolicyEntry
from lab.schedulers.registry import NAMES

_NAMED = {"$ref": "#/definitions/policy_name"}
CHOICE = either(_NAMED, {"$ref": "#/definitions/policy"})

_MAX_LOAD = ("Of EDL: the share of the cluster's CPUs and GPUs to stay within.", number(0, 1) | {"exclusiveMinimum": 0})
_EDL_SWITCHES = {
    name: ("Of EDL. " + " ".join(f"{value}: {words}." for value, words in said.items()), BOOLEAN)
    for name, said in edl.WORDS.items()
}
_SPEEDUP: Words = {
    "serial": ("Amdahl's law: the share of the work that is no faster on more pods.", number(0, 1)),
    "table": ("Speeds by pods, like {1: 1, 2: 1.8, 8: 5}.", by_name(number(1e-6, 1e6)) | {"minProperties": 1}),
}
_CLASS: Words = {
    "cpu": ("The CPUs of one such pod.", QUANTITY),
    "gpu": ("Its GPUs.", QUANTITY),
    "gpu_models": "The models that will do. Default: any.",
    "count": ("How many such pods there are. Default: 1.", whole(1, 10**9)),
}
_INVARIANT = one_of(INVARIANTS)
_WAIVERS = mapping(dict.fromkeys(INVARIANTS, ("Why the policy never promised this.", TEXT)))
_POLICY: Words = {
    "name": "The policy's name. Default: the file's.",
    "about": "What it does.",
    "extends": ("The policy to start from: a bundled name, or a path from this file.", _NAMED),
    "scheduler": ("Whose rules it goes by. Default: classic, which takes a `discipline`.", one_of(NAMES)),
    "discipline": ("The textbook order of jobs, under the scheduler `classic`.", one_of(DISCIPLINES)),
    "placement": ("Which node a pod goes to. Volcano has its own scores instead.", one_of(PLACEMENTS)),
    "thresholds": ("Of las: the rising GPU-seconds at which a job drops a level.", either(list_of(DURATION), DURATION)),
    "promote_after": (
        "Of las: a job that has waited so many times as long as it ran returns to the top. 0 is never.",
        number(0, 10**6),
    ),
    "target": (
        "Of fgd: the pods to keep room for, as classes or a file. Default: the trace's.",
        either({"type": "string"}, list_of(entry(ClassEntry, _CLASS))),
    ),
    "restart": (
        "What a job keeps when it falls below its minimum. Default: resume.",
        one_of({"resume": "All its progress.", "scratch": "Nothing."}),
    ),
    "restart_cost": "How long a restarted job runs before it makes progress. Default: 0.",
    "waive": (
        "The invariants that the policy never promised, each with the reason.",
        either(_WAIVERS, list_of(_INVARIANT), _INVARIANT),
    ),
    "speedup": (
        "How fast an elastic job runs on fewer pods. Default: linear.",
        either(one_of(["linear"]), entry(SpeedupEntry, _SPEEDUP)),
    ),
    "reorder_every": "Of a policy in Python: the time between two sortings of the waiting jobs.",
    "parameters": ("Of a policy in Python: values for its parameters.", by_name(TEXT)),
    "max_load": _MAX_LOAD,
    "switches": (
        "Single behaviours of Volcano or EDL. They add to those of the policy that is extended.",
        mapping(volcano.SWITCH_WORDS | _EDL_SWITCHES | {"max_load": _MAX_LOAD}),
    ),
    "version": ("The version of Volcano, or of Kueue.", one_of([*volcano.SPELT_VERSIONS, *kueue.SPELT_VERSIONS])),
    **volcano.KEYS,
    **kueue.KEYS,
}


def unless_manifest(schema: Schema) -> Schema:
    """A Kubernetes object may stand in its place, and is left to Kubernetes' own schemas."""
    is_manifest = {"type": "object", "anyOf": [{"required": ["apiVersion"]}, {"required": ["kind"]}]}
    return {"if": is_manifest, "then": KUBERNETES, "else": schema}


def definitions() -> Schema:
    path = {
        "type": "string",
        "pattern": r"[/\\]|\.[A-Za-z]+$",
        "patternErrorMessage": "Name a bundled policy or a file.",
    }
    return {
        "policy_name": either(one_of(list(bundled("policies"))), path),
        "policy": unless_manifest(entry(PolicyEntry, _POLICY)),
    }


def policy_file() -> Schema:
    shared = definitions()
    return {
        "title": "A policy of gpu-policy-lab",
        "description": "The rules by which a cluster is scheduled.",
        **shared.pop("policy"),
        "definitions": shared,
    }
