"""Columns that the lab does not read, and that look like one that it does."""

import difflib
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import polars as pl

from lab.formats.column_maps import can_be_mapped, resource_of, units_for, words_of
from lab.formats.sniff import squashed
from lab.model.errors import quoted
from lab.model.trace import QUOTAS, RESOURCE
from lab.model.units import resource_name

IDLE_WORDS = (
    "n|no|nr|nb|num|number|of|count|cnt|qty|in|is|req|requests?|requested|required|needed|alloc|allocated|allocatable"
    "|capacity|limits?|resources?|total|size|job|spec|nvidia|com"
)
"""They add nothing: `num_gpus_requested` is `gpus`."""

_EACH = "(per(pod|node|replica|worker|task|job|instance))?"
AMOUNTS = {
    "gpu": f"(n|num|req|alloc|max)?(gpus?|gup|gpuu|gpu(count|num|cards|devices|share|fraction)|accelerators?"
    f"|[gt]res){_EACH}",
    "cpu": f"(n|num|req|alloc)?(v?cpus?|cup|(v|cpu)?cores|cpucount|procs|processors){_EACH}",
    "memory": f"(req|host|cpu|real)?(mem|memory|ram){_EACH}",
}
_MODEL = "(gpu|accelerator)s?(type|model|product|kind|name|class|sku)s?"
_PRIORITY = "pri|prio|priority(level|value)?"
SYNONYMS = {
    "jobs": {
        **AMOUNTS,
        "replicas": "(n|num|max)?(replicas?|nodes|workers|pods|instances|hosts|machines)|parallelism|worldsize"
        "|(node|pod|worker|instance|host)(count|num)|num(node|pod|worker)|count",
        "min_replicas": "min(imum)?(replicas?|available|members?|nodes|workers|pods)|replicasmin|gangsize",
        "queue": "(cluster)?(queues?|team|partition|tenant|vc)(name|id)?",
        "priority": _PRIORITY,
        "priority_class": "priorityclassname",
        "local_queue": "localqueuename",
        "preemptible": "(can)?preempt|spot|interruptible",
        "duration": "run(ning)?time|elapsed(time)?",
        "estimate": "(wall)?timelimit|maxruntime|(est|estimated?|expected|requested)(duration|(run|wall)?time)",
        "gpu_models": _MODEL,
        "node_selector": "(node)?selectors?|nodelabels",
        "tolerations": "tolerations?",
        "node_affinity": "(node)?affinity",
    },
    "nodes": {
        **AMOUNTS,
        "pods": "(max)?pods",
        "count": "(n|num)?(nodes|instances|machines|hosts)|(node|instance|machine|host)(count|num)|replicas|quantity"
        "|qty|cnt|num|number",
        "gpu_model": f"{_MODEL}|model",
        "labels": "(node)?labels?",
        "taints": "(node)?taints?",
        "unschedulable": "cordon(ed)?|schedulingdisabled",
    },
    "queues": {
        "weight": "(queue)?weights?|(fair)?shares?(weight)?",
        "parent": "parent(queue)?(name|id)?|cohort(name)?",
        "priority": f"(queue)?({_PRIORITY})",
        "reclaimable": "(can)?reclaim|preemptible",
        "state": "stoppolicy|closed|paused|stopped",
    },
}
QUOTA_WORDS = {
    "guarantee": "guarantee[ds]?|min|minimum|reserved",
    "deserved": "deserved?|nominal",
    "capability": "capability|capabilities|capacity|cap|quotas?|limits?|max|maximum|ceiling|hard",
}
"""Of several in one name, the first counts: `nominal_quota` is what a queue deserves."""
AMOUNT_HOLDERS = ("resources", "requests", "limits", "capacity", "allocatable")
NO_RESOURCES = "id|uid|name|group|pool|type|class|version|used|usage|util|utilization|hours|time|cost|rate|count"
"""`resource_nic` names a resource, and `resource_id` does not."""
ONLY_IN_MANIFESTS = {
    "queues": "(gpus?|cpus?|memory)?(borrow|lend)(ing)?limit(gpus?|cpus?|memory)?",
}
OTHER_RESOURCE = r"(?i)(?!.*(kubernetes|k8s)\.io/)([a-z\d-]+\.[a-z\d.-]+|rdma)/[\w.-]+|hugepages-\w+|ephemeral-storage"
"""As it is written. Kubernetes' own domains are those of labels."""


