"""The scheduler that manifests belong to, as the policy for an input that names none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.formats.kubernetes import kueue, paddle, volcano
from lab.formats.kubernetes.manifests import Manifest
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


def implied_policy(manifests: Sequence[Manifest], configurations: Sequence[Manifest]) -> PolicyChoice | None:
    if configurations:
        return _choice(configurations[-1].body.place.value, configurations[-1], _CONFIGURED)
    for name, groups, rank in _BY_API_GROUP:
        for manifest in (each for each in manifests if each.group in groups):
            return _choice(name, manifest, rank)
    return None


def implied_by_file(written: Any, path: Path) -> PolicyChoice:
    """A scheduler's name, or its configuration."""
    return ImpliedPolicy(
        written, str(path), None, (), path.parent, _CURRENT if isinstance(written, str) else _CONFIGURED
    )


def prevailing(choices: Iterable[PolicyChoice | None]) -> PolicyChoice | None:
    """A written policy, then a scheduler's configuration, then the API groups. Among equals, the last."""
    given = [each for each in choices if each]
    return max(
        reversed(given), key=lambda each: each.rank if isinstance(each, ImpliedPolicy) else _WRITTEN, default=None
    )


def _choice(written: Any, manifest: Manifest, rank: int) -> ImpliedPolicy:
    place = manifest.body.place
    return ImpliedPolicy(written, place.file, place.line, place.keys, Path(place.file).parent, rank)
