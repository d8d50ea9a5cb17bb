"""A pod's template: what it asks for, and where it may run."""

from collections import Counter

from lab.formats.kubernetes.inventory import Pod
from lab.formats.kubernetes.manifests import Metadata
from lab.formats.kubernetes.node_rules import read_node_rules
from lab.formats.kubernetes.sections import Section, amounts, boolean, labels, parsed, whole
from lab.model import limits
from lab.model.errors import quoted
from lab.model.units import format_amount

GANG_SCHEDULERS = ("volcano", "kube-batch")
QUEUE_TAG = "scheduling.volcano.sh/queue-name"

_HARMLESS_IN_POD = (
    *("restartPolicy", "imagePullSecrets", "serviceAccount", "serviceAccountName", "automountServiceAccountToken"),
    *("dnsPolicy", "dnsConfig", "hostAliases", "hostname", "hostnameOverride", "subdomain", "setHostnameAsFQDN"),
    *("securityContext", "hostIPC", "hostPID", "hostUsers", "shareProcessNamespace", "enableServiceLinks"),
    *("readinessGates", "ephemeralContainers", "os"),
)
_USUAL_IN_POD = {"terminationGracePeriodSeconds": "30", "preemptionPolicy": "PreemptLowerPriority", "priority": "0"}
_HARMLESS_IN_CONTAINER = (
    *("name", "image", "imagePullPolicy", "command", "args", "workingDir", "env", "envFrom", "securityContext"),
    *("volumeMounts", "volumeDevices", "livenessProbe", "readinessProbe", "startupProbe", "lifecycle", "resizePolicy"),
    *("terminationMessagePath", "terminationMessagePolicy", "stdin", "stdinOnce", "tty"),
    *("restartPolicy", "restartPolicyRules"),
)


def read_pod(template: Section) -> Pod:
    metadata, spec = Metadata(template), template.section("spec")
    pod = Pod(
        requests=_requests(spec),
        node_selector=spec.get("nodeSelector", labels) or {},
        priority_class=spec.text("priorityClassName"),
        preemptible=preemptible(metadata),
        scheduler=spec.text("schedulerName"),
        group=metadata.tag_text("scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name"),
        queue=metadata.tag_text(QUEUE_TAG),
        node_rules=read_node_rules(spec),
    )
    metadata.omit_unread_tags()
    spec.omit_unread("pod", _HARMLESS_IN_POD, _USUAL_IN_POD)
    template.omit_unread("template")
    return pod


def preemptible(metadata: Metadata) -> bool | None:
    place = metadata.tag("volcano.sh/preemptable")
    return None if place is None else parsed(place, boolean)


def _requests(spec: Section) -> dict[str, int]:
    """Containers and sidecars run together; before them the other init containers run, one at a time."""
    on_host = bool(spec.get("hostNetwork", boolean))
    together, alone = Counter[str](), Counter[str]()
    for container in spec.sections("containers", at_least_one=True):
        together += _container(container, on_host)
    for container in spec.sections("initContainers"):
        if container.text("restartPolicy") == "Always":
            together += _container(container, on_host)
        else:
            alone |= _container(container, on_host)
            spec.omit("pod field 'initContainers'", "; what they ask for counts, and the time they take does not")
    requests = (together | alone) + Counter(spec.get("overhead", amounts))
    for resource in (resource for resource, amount in requests.items() if amount > limits.AMOUNT):
        most = format_amount(limits.AMOUNT, resource)
        raise spec.place.at("containers").error(
            f"together these ask for more {quoted(resource)} than the limit of {most}; ask for less"
        )
    return dict(requests)


def _container(container: Section, on_host: bool) -> Counter[str]:
    resources = container.section("resources")
    asked = (resources.get("limits", amounts) or {}) | (resources.get("requests", amounts) or {})
    for port in container.sections("ports"):
        if port.get("hostPort", whole(0, 65_535)) or on_host:
            container.omit("container field 'hostPort'")
    resources.omit_unread("resources")
    container.omit_unread("container", _HARMLESS_IN_CONTAINER)
    return Counter(asked)
