"""Infers the scheduler from manifests, to serve as the policy of an input that names none."""

import json
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lab.formats import fields
from lab.formats.bundled import bundled
from lab.formats.documents import Place, parse_json
from lab.formats.kubernetes import kueue, paddle, volcano
from lab.formats.kubernetes.controllers import GATES, VOLCANO_RELEASES, controller_in, holds_configuration
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission, parsed
from lab.model.scenario import PolicyChoice

_SUPERSEDED, _CURRENT, _CONFIGURED, _WRITTEN = range(4)
_BY_API_GROUP = (
    ("kueue", (kueue.GROUP,), _CURRENT),
    ("volcano", (volcano.JOBS, volcano.SCHEDULING), _CURRENT),
    ("edl", (paddle.GROUP,), _CURRENT),
    ("kube-batch-0.5", volcano.KUBE_BATCH, _SUPERSEDED),
)
"""Within one set of manifests, the earlier prevails."""


@dataclass(frozen=True)
class ImpliedPolicy(PolicyChoice):
    rank: int
    scheduler: str
    """The bundled policy that is left of it without its configuration."""

    @property
    def is_configured(self) -> bool:
        return self.rank == _CONFIGURED

    def without_configuration(self) -> "ImpliedPolicy":
        return replace(self, written=self.scheduler, rank=min(self.rank, _CURRENT))


def implied_policy(manifests: Sequence[Manifest], configurations: Sequence[Manifest]) -> PolicyChoice | None:
    """The policy that the manifests imply. The version comes from Volcano's own Deployment."""
    found = [
        replace(_choice(own.scheduler, each, _SUPERSEDED), under=own.policy if own.version else None)
        for each in manifests
        if (own := controller_in(each))
    ]
    for name, groups, rank in reversed(_BY_API_GROUP):
        found += [_choice(name, each, rank) for each in [each for each in manifests if each.group in groups][:1]]
    for each in configurations[-1:]:
        scheduler = "kueue" if holds_configuration(each.body.place) else "volcano"
        found.append(replace(_choice(scheduler, each, _CONFIGURED), written=each.body.place.value))
    return _with_gates(prevailing(found), manifests)


def _with_gates(choice: PolicyChoice | None, manifests: Sequence[Manifest]) -> PolicyChoice | None:
    """Adds the feature gates on Kueue's command line to its configuration."""
    flags = [own.gates for each in manifests if (own := controller_in(each))]
    gates = {gate: is_on for each in flags for gate, is_on in each.items() if is_on is not None}
    if not gates or not isinstance(choice, ImpliedPolicy) or choice.scheduler != "kueue":
        return choice
    if not choice.is_configured:
        return replace(choice, written={"scheduler": "kueue", GATES: gates}, rank=_CONFIGURED)
    annotated, place = copy(choice.written), Place(choice.written, choice.file, choice.line, choice.keys)
    text = place.at("metadata", "annotations", "lab/policy")
    keys = {} if text.value is None else parsed(parse_json(parsed(text, fields.text), str(text)), fields.mapping)
    annotations = {"lab/policy": json.dumps({GATES: gates, **keys})}
    annotated["metadata"] = {"name": place.at("metadata", "name").value, "annotations": annotations}
    return replace(choice, written=annotated)


def implied_by_file(written: Any, path: Path) -> PolicyChoice:
    """The policy that an import recorded: a scheduler's name, or its configuration."""
    place = Place(written, str(path))
    if isinstance(written, str):
        name, under = ("volcano", written) if written.startswith("volcano-") else (written, None)
        return ImpliedPolicy(name, str(path), None, (), path.parent, _CURRENT, name, under=under)
    if holds_configuration(place) or place.at("scheduler").value == "kueue":
        return ImpliedPolicy(written, str(path), None, (), path.parent, _CONFIGURED, "kueue")
    version = place.at("version").value
    name = str(version) if str(version).startswith("kube-batch") else f"volcano-{version}"
    is_older = isinstance(version, str) and name in bundled("policies") and version != [*VOLCANO_RELEASES.values()][-1]
    under = name if is_older else None
    return ImpliedPolicy(written, str(path), None, (), path.parent, _CONFIGURED, "volcano", under=under)


def implied_by_conf(path: Path) -> PolicyChoice:
    """The policy that a bare `volcano-scheduler.conf` implies."""
    return ImpliedPolicy(f"./{path.name}", str(path), None, (), path.parent, _CONFIGURED, "volcano")


def prevailing(choices: Iterable[PolicyChoice | None]) -> PolicyChoice | None:
    """Picks a written policy over a scheduler's configuration, and that over API groups. The last wins a tie."""
    given = [each for each in reversed(list(choices)) if each]
    first = max(given, key=lambda each: each.rank if isinstance(each, ImpliedPolicy) else _WRITTEN, default=None)
    if not isinstance(first, ImpliedPolicy):
        return first
    versions = (each.under for each in given if each.under and each.under.startswith(first.scheduler))
    return replace(first, under=next(versions, first.under))


def superseded(position: str) -> Omission:
    return Omission("a second configuration of a scheduler", f"; only the last counts, and not that at {position}")


def unmounted(manifests: Sequence[Manifest], configurations: Sequence[Manifest]) -> list[Omission]:
    """Reports a ConfigMap that is given, but is not the one that the scheduler's Deployment mounts."""
    given = [each for each in configurations[-1:] if each.kind == "ConfigMap"]
    controllers = [own for each in (manifests if given else ()) if (own := controller_in(each))]
    if not controllers or any(each.mounts(given[0]) for each in controllers):
        return []
    return [Omission("a ConfigMap that the scheduler does not mount", "; the lab follows it anyway")]


def _choice(name: str, manifest: Manifest, rank: int) -> ImpliedPolicy:
    place = manifest.body.place
    return ImpliedPolicy(name, place.file, place.line, place.keys, Path(place.file).parent, rank, name)
