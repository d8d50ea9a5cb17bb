"""Which features and rules the sketches have: what bears on some policy under test, and none of them would refuse."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from lab.commands.fuzz import scenarios
from lab.commands.fuzz.cluster import summary_of
from lab.commands.fuzz.scenarios import STEP, Environment, loaded, scenario_of
from lab.formats.written import Entry, quantities
from lab.kernel.generator.choices import Feature
from lab.kernel.generator.setup import Choices, Template
from lab.kernel.jit import NONE
from lab.kernel.quotas import Quotas
from lab.model.kueue.eligibility import suits
from lab.model.policy import Policy
from lab.model.units import PODS, SECOND, unit_of
from lab.replay.cases import CaseRunner, Compiled
from lab.replay.pack import Batch, pack
from lab.schedulers.edl.settings import Edl
from lab.schedulers.kueue.settings import Configuration
from lab.schedulers.registry import scheduler_named
from lab.schedulers.strict.settings import StrictConfig
from lab.schedulers.volcano.conf import Conf


@dataclass
class SearchSpace:
    policies: Sequence[Policy]
    seed: int = 0
    given: Environment | None = None
    compiled: Compiled = field(default_factory=Compiled)
    warnings: list[str] = field(default_factory=list)
    """Of what a policy passes over in the user's cluster."""
    _runners: dict[str, CaseRunner] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rules = rules_for(self.policies, self.given)

    def runner(self, policy: Policy) -> CaseRunner:
        """Policies that differ in their switches or their conf share a stage."""
        shared = policy.config_if(Configuration) or StrictConfig()
        key = repr(replace(policy, name="", about="", config=shared, waive={}))
        if key not in self._runners:
            batch = self._packed(policy)
            template = self._template(batch, policy)
            self._runners[key] = CaseRunner(
                policy,
                scheduler_named(policy.scheduler).simulator,
                template,
                batch.placement,
                batch.resources,
                self.seed,
                self.compiled,
            )
        return replace(self._runners[key], policy=policy)

    def choices(self, cases: Choices) -> Choices:
        return self.runner(self.policies[0]).choices(cases)

    def scenario(self, case: Choices) -> Entry:
        return scenario_of(case, bool(self.rules["has_objects"]), self.given)

    def _packed(self, policy: Policy) -> Batch:
        """A scenario that has all that sketches can ask for, through the readers."""
        environment = self.given or _every_kind_of_node()
        asked = quantities({each: unit_of(each) for each in environment.resources if each != PODS})
        jobs = [
            {"name": f"job-{number}", "queue": environment.queues[0], "requests": asked, **selector}
            for number, selector in enumerate(environment.selectors)
        ]
        scheduler = scheduler_named(policy.scheduler).simulator
        trace = loaded([environment.entries | {"jobs": jobs}], policy)
        trace.notes.warnings.clear()  # they are about these jobs, or were given when the cluster was read
        trace = scheduler.prepare(trace, policy)
        self.warnings += trace.notes.warnings if self.given else []
        batch = pack(trace, policy, 0, True, (), scheduler.layouts(trace, policy))
        if not policy.speedup.is_linear:
            batch.inputs.arrays["speeds"] = policy.speedup.speeds(2 * self.rules["most_pods"])
        return batch

    def _template(self, batch: Batch, policy: Policy) -> Template:
        resources, base = batch.resources, batch.inputs
        column = resources.index(PODS) if PODS in resources else NONE
        packing = {
            "pods_column": column,
            "pods_a_node": 0 if self.given else int(base.arrays["capacity"][-1, column]),
            "lone_task_shrinks": bool(policy.config_if(Configuration) or policy.config_if(Edl)),
            "with_quotas": bool(policy.config_if(Configuration)),
        }
        template = Template(self.rules, packing, [unit_of(resource) for resource in resources], base)
        if self.given:
            numbers = dict(batch.trace.queues.select("name", "number").rows())
            queues = [numbers[name] for name in self.given.queues]
            return replace(
                template,
                summary=summary_of(base, resources, queues, len(self.given.selectors) > 1),
                queue_numbers=queues,
            )
        if policy.config_if(Configuration):
            base.quotas = _with_own_flavors(base.quotas)
        return template