_ONLY_DESCRIBE = ("job", "user", "name", "is_manifest")
_NO_SLIPS = ("queued", "stage", "states", "track", "grace", "tracer", "replicate", "placer", "place", "preempted")
"""Words of their own, a letter away from one of the lab's."""
_SUFFIXES = {"milli": "m", "millicores": "m"}
_OF_USAGE = ("%", "percent", "1")
"""Units that `--map` knows, and that in a name like `gpu_percent` tell of something else."""


class Likeness(NamedTuple):
    hint: str = ""
    looks_meant: bool = False


class _Meant(NamedTuple):
    name: str
    unit: str = ""
    """As the column's name has it."""


def likeness(kind: str, cells: pl.Series, known: Sequence[str], supplied: Collection[str], is_mapped: bool) -> Likeness:
    """Judges an unread column. It looks meant if it seems to affect scheduling, and is not already `supplied`."""
    column = cells.name.strip()
    if kind in ONLY_IN_MANIFESTS and re.fullmatch(ONLY_IN_MANIFESTS[kind], "".join(_words(column))):
        return Likeness(f"; a table cannot say this, so give the {kind} as Kubernetes manifests, or remove it", True)
    meant = _synonym(kind, column, cells)
    meant = meant or (_of_queues(column, cells, supplied) if kind == "queues" else _of_pods(kind, column, cells))
    if meant is None:
        return misspelt(column, (name for name in known if _own(name) not in map(_own, supplied)))
    return (
        Likeness() if _own(meant.name) in map(_own, supplied) else _asked(meant, _fix(kind, column, meant, is_mapped))
    )


def misspelt(column: str, lacking: Iterable[str]) -> Likeness:
    name = _slip_of(column, lacking)
    if name in _ONLY_DESCRIBE:
        return Likeness(f"; did you mean {quoted(name)}?")
    return _asked(_Meant(name), "Rename it") if name else Likeness()


def _asked(meant: _Meant, fix: str) -> Likeness:
    return Likeness(f"; did you mean {quoted(meant.name)}? {fix}, or else remove it", True)


def _fix(kind: str, column: str, meant: _Meant, is_mapped: bool) -> str:
    if column.lower() in (*AMOUNT_HOLDERS, "gres", "tres", *QUOTAS):
        return "Give each resource a column of its own"
    is_total = meant.name in AMOUNTS and "total" in _words(column)
    if kind == "jobs" and can_be_mapped(meant.name) and (is_mapped or is_total):
        pair = "total_" * is_total + f"{meant.name}={column}" + (meant.unit and f":{meant.unit}")
        return f"Add --map {shlex.quote(pair)}"
    if meant.name in ("tolerations", "node_affinity"):
        return "Rename it and write each value as a list in JSON, as a pod's spec has it"
    unit = _SUFFIXES.get(meant.unit.lower(), meant.unit)
    return f"Rename it and end each value with {unit}" if unit else "Rename it"


def _slip_of(column: str, names: Iterable[str]) -> str | None:
    """The name that the column misspells by one extra, missing, wrong or swapped letter, if any."""
    written = squashed(column)
    alike = {squashed(name): name for name in names}
    close = [each for each in alike if each[0] == written[:1] and abs(len(each) - len(written)) < 2]
    found = [] if written in _NO_SLIPS or not written.isalpha() else difflib.get_close_matches(written, close, 1, 0.8)
    return alike[found[0]] if found else None


def _own(name: str) -> str:
    """`gpu`, `total_gpu` and `resource:nvidia.com/gpu` are one thing."""
    prefix, colon, resource = name.rpartition(":")
    return resource_of(name) or prefix + colon + resource_name(resource)


def _words(column: str) -> list[str]:
    return [word.lower() for word in words_of(column)]


