"""The fields of jobs and nodes. Each is declared here, once.

The keys of a scenario, the columns of tables, `--map`, stored traces, the `lab/` annotations of manifests, the JSON
Schema and the job classes all follow from these two lists. To give a field to the kernels, add a member of the same
name to `JobSpec` or `NodeSpec` in `lab.kernel.inputs`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, Flag, auto
from typing import Any

import polars as pl

from lab.model import limits
from lab.model.trace import DEFAULT_QUEUE


class Kind(Enum):
    """What a field holds. The first four are plain: a field of such a kind needs no code of its own."""

    NAME = auto()
    WHOLE = auto()
    BOOLEAN = auto()
    DURATION = auto()
    INSTANT = auto()  # it has to move whenever the trace's clock does, so prefer a duration that counts from `submit`
    AMOUNTS = auto()  # it takes one column for each resource
    GPU_MODELS = auto()
    LABELS = auto()
    POD_COUNTS = auto()
    DOCUMENT = auto()  # JSON, whose form `DOCUMENTS` in `lab.formats.entries` gives


_PLAIN = (Kind.NAME, Kind.WHOLE, Kind.BOOLEAN, Kind.DURATION)
_NUMBER_TYPES = {Kind.DURATION: pl.Int64, Kind.INSTANT: pl.Int64, Kind.WHOLE: pl.Int32, Kind.BOOLEAN: pl.Boolean}


class Source(Flag):
    """Where a user can write a field."""

    SCENARIO = auto()
    TABLE = auto()
    MAP = auto()
    """`--map` can name a job's column."""
    ANNOTATION = auto()
    """As `lab/NAME`, with dashes for underscores. `lab export` writes it, too."""
    FILES = SCENARIO | TABLE | MAP
    ANYWHERE = FILES | ANNOTATION


@dataclass(frozen=True)
class SameAs:
    """A default that is the value of a field declared earlier."""

    name: str


@dataclass(frozen=True)
class Field:
    name: str
    """The name of its column."""
    kind: Kind
    about: str
    """What an editor shows for it."""
    _: KW_ONLY
    fuzzed: bool
    """Whether `lab.kernel.generator` draws it. If not, it has its default in every fuzzed trace."""
    default: str | int | bool | SameAs | None = None
    bounds: tuple[int, int] = (0, 2**31 - 1)
    """The least and the greatest value of a whole number."""
    sources: Source = Source.ANYWHERE
    key: str = ""
    """Its key in a scenario, if that is not its name."""
    is_optional: bool = False
    """Whether a trace has the column only if some row fills it."""

    def __post_init__(self) -> None:
        if Source.ANNOTATION in self.sources and self.kind not in _PLAIN:
            raise ValueError(f"{self.name}: an annotation holds only a plain kind; use sources=Source.FILES")
        if self.kind == Kind.BOOLEAN and self.default is None and not self.is_optional:
            raise ValueError(f"{self.name}: a boolean needs a default")

    @property
    def dtype(self) -> Any:
        """Times are milliseconds, GPU models are joined by `|`, and mappings are JSON text."""
        return _NUMBER_TYPES.get(self.kind, pl.String)

    @property
    def default_cell(self) -> pl.Expr:
        return pl.col(self.default.name) if isinstance(self.default, SameAs) else pl.lit(self.default, self.dtype)