def _every_kind_of_node() -> Environment:
    """In the order of the gene. The last lists no limit on pods, and so shows the scheduler's own."""
    resources = quantities({resource: unit_of(resource) for resource in scenarios.RESOURCES})
    nodes = [
        {"name": f"node-{number}", "resources": resources | ({} if number else {PODS: 1}), "labels": zone}
        for number, zone in enumerate(scenarios.ZONES)
    ]
    return Environment({"nodes": nodes}, ["default"])


def _with_own_flavors(quotas: Quotas) -> Quotas:
    """The pair without labels, and then the pair for the two zones."""
    flavors = [flavor for has_zones in (False, True) for flavor in scenarios.flavors_of(True, has_zones).values()]
    selectors = [json.dumps(zone) for zone in scenarios.ZONES]
    table = {
        "flavors": {
            "kind": np.arange(len(flavors)),
            "constraint": [scenarios.ZONES.index(dict(each.labels)) for each in flavors],
        },
        "suits": np.array([[suits(flavor, None, selector, None) for selector in selectors] for flavor in flavors]),
    }
    return Quotas(**quotas.arrays | table)


_OF_KUEUE = {Feature.NO_NODES, Feature.FLAVORS, Feature.PREEMPTION, Feature.STRICT_FIFO}
_OF_PLAIN_QUEUES = {Feature.PINNED, Feature.UNRECLAIMABLE, Feature.QUEUE_PRIORITIES}
_OWN_PODS, _USERS_PODS = 6, 4096


def rules_for(policies: Sequence[Policy], given: Environment | None) -> dict[str, int]:
    features = set.union(*map(_bearing_on, policies)) - set.union(*map(_refused_by, policies))
    schedulers = {policy.scheduler for policy in policies}
    return {
        "features": sum(1 << feature for feature in features),
        "most_pods": _USERS_PODS if given else _OWN_PODS,
        "step": (given.step if given else STEP) * SECOND,
        "has_cluster": given is not None,
        "has_objects": "kueue" in schedulers,
        "nests_quotas": "volcano" in schedulers,
        "trainers_only": bool(schedulers & {"kueue", "edl"}),
    }


def _bearing_on(policy: Policy) -> set[Feature]:
    features = set(Feature) - (set() if policy.config_if(Configuration) else _OF_KUEUE)
    features -= set() if policy.scheduler == "classic" else {Feature.ESTIMATES}
    if conf := policy.config_if(Conf):
        has_quotas, switches = bool(conf.plugin("proportion") or conf.plugin("capacity")), conf.switches
        is_read = {
            Feature.CAPABILITY: has_quotas and switches["admission"] != "none",
            Feature.GUARANTEE: has_quotas and switches["ceiling"] != "raw",
            Feature.DESERVED: conf.plugin("capacity"),
            Feature.TREE: conf.is_tree,
            Feature.QUEUE_PRIORITIES: switches["queue_priority_state"] == "yes",
        }
        features -= {feature for feature, does in is_read.items() if not does}
    return features


def _refused_by(policy: Policy) -> set[Feature]:
    """Kubernetes has no part of a GPU, and Kueue and EDL no gang below the sum of its tasks'."""
    refused = set() if policy.config_if(Configuration) else {Feature.NO_NODES}
    refused |= (
        {Feature.SHARING}
        if policy.config_if(Conf) or policy.config_if(Configuration) or policy.config_if(Edl)
        else set()
    )
    refused |= {Feature.LOOSE_GANGS} if policy.config_if(Configuration) or policy.config_if(Edl) else set()
    return refused | (_OF_PLAIN_QUEUES if policy.config_if(Configuration) else set())