def _is_idle(word: str) -> bool:
    return re.fullmatch(IDLE_WORDS, word) is not None


def _is_resource(name: str) -> bool:
    return bool(name) and not any(re.fullmatch(NO_RESOURCES, word) for word in _words(name))


def _has_numbers(cells: pl.Series) -> bool:
    first = cells.drop_nulls().head(1)
    if first.dtype == pl.String:
        return first.str.contains(r"^[0-9.,]+ ?[A-Za-z]{0,3}$").all()
    return first.dtype.is_numeric()


def _first_like(patterns: dict[str, str], words: Sequence[str]) -> _Meant | None:
    for name, pattern in patterns.items():
        units = {word: unit for word, unit in units_for(name).items() if word not in _OF_USAGE}
        others = [word.lower() for word in words if word.lower() not in units]
        spellings = ("".join(others), "".join(word for word in others if not _is_idle(word)))
        if any(re.fullmatch(f"{pattern}|{squashed(name)}", each) for each in spellings):
            return _Meant(name, next((word for word in words if units.get(word.lower(), 1) != 1), ""))
    return None


def _synonym(kind: str, column: str, cells: pl.Series) -> _Meant | None:
    name = re.sub(r"^[\w.-]+\.(io|sh)/", "", column)  # a label, like kueue.x-k8s.io/queue-name
    meant = _first_like(SYNONYMS.get(kind, {}), words_of(name))
    is_list = meant and meant.name in ("replicas", "count", "pods") and not _has_numbers(cells)
    return None if is_list else meant  # `nodes` may say where a job ran


def _in_two(column: str) -> tuple[str, str]:
    first, _, rest = re.split(r"([:._ ]|$)", column, maxsplit=1)
    return first, rest.strip()


def _other_resource(column: str, cells: pl.Series) -> str | None:
    """The resource, like `amd.com/gpu`, that a column's name ends in, if any."""
    found = (each for each in (_in_two(column)[1], column) if re.fullmatch(OTHER_RESOURCE, each))
    return next(found, None) if _has_numbers(cells) else None


def _of_pods(kind: str, column: str, cells: pl.Series) -> _Meant | None:
    if kind not in ("jobs", "nodes"):
        return None
    prefix, rest = _in_two(column)
    holders = AMOUNT_HOLDERS if re.search("[:.]", column) else ["resource"]  # not `request_bytes`
    if column.lower() in AMOUNT_HOLDERS:
        return _Meant("gpu")
    if _slip_of(prefix, holders) and _has_numbers(cells) and _is_resource(rest):
        return _Meant(RESOURCE + rest)
    other = _other_resource(column, cells)
    return _Meant(RESOURCE + other) if other else None


def _quota_of(word: str) -> str | None:
    listed = (quota for quota, pattern in QUOTA_WORDS.items() if re.fullmatch(pattern, word))
    return next(listed, None) or _slip_of(word, QUOTAS)


def _of_queues(column: str, cells: pl.Series, supplied: Collection[str]) -> _Meant | None:
    """Guesses what a queue's column means. A bare resource is a capability, and a bare quota is of GPUs."""
    if cells.dtype == pl.String and cells.str.contains("(?i)^closed$").any():
        return _Meant("state")
    quotas = set(filter(None, map(_quota_of, _words(column))))
    quota = next((each for each in QUOTA_WORDS if each in quotas), "capability")
    others = [word for word in words_of(column) if not _quota_of(word.lower())]
    if amount := _first_like({**AMOUNTS, "pods": "pods"}, others):
        return _Meant(f"{quota}:{amount.name}", amount.unit)
    if other := _other_resource(column, cells):
        return _Meant(f"{quota}:{other}")
    if quotas and all(_is_idle(word.lower()) for word in others):
        return _Meant(next((name for name in supplied if name.startswith(f"{quota}:")), f"{quota}:gpu"))
    prefix, rest = _in_two(column)
    is_quota = _slip_of(prefix, [*QUOTAS, "quota"]) or (":" in column and _quota_of(prefix.lower()))
    return _Meant(f"{quota}:{rest}") if is_quota and _has_numbers(cells) and _is_resource(rest) else None
