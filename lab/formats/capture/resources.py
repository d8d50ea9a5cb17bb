"""The resources that a capture fetches. They follow from the kinds that the lab reads."""

from dataclasses import dataclass

from lab.formats.kubernetes import captures, kube_scheduler
from lab.formats.kubernetes.controllers import KUEUE_CONFIG_GROUP
from lab.formats.kubernetes.kinds import JOB_KINDS, READERS
from lab.formats.kubernetes.templates import TEMPLATE_GROUPS

_NOT_SERVED = (KUEUE_CONFIG_GROUP, kube_scheduler.GROUP, captures.GROUP)
"""Their kinds are written in files."""
_ONLY_REPORTED = (("apps", "DaemonSet"), ("kueue.x-k8s.io", "Topology"), ("topology.volcano.sh", "HyperNode"))
_MADE_BY_OTHERS = ("Job", "Workload", "PodGroup", "Pod")


@dataclass(frozen=True)
class Resource:
    group: str
    kind: str

    @property
    def plural(self) -> str:
        word = self.kind.lower()
        return f"{word[:-1]}ies" if word.endswith("y") else f"{word}es" if word.endswith(("s", "x")) else f"{word}s"

    @property
    def name(self) -> str:
        """As `kubectl api-resources -o name` prints it."""
        return f"{self.plural}.{self.group}" if self.group else self.plural

    def rule(self, object_name: str | None = None) -> str:
        """The rule of a ClusterRole that lets a capture read all these objects, or the one that is named."""
        group = self.group or "''"
        verbs = f"resourceNames: [{object_name}], verbs: [get]" if object_name else "verbs: [list, watch]"
        return f"{{apiGroups: [{group}], resources: [{self.plural}], {verbs}}}"


CONFIG_MAPS = Resource("", "ConfigMap")
"""These are never listed. A scheduler's own is fetched by its name."""
NAMESPACES = Resource("", "Namespace")


def _turn(resource: Resource) -> tuple[bool, int]:
    """What changes most often comes last, so that the least time passes between jobs, their Workloads and pods."""
    kind = resource.kind
    return kind in JOB_KINDS, _MADE_BY_OTHERS.index(kind) if kind in _MADE_BY_OTHERS else -1


_KNOWN = (*READERS, *((group, kind) for kind, group in TEMPLATE_GROUPS.items()), *_ONLY_REPORTED)
_SERVED = dict.fromkeys(Resource(group, kind) for group, kind in _KNOWN if group not in _NOT_SERVED)
LISTED = sorted((each for each in _SERVED if each != CONFIG_MAPS), key=_turn)
