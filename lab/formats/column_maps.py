"""`--map` and the other flags that say how the columns of a table are read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lab.formats.documents import Place
from lab.formats.sniff import amounts_as_known, spelt_as_known
from lab.model.errors import InputError, quoted, suggestion
from lab.model.fields import JOB_FIELDS, Kind, Source, column_names, written_in
from lab.model.trace import RESOURCE
from lab.model.units import resource_name, scale_of

MapLike = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Reading:
    map: MapLike = ()
    skip_bad_rows: bool = False
    format: str | None = None
    """None tells it from the content."""
    timezone: str = "UTC"
    is_of_cluster: bool = False
    """Whether the files are those of `--cluster`, which give no jobs."""
    templates: Mapping[str, Place] = field(default_factory=dict)
    """The objects that `--cluster` gives for jobs to name, such as TrainJobs' runtimes."""

    @property
    def flags(self) -> list[str]:
        """`--map` and `--skip-bad-rows`, as words of a command."""
        if isinstance(self.map, Mapping):
            pairs = [f"{name}={column}" for name, column in self.map.items()]
        else:
            pairs = [self.map] if isinstance(self.map, str) else list(self.map or ())
        return [word for pair in pairs for word in ("--map", pair)] + ["--skip-bad-rows"] * self.skip_bad_rows


AS_IT_IS = Reading()


_FIELDS = written_in(Source.MAP, JOB_FIELDS)
_TIMES = ("submit", *column_names(_FIELDS, Kind.DURATION), "wait", "recorded_start", "recorded_end")
_AMOUNTS = ("cpu", "memory", "gpu", "total_cpu", "total_memory", "total_gpu")
_COMMONEST = ("job", "task", "queue", "user", "priority", "preemptible", "replicas", "min_replicas")
_OTHERS = [name for name in column_names(_FIELDS, first=_COMMONEST) if name not in _TIMES]
_MAPPED = (*_TIMES, *_AMOUNTS, *_OTHERS)
_SHORT = {"start": "recorded_start", "end": "recorded_end", "nodes": "replicas"}