@dataclass(frozen=True, kw_only=True)
class JobField(Field):
    splits_classes: bool
    """Whether jobs that differ in it belong to different job classes.

    A scheduler that cannot start one job of a class skips the rest. So this must be true of any field that can decide
    whether a job fits. A field that only orders jobs need not split them.
    """
    per_task: bool = False
    """Whether the tasks of one job may differ in it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.per_task and Source.ANNOTATION in self.sources:
            raise ValueError(f"{self.name}: an annotation describes a whole job; use sources=Source.FILES")


_UNMAPPED = Source.SCENARIO | Source.TABLE

# fmt: off
JOB_FIELDS = (
    JobField("job", Kind.NAME, "The job's name.",
             key="name", sources=Source.FILES, splits_classes=False, fuzzed=False),
    JobField("task", Kind.NAME, "The task's name.",
             key="name", per_task=True, sources=Source.FILES, splits_classes=False, fuzzed=False),
    JobField("replicas", Kind.WHOLE, "How many pods. Default: 1.", default=1, bounds=(1, limits.REPLICAS),
             per_task=True, sources=Source.FILES, splits_classes=True, fuzzed=True),
    JobField("requests", Kind.AMOUNTS, "What each pod asks for, like {cpu: 1, gpu: 1}. A GPU below 1 shares a device.",
             per_task=True, sources=Source.FILES, splits_classes=True, fuzzed=True),
    JobField("gpu_models", Kind.GPU_MODELS, "The models that will do, like [A100, H100]. Default: any.",
             per_task=True, sources=Source.FILES, splits_classes=True, fuzzed=True),
    JobField("node_selector", Kind.LABELS, "The labels that a node must have.",
             per_task=True, sources=Source.FILES, splits_classes=True, fuzzed=True),
    JobField("count", Kind.WHOLE, "Makes so many jobs: NAME-0, NAME-1 and so on.",
             bounds=(0, limits.COUNTED_JOBS), sources=Source.SCENARIO, splits_classes=False, fuzzed=False),
    JobField("queue", Kind.NAME, "Its queue. Default: `default`.",
             default=DEFAULT_QUEUE, sources=Source.FILES, splits_classes=True, fuzzed=True),
    JobField("user", Kind.NAME, "Who submitted it.",
             splits_classes=False, fuzzed=False),
    JobField("submit", Kind.INSTANT, "When it arrives: seconds, or a duration like 90s or 1h30m. Default: 0.",
             sources=Source.FILES, splits_classes=False, fuzzed=True),
    JobField("duration", Kind.DURATION,
             "How long it runs with all its replicas. Left out, it runs until it is cancelled.",
             splits_classes=False, fuzzed=True),
    JobField("estimate", Kind.DURATION, "The duration that the scheduler is told. Default: the true one.",
             default=SameAs("duration"), splits_classes=False, fuzzed=True),
    JobField("max_execution_time", Kind.DURATION, "Kueue deactivates it once it has been admitted for so long in all.",
             is_optional=True, splits_classes=False, fuzzed=False),
    JobField("grace", Kind.DURATION, "How long an evicted or cancelled pod holds its node. Default: 0.",
             is_optional=True, per_task=True, sources=Source.FILES, splits_classes=False, fuzzed=True),
    # Priority splits classes in a trace with elastic jobs, and under a scheduler that names it in `job_class_keys`.
    JobField("priority", Kind.WHOLE, "A job of higher priority goes first, where the policy heeds that. Default: 0.",
             default=0, bounds=(-limits.PRIORITY, limits.PRIORITY), sources=Source.FILES,
             splits_classes=False, fuzzed=True),
    JobField("preemptible", Kind.BOOLEAN, "Whether it may be evicted for another job. Default: true.",
             default=True, splits_classes=False, fuzzed=True),
    JobField("preempts", Kind.BOOLEAN, "Whether others may be evicted for it. False is `preemptionPolicy: Never`.",
             default=True, splits_classes=True, fuzzed=False),
    JobField("min_replicas", Kind.WHOLE, "The gang: the fewest pods on which it runs. Default: all.",
             bounds=(1, limits.REPLICAS), sources=Source.FILES, splits_classes=True, fuzzed=True),
    # Classes are split by the minimum that packing works out from this and from the gang.
    JobField("task_min_replicas", Kind.WHOLE, "The pods of this task that the gang needs. Default: all.",
             key="min_replicas", bounds=(0, limits.REPLICAS), per_task=True, sources=Source.FILES,
             splits_classes=False, fuzzed=True),
    JobField("placed", Kind.POD_COUNTS, "For a snapshot: the pods that already run at `submit`, by node.",
             sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("task_placed", Kind.POD_COUNTS, "For a snapshot: the pods of this task that already run, by node.",
             per_task=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("observed", Kind.DOCUMENT, "For a snapshot: its state in the cluster, with the cluster's own messages.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("admission", Kind.DOCUMENT, "For a snapshot: the pods, flavors and usage for which Kueue holds quota.",
             is_optional=True, per_task=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("recorded_start", Kind.INSTANT, "When it started on the real cluster.",
             sources=Source.TABLE | Source.MAP, splits_classes=False, fuzzed=False),
    JobField("recorded_end", Kind.INSTANT, "When it ended on the real cluster.",
             sources=Source.TABLE | Source.MAP, splits_classes=False, fuzzed=False),
    JobField("recorded_runs", Kind.DOCUMENT, "When it really ran, if not with all its pods in one stretch.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("evicted_time", Kind.DURATION, "The part of `duration` before an eviction. `restart: scratch` omits it.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("unseen_time", Kind.DURATION, "The time of evicted pods that no dump has. `restart: resume` adds it.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("local_queue", Kind.NAME, "The LocalQueue that its manifest names.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("priority_class", Kind.NAME, "The priority class that its manifest names.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("is_pod_group", Kind.BOOLEAN, "Whether Kueue runs it as a group of plain pods, like a StatefulSet.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("missing_pods", Kind.WHOLE, "The pods that its pod group lacks. Kueue admits only a whole group.",
             bounds=(1, limits.REPLICAS), is_optional=True, sources=Source.TABLE,
             splits_classes=True, fuzzed=False),
    JobField("under_kueue", Kind.DOCUMENT, "The cells that differ under Kueue, which reads other tags than Volcano.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("containers", Kind.DOCUMENT, "The role, requests and limits of each container, in thousandths or bytes.",
             is_optional=True, per_task=True, sources=Source.TABLE, splits_classes=True, fuzzed=False),
    JobField("namespace", Kind.NAME, "Its namespace. Default: `default`.",
             is_optional=True, sources=Source.FILES, splits_classes=True, fuzzed=True),
    JobField("manifest_kind", Kind.NAME, "The kind of its manifest, as Kueue's integrations name it, like `batch/job`.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("suspended", Kind.BOOLEAN, "Whether its manifest is suspended, so that only Kueue can start it.",
             is_optional=True, sources=Source.TABLE, splits_classes=False, fuzzed=False),
    JobField("tolerations", Kind.DOCUMENT, "The taints that it tolerates, as in a pod's spec.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=True, fuzzed=True),
    JobField("node_affinity", Kind.DOCUMENT, "The required nodeSelectorTerms, of which a node must meet one.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=True, fuzzed=True),
    JobField("preferred_node_affinity", Kind.DOCUMENT, "The preferred terms, each with `weight` and `preference`.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=True, fuzzed=True),
    JobField("pod_priority_class", Kind.NAME, "Its pods' own PriorityClass, for the scope of a ResourceQuota.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("scheduler_name", Kind.NAME, "The profile of kube-scheduler that places it, like a pod's schedulerName.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("depends_on", Kind.DOCUMENT, "Under Volcano, the tasks that must run before this one gets its pods.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=True, fuzzed=False),
    JobField("partition_size", Kind.WHOLE, "Under Volcano, its pods start in groups of so many.",
             bounds=(1, limits.REPLICAS), is_optional=True, per_task=True, sources=_UNMAPPED,
             splits_classes=True, fuzzed=False),
    JobField("max_retry", Kind.WHOLE, "Under Volcano, a lost pod restarts the job, which fails at so many restarts.",
             bounds=(1, 2**31 - 1), is_optional=True, per_task=True, sources=_UNMAPPED,
             splits_classes=False, fuzzed=False),
    # Classes are split by what packing works out from the next eight, so jobs with terms of their own can share one.
    JobField("pod_labels", Kind.DOCUMENT, "The labels of its pods, for the terms of pod affinity.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("pod_affinity", Kind.DOCUMENT, "The required terms for pods that it must run beside, as in a pod's spec.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("pod_anti_affinity", Kind.DOCUMENT, "The required terms for pods that it must not run beside.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("host_ports", Kind.DOCUMENT, "The ports that each pod takes on its node, like [8080].",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("preferred_pod_affinity", Kind.DOCUMENT, "The preferred terms, each with `weight` and `podAffinityTerm`.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("preferred_pod_anti_affinity", Kind.DOCUMENT, "The like terms for pods that it would rather avoid.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("topology_spread", Kind.DOCUMENT, "Its topologySpreadConstraints of the kind ScheduleAnyway.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=False, fuzzed=False),
    JobField("spread_with", Kind.NAME, "The pods that are spread by default: `job`, `task`, or a name that jobs share.",
             is_optional=True, splits_classes=False, fuzzed=False),
    JobField("node_name", Kind.NAME, "The only node that it uses, like a pod's nodeName.",
             is_optional=True, per_task=True, sources=_UNMAPPED, splits_classes=True, fuzzed=False),
)

NODE_FIELDS = (
    Field("name", Kind.NAME, "The node's name.", sources=Source.FILES, fuzzed=False),
    Field("count", Kind.WHOLE, "Makes so many nodes: NAME-0, NAME-1 and so on.",
          bounds=(0, limits.NODES), sources=Source.FILES, fuzzed=False),
    Field("resources", Kind.AMOUNTS, "What the node offers, like {cpu: 16, memory: 32Gi, gpu: 4}.",
          sources=Source.FILES, fuzzed=True),
    # A manifest gives it by a label, which `lab/gpu-model` can override or blank.
    Field("gpu_model", Kind.NAME, "The model of its GPUs, for a job's `gpu_models`.",
          sources=Source.FILES, fuzzed=False),
    Field("labels", Kind.LABELS, "For a job's `node_selector`.", sources=Source.FILES, fuzzed=True),
    Field("taints", Kind.DOCUMENT, "Each with `key`, `value` and `effect`. A pod must tolerate them.",
          sources=Source.FILES, fuzzed=True),
    Field("ready", Kind.BOOLEAN, "A node that is not ready starts no pod. Default: true.",
          default=True, sources=Source.FILES, fuzzed=False),
    Field("unschedulable", Kind.BOOLEAN, "Whether it is cordoned: its pods stay, and it takes no more. Default: false.",
          default=False, sources=Source.FILES, fuzzed=True),
    Field("other_pods", Kind.DOCUMENT, "For a snapshot: the requests of pods that are no jobs, already taken off.",
          sources=Source.TABLE, fuzzed=False),
)
# fmt: on


def column_names(fields: Iterable[Field], *kinds: Kind, first: Sequence[str] = ()) -> list[str]:
    """The columns of these fields, or of those that are of one of `kinds`. Amounts have no fixed column."""
    names = [each.name for each in fields if each.kind != Kind.AMOUNTS and (not kinds or each.kind in kinds)]
    return [*(name for name in first if name in names), *(name for name in names if name not in first)]


def written_in(source: Source, fields: Iterable[Field]) -> list[Field]:
    return [each for each in fields if source in each.sources]


def column_types(fields: Iterable[Field]) -> dict[str, Any]:
    return {each.name: each.dtype for each in fields if each.kind != Kind.AMOUNTS}


def with_defaults(frame: pl.DataFrame, fields: Iterable[Field]) -> pl.DataFrame:
    """Fills empty cells. A column that is all default stays a single value, which takes no memory."""
    for each in fields:
        if each.default is not None and each.name in frame.columns and (empty := frame[each.name].null_count()):
            cells = each.default_cell if empty == frame.height else pl.col(each.name).fill_null(each.default_cell)
            frame = frame.with_columns(cells.alias(each.name))
    return frame


JOB_DURATIONS = column_names(JOB_FIELDS, Kind.DURATION)
JOB_INSTANTS = column_names(JOB_FIELDS, Kind.INSTANT)
NODE_PROPERTIES = [name for name in column_names(NODE_FIELDS) if name not in ("name", "count", "other_pods")]
"""The columns that describe a node, beside its name and its amounts."""
NODE_STATE = ["labels", "taints", "ready", "unschedulable"]
"""Those of them that can change while the node's pods run."""
