"""What all the policies of one search have in common: the sketches' rules, and the cluster if it is the user's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lab.commands.fuzz import entries
from lab.commands.fuzz.cluster import site_of
from lab.commands.fuzz.entries import Setting, scenario_of
from lab.commands.fuzz.features import rules_for
from lab.commands.fuzz.running import loaded
from lab.formats.written import Entry, quantities
from lab.kernel.generator.setup import Genes, Stage
from lab.kernel.jit import NONE
from lab.kernel.quotas import Quotas
from lab.model.kueue.eligibility import suits
from lab.model.policy import Policy
from lab.model.units import PODS, unit_of
from lab.replay.pack import Batch, pack
from lab.replay.sketches import Compiled, Trial
from lab.schedulers.registry import scheduler_named


@dataclass
class World:
    policies: Sequence[Policy]
    seed: int = 0
    given: Setting | None = None
    compiled: Compiled = field(default_factory=Compiled)
    warnings: list[str] = field(default_factory=list)
    """Of what a policy passes over in the user's cluster."""
    _trials: dict[str, Trial] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rules = rules_for(self.policies, self.given)

    def trial(self, policy: Policy) -> Trial:
        """Policies that differ in their switches or their conf share a stage."""
        key = repr(replace(policy, name="", about="", volcano=None, edl=None, waive={}))
        if key not in self._trials:
            batch = self._packed(policy)
            stage = self._stage(batch, policy)
            self._trials[key] = Trial(
                policy,
                scheduler_named(policy.scheduler).simulator,
                stage,
                batch.placement,
                batch.resources,
                self.seed,
                self.compiled,
            )
        return replace(self._trials[key], policy=policy)

    def genes(self, sketches: Genes) -> Genes:
        return self.trial(self.policies[0]).genes(sketches)

    def scenario(self, sketch: Genes) -> Entry:
        return scenario_of(sketch, bool(self.rules["has_objects"]), self.given)

    def _packed(self, policy: Policy) -> Batch:
        """A scenario that has all that sketches can ask for, through the readers."""
        setting = self.given or _every_kind_of_node()
        asked = quantities({each: unit_of(each) for each in setting.resources if each != PODS})
        jobs = [
            {"name": f"job-{number}", "queue": setting.queues[0], "requests": asked, **selector}
            for number, selector in enumerate(setting.selectors)
        ]
        scheduler = scheduler_named(policy.scheduler).simulator
        trace = loaded([setting.entries | {"jobs": jobs}], policy)
        trace.notes.warnings.clear()  # they are about these jobs, or were given when the cluster was read
        trace = scheduler.prepare(trace, policy)
        self.warnings += trace.notes.warnings if self.given else []
        batch = pack(trace, policy, 0, True, (), scheduler.layouts(trace, policy))
        if not policy.speedup.is_linear:
            batch.inputs.arrays["speeds"] = policy.speedup.speeds(2 * self.rules["most_pods"])
        return batch

    def _stage(self, batch: Batch, policy: Policy) -> Stage:
        resources, base = batch.resources, batch.inputs
        column = resources.index(PODS) if PODS in resources else NONE
        packing = {
            "pods_column": column,
            "pods_a_node": 0 if self.given else int(base.arrays["capacity"][-1, column]),
            "lone_task_shrinks": bool(policy.kueue or policy.edl),
            "with_quotas": bool(policy.kueue),
        }
        stage = Stage(self.rules, packing, [unit_of(resource) for resource in resources], base)
        if self.given:
            numbers = dict(batch.trace.queues.select("name", "number").rows())
            queues = [numbers[name] for name in self.given.queues]
            return replace(
                stage, site=site_of(base, resources, queues, len(self.given.selectors) > 1), queue_numbers=queues
            )
        if policy.kueue:
            base.quotas = _with_own_flavors(base.quotas)
        return stage


def _every_kind_of_node() -> Setting:
    """In the order of the gene. The last lists no limit on pods, and so shows the scheduler's own."""
    resources = quantities({resource: unit_of(resource) for resource in entries.RESOURCES})
    nodes = [
        {"name": f"node-{number}", "resources": resources | ({} if number else {PODS: 1}), "labels": zone}
        for number, zone in enumerate(entries.ZONES)
    ]
    return Setting({"nodes": nodes}, ["default"])


def _with_own_flavors(quotas: Quotas) -> Quotas:
    """The pair without labels, and then the pair for the two zones."""
    flavors = [flavor for has_zones in (False, True) for flavor in entries.flavors_of(True, has_zones).values()]
    selectors = [json.dumps(zone) for zone in entries.ZONES]
    table = {
        "flavors": {
            "kind": np.arange(len(flavors)),
            "constraint": [entries.ZONES.index(dict(each.labels)) for each in flavors],
        },
        "suits": np.array([[suits(flavor, None, selector, None) for selector in selectors] for flavor in flavors]),
    }
    return Quotas(**quotas.arrays | table)
