"""A TRACE with its `--cluster` and `--set`, ready to be read batch by batch."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

from lab.formats.clusters import read_cluster
from lab.formats.draft import Draft
from lab.formats.edits import edited
from lab.formats.expectations import check_names
from lab.formats.files import digest
from lab.formats.kubernetes.schedulers import ImpliedPolicy, prevailing
from lab.formats.policies import named_choice, read_policy
from lab.formats.resolve import resolve
from lab.formats.settings import Setting, parse_settings
from lab.formats.sources import Part, open_source
from lab.model.errors import InputError
from lab.model.policy import DEFAULT_POLICY, Policy
from lab.model.scenario import PolicyChoice
from lab.model.trace import Trace

Named = str | PathLike[str]
PolicyLike = Named | dict[str, Any]


def listed(given: Any) -> list[Any]:
    """One value, or several."""
    return [given] if isinstance(given, str | PathLike | dict) else list(given or ())


@dataclass(frozen=True)
class Work:
    """Traces that run as one batch."""

    policy: Policy
    rows: int
    load: Callable[[], Trace]


class Inputs:
    def __init__(
        self, trace: Named, cluster: Named | Iterable[Named], settings: str | Iterable[str], timezone: str
    ) -> None:
        self.settings = parse_settings(listed(settings))
        self.cluster = read_cluster(listed(cluster))
        name = trace if isinstance(trace, str) else Path(trace)
        self.source = open_source(name, timezone, self.cluster.rows, self.cluster.priority_classes)
        self.timezone = timezone
        self._policies: dict[str, Policy] = {}
        self._misses: dict[str, set[int]] = {}

    @property
    def files(self) -> list[Path]:
        return [*self.source.files, *self.cluster.files]

    def digest(self) -> str:
        edits = repr(([setting.written for setting in self.settings], self.timezone))
        return "sha256:" + hashlib.sha256(digest(self.files) + edits.encode(errors="replace")).hexdigest()

    def policy(self, choice: PolicyChoice) -> Policy:
        key = repr((choice.written, choice.folder))
        if key not in self._policies:
            self._policies[key] = read_policy(choice, self.settings)
        return self._policies[key]

    def own_choice(self, trace: int | None = None) -> PolicyChoice:
        """A scenario's written policy comes before the cluster's, but the cluster's manifests before its own."""
        own = self.source.policy if trace is None else self.source.scenarios[trace].policy
        choices = (own, self.cluster.policy) if isinstance(own, ImpliedPolicy) else (self.cluster.policy, own)
        return prevailing(choices) or named_choice(DEFAULT_POLICY)

    def own_policy(self, trace: int | None = None) -> Policy:
        return self.policy(self.own_choice(trace))

    def works(self, chosen: PolicyLike | None) -> list[Work]:
        """In the order of the traces. Without a chosen policy, each scenario has its own."""
        policy = None if chosen is None else self.policy(named_choice(chosen))
        if not self.source.scenarios:
            return self.works_under(policy or self.own_policy())
        runs = itertools.groupby(self.source.scenarios, lambda trace: policy or self.own_policy(trace))
        return [self.work_for(list(ids), each) for each, ids in runs]

    def works_under(self, policy: Policy) -> list[Work]:
        return [Work(policy, part.rows, partial(self.load, part, policy)) for part in self.source.parts]

    def work_for(self, scenarios: Sequence[int], policy: Policy) -> Work:
        written = self._all_scenarios.only(scenarios)
        return Work(policy, written.jobs.frame.height, partial(self._resolve, written, policy))

    def load(self, part: Part, policy: Policy | None = None) -> Trace:
        return self._resolve(self._all_scenarios if self.source.scenarios else self._read(part), policy)

    @cached_property
    def _all_scenarios(self) -> Draft:
        return self._read(self.source.parts[0])

    def _read(self, part: Part) -> Draft:
        def may_be_elsewhere(setting: Setting) -> bool:
            missed_in = self._misses.setdefault(setting.written, set())
            missed_in.add(id(part))
            return len(missed_in) < len(self.source.parts)

        return edited(self.cluster.supply(part.read()), self.settings, may_be_elsewhere)

    def _resolve(self, written: Draft, policy: Policy | None) -> Trace:
        try:
            trace = resolve(written, for_kueue=bool(policy and policy.kueue))
        except InputError as error:
            edits = [setting.where for setting in self.settings if setting.section != "policy"]
            is_blamed = not edits or str(error).startswith(tuple(edits))
            raise error if is_blamed else InputError(f"{error} (after {' '.join(edits)})") from None
        if self.source.scenarios:
            check_names(self.source.scenarios, trace)
        trace.notes.warnings[:0] = self.cluster.warnings
        return trace
