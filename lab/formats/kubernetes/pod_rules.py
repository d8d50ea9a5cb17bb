"""What a pod's spec says about other pods: its affinity, its anti-affinity, its spread and its host ports."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lab.formats.kubernetes.sections import Section, boolean, choice, parsed, whole
from lab.formats.pod_affinity import PORTS, PREFERRED_TERMS, SOFT, SPREAD, SPREADS, TERMS
from lab.model.pod_affinity import PodRules

_port = whole(0, 65_535)
_protocol = choice("TCP", "UDP", "SCTP")
_USUAL_IN_SPREAD = {"nodeAffinityPolicy": "Honor", "nodeTaintsPolicy": "Ignore"}


def read_pod_rules(pod: Section, affinity: Section) -> PodRules:
    needs, likes = _terms(affinity, "podAffinity")
    avoids, dislikes = _terms(affinity, "podAntiAffinity")
    spread = [each for section in pod.sections("topologySpreadConstraints") for each in _soft_spread(section)]
    ports = PORTS.parse(list(_host_ports(pod))) or None
    return PodRules(needs, avoids, ports, likes, dislikes, SPREADS.parse(spread) or None)


def _terms(affinity: Section, key: str) -> tuple[str | None, str | None]:
    """The required and the preferred."""
    section = affinity.section(key)
    required = section.get("requiredDuringSchedulingIgnoredDuringExecution", TERMS.parse)
    preferred = section.get("preferredDuringSchedulingIgnoredDuringExecution", PREFERRED_TERMS.parse)
    section.omit_unread(key)
    return required or None, preferred or None


def _soft_spread(constraint: Section) -> Iterator[dict[str, Any]]:
    if constraint.require("whenUnsatisfiable", choice(SOFT, "DoNotSchedule")) != SOFT:
        constraint.omit("required topology spread", f"; only constraints with {SOFT} count")
        return
    written = {
        key: value for key, value in constraint.written.items() if value is not None and key not in _USUAL_IN_SPREAD
    }
    yield json.loads(parsed(replace(constraint.place, value=written), SPREAD.parse))
    constraint.omit_unread("topology spread", written, _USUAL_IN_SPREAD)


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