_OF_TIME = {
    "ns": 1e-9,
    "us": 1e-6,
    **dict.fromkeys(("ms", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hours"), 3600.0),
    **dict.fromkeys(("d", "days"), 86_400.0),
}
_OF_BYTES = {"b": 1.0, "bytes": 1.0} | {
    letter + suffix: float(base**power)
    for power, letter in enumerate("kmgt", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("i", 1024), ("ib", 1024))
}
_OF_COUNTS = {"1": 1.0, **dict.fromkeys(("m", "milli", "millicores"), 1e-3), **dict.fromkeys(("%", "percent"), 0.01)}

_USUAL_NAMES = {
    "submit": r"(job)?(submit(ted)?|submission|creat(ed|ion|e)|arriv(al|ed)|(en)?queued)(at|on|time|timestamp|ts|date)?"
    r"|timesubmit|timestamp",
    "start": r"(job)?(start(ed)?|beg[ia]n|scheduled|launched)(at|on|time|timestamp|ts|date)?|timestart",
    "end": r"(job)?(end(ed)?|finish(ed)?|complet(ed|ion)|stop(ped)?)(at|on|time|timestamp|ts|date)?|timeend",
    "duration": r"(job|run)?durations?|run(ning)?(time)?|elapsed(time)?|exec(ution)?time|walltime|length",
    "estimate": r"(time|wall(time)?)limit|requested(wall)?time|estimated?(time|runtime|duration)?",
    "job": r"(job|task|pod|run|workload)?(id|name|uid)|job",
    "queue": r"(queue|team|project|account|partition|tenant|namespace|group|vc|org(anization)?)(name|id)?",
    "user": r"(user|owner)(name|id)?",
    "gpu": r"(num|n|req(uested)?)?gpus?(num|count|requests?|requested)?",
    "cpu": r"(num|n|req(uested)?)?(v?cpus?|cores|cpucores)(num|count|requests?|requested)?",
    "memory": r"(req(uested)?)?(mem|memory|ram)(requests?|requested)?",
    "replicas": r"(num|n)?(replicas|workers?|nodes?|pods|instances)(num|count)?",
    "priority": r"prio(rity)?",
}


@dataclass(frozen=True)
class Mapped:
    column: str
    unit: float | None = None
    """In seconds, cores, devices or bytes."""


def resource_of(name: str) -> str | None:
    """The resource whose amounts this column of the lab's holds, if any."""
    if name in _AMOUNTS or name.startswith(RESOURCE):
        return resource_name(name.removeprefix("total_").removeprefix(RESOURCE))
    return None


def can_be_mapped(name: str) -> bool:
    return name in _MAPPED or (name.startswith(RESOURCE) and name != RESOURCE)


def units_for(name: str) -> Mapping[str, float]:
    if resource := resource_of(name):
        return _OF_BYTES if scale_of(resource) == 1 else _OF_COUNTS
    return _OF_TIME if _SHORT.get(name, name) in _TIMES else {}


def parse_map(given: MapLike) -> dict[str, Mapped]:
    """Parses `NAME=COLUMN[:UNIT],...`. The keys of the result are the lab's names."""
    if isinstance(given, Mapping):
        pairs = [f"{name}={column}" for name, column in given.items()]
    else:
        pairs = [pair for text in ([given] if isinstance(given, str) else given) for pair in text.split(",") if pair]
    found: dict[str, Mapped] = {}
    for pair in pairs:
        written, _, column = map(str.strip, pair.partition("="))
        spelt = spelt_as_known([written], [*_MAPPED, *_SHORT]) | amounts_as_known([written], [RESOURCE])
        written = spelt.get(written, written)
        name, where = _SHORT.get(written, written), f"--map {quoted(pair)}"
        if not column:
            raise InputError(f"{where}: write the lab's name, then your column, like submit=created,gpu=num_gpus")
        if not can_be_mapped(name):
            raise InputError(f"{where}: the lab has no column {quoted(name)}; {suggestion(name, [*_MAPPED, *_SHORT])}")
        if (resource_of(name) or name) in {resource_of(each) or each for each in found}:
            raise InputError(f"{where}: {quoted(resource_of(name) or name)} is mapped twice; keep one")
        found[name] = _with_unit(name, column, where)
    return found


def _with_unit(name: str, text: str, where: str) -> Mapped:
    (column, colon, word), units = text.rpartition(":"), units_for(name)
    if not colon or not units or (column + colon).lower() == RESOURCE:
        return Mapped(text)
    # To Kubernetes, a small m is a thousandth of a byte.
    if word.lower() not in units or (units is _OF_BYTES and word == "m"):
        raise InputError(f"{where}: {quoted(word)} is no unit of {name}; use one of: {', '.join(units)}")
    return Mapped(column, units[word.lower()])


def words_of(column: str) -> list[str]:
    return re.findall(r"[KMGT]i?B\b|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|%", column)


def unit_in_name(name: str, column: str) -> tuple[str, float] | None:
    """The unit at the end of a name like `runtime_min` or `Memory (GiB)`, unless the lab assumes that unit anyway."""
    *before, last = words_of(column) or [""]
    unit = units_for(name).get(last.lower(), 1)
    return (last, unit) if before and unit != 1 and not last.isdigit() else None


def suggested_map(columns: Sequence[str]) -> dict[str, str]:
    """Guesses a map from the names that such columns usually have."""
    found = {}
    for name, pattern in _USUAL_NAMES.items():
        for column in columns:
            *before, last = words_of(column) or [""]
            has_unit = before and last.lower() in units_for(name)
            if re.fullmatch(pattern, "".join(before if has_unit else [*before, last]).lower()):
                found[name] = f"{column}:{last}" if unit_in_name(name, column) else column
                break
    return found
