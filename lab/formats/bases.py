"""`--against`: the cluster and the policy as they were before a change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lab.formats.bundled import bundled
from lab.formats.clusters import Cluster, read_cluster
from lab.formats.documents import top_keys
from lab.formats.draft import QUEUES, Draft, Sheet, empty_sheet, trace_ids
from lab.formats.files import exists
from lab.formats.frames import Frames
from lab.formats.kubernetes.schedulers import ImpliedPolicy, prevailing
from lab.formats.policies import is_policy, named_choice
from lab.formats.settings import Setting
from lab.formats.sources import find
from lab.model.errors import InputError, quoted
from lab.model.scenario import PolicyChoice


@dataclass(frozen=True)
class Base:
    """What it gives is as it was written. All else is as it is now."""

    names: Sequence[str]
    """Of what holds nodes and queues."""
    cluster: Cluster
    policy: str | None
    """A file, or a bundled name."""

    @property
    def files(self) -> list[Path]:
        is_file = self.policy and self.policy not in bundled("policies")
        return [*self.cluster.files, *([Path(str(self.policy))] if is_file else [])]

    @property
    def has_queues(self) -> bool:
        then = self.cluster
        return bool(then.queues or (then.objects and "ClusterQueue" in then.objects.frame["kind"]))

    def beneath(self, now: Cluster) -> Cluster:
        """A base's nodes replace the nodes, and its queues the queues, as those of `--cluster` do."""
        then = self.cluster
        if not self.names:
            return now
        is_whole = self._is_whole(now)
        kept = replace(now, changes=None if then.changes or is_whole else now.changes)
        if is_whole:
            kept = replace(kept, objects=None, queues=empty_sheet(QUEUES))
        both = then.supply(kept.supply(Draft(trace_ids())))
        return Cluster(
            nodes=_filled(both.nodes),
            queues=both.queues if is_whole else _filled(both.queues),
            changes=_filled(both.changes),
            objects=_filled(both.objects),
            policy=then.policy if is_whole else prevailing([now.policy, then.policy]),
            files=[*now.files, *then.files],
            passed_over=then.passed_over,
            warnings=then.warnings,
            priority_classes={**now.priority_classes, **then.priority_classes},
        )

    def _is_whole(self, now: Cluster) -> bool:
        """If it is the old form of a file with nodes and queues, what it lacks was not there."""
        if self.cluster.nodes and len(self.names) == len(now.files) == 1:
            return bool(now.nodes)
        return bool(self.cluster.nodes) and any("jobs" in top_keys(file) for file in self.cluster.files)

    def choice(self, chosen: object) -> PolicyChoice | None:
        """The policy in place of that of `-p`, or of the input's own if that is None. None if it stays."""
        if self.policy is not None:
            return named_choice(self.policy)
        is_file = isinstance(chosen, str | Path) and str(chosen) not in bundled("policies")
        for name in self.names if is_file else ():
            if (twin := Path(name) / Path(str(chosen)).name).is_file():
                return named_choice(twin)
        then = self.cluster.policy
        is_written = then is not None and not (isinstance(then, ImpliedPolicy) and isinstance(then.written, str))
        return then if is_written and (chosen is None or is_file) else None

    def keeps(self, setting: Setting, chosen: object) -> bool:
        """An edit to what the base gives is part of the change."""
        gives = {"nodes": self.cluster.nodes, "queues": self.has_queues, "policy": self.choice(chosen)}
        return not gives.get(setting.section)


def read_base(given: Sequence[str | Path | Frames]) -> Base:
    frames = [each for each in given if isinstance(each, Frames)]
    names = list(dict.fromkeys(str(each) for each in given if each not in frames))
    policies = [name for name in names if _names_a_policy(name)]
    if len(policies) > 1:
        raise InputError(f"--against: {quoted(policies[0])} and {quoted(policies[1])} are both policies; keep one")
    clusters = [name for name in names if name not in policies]
    try:
        cluster = read_cluster([*clusters, *frames])
    except InputError as error:
        raise InputError(str(error).replace("--cluster", "--against")) from None
    warnings = [each for each in cluster.warnings if "--cluster takes" not in each and "give it with -p" not in each]
    clusters += map(str, frames)
    return Base(clusters, replace(cluster, warnings=warnings), next(iter(policies), None))


def _names_a_policy(name: str) -> bool:
    if not exists(Path(name)) and name in bundled("policies"):
        return True
    path = find(name)
    return path.is_file() and (path.suffix == ".py" or is_policy(path))


def _filled(sheet: Sheet) -> Sheet | None:
    return sheet if sheet.frame.height else None
