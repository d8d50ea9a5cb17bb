"""What a pod's spec says about other pods: its required affinity and anti-affinity, and its host ports."""

from collections.abc import Iterator
from typing import Any

from lab.formats.kubernetes.sections import Section, boolean, choice, whole
from lab.formats.pod_affinity import PORTS, TERMS
from lab.model.pod_affinity import PodRules

_port = whole(0, 65_535)
_protocol = choice("TCP", "UDP", "SCTP")


def read_pod_rules(pod: Section, affinity: Section) -> PodRules:
    return PodRules(
        pod_affinity=_terms(affinity, "podAffinity"),
        pod_anti_affinity=_terms(affinity, "podAntiAffinity"),
        host_ports=PORTS.parse(list(_host_ports(pod))) or None,
    )


def _terms(affinity: Section, key: str) -> str | None:
    section, preferred = affinity.section(key), "preferredDuringSchedulingIgnoredDuringExecution"
    if section.written.get(preferred):
        section.omit("preferred pod affinity", "; only the required terms count", (preferred,))
    terms = section.get("requiredDuringSchedulingIgnoredDuringExecution", TERMS.parse)
    section.omit_unread(key, [preferred])
    return terms or None


def _host_ports(pod: Section) -> Iterator[dict[str, Any]]:
    """On the host's network, every port of a container is a host port. Of init containers, only sidecars count."""
    on_host = pod.get("hostNetwork", boolean)
    sidecars = [each for each in pod.sections("initContainers") if each.text("restartPolicy") == "Always"]
    for port in (
        port for container in (*pod.sections("containers"), *sidecars) for port in container.sections("ports")
    ):
        if number := port.get("hostPort", _port) or (on_host and port.get("containerPort", _port)):
            protocol = port.text("protocol") and port.get("protocol", _protocol)
            yield {"hostPort": str(number), "protocol": protocol, "hostIP": port.text("hostIP")}
