"""What the policies of one search share: the rules for generating cases, and the user's cluster if there is one."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lab.commands.fuzz.cluster import summary_of
from lab.commands.fuzz.scenarios import STEP, Environment, loaded, scenario_of
from lab.formats.written import Entry, quantities
from lab.kernel.generator.setup import Choices, Template
from lab.kernel.inputs import Inputs
from lab.kernel.jit import NONE
from lab.kernel.quotas import Quotas
from lab.model.policy import Policy
from lab.model.units import PODS, SECOND, unit_of
from lab.replay.cases import CaseRunner, Compiled
from lab.replay.flavor_sets import FlavorSets
from lab.replay.pack import Batch, pack
from lab.schedulers.fuzzing import RESOURCES, TAINTS, ZONES, Fuzzing, NotFuzzable, QueueObjects
from lab.schedulers.registry import scheduler_named, simulator_of

_OWN_PODS, _USERS_PODS = 6, 4096  # the most in one task, on a generated cluster and on the user's


@dataclass
class SearchSpace:
    policies: Sequence[Policy]
    seed: int = 0
    given: Environment | None = None
    compiled: Compiled = field(default_factory=Compiled)
    warnings: list[str] = field(default_factory=list)
    """Warnings about the parts of the user's cluster that a policy ignores."""
    _runners: dict[str, CaseRunner] = field(default_factory=dict)

    def __post_init__(self) -> None:
        answers = [fuzzing_of(each) for each in self.policies]
        self.rules = _rules(answers, self.given)
        self._objects = next((each.queue_objects for each in answers if each.queue_objects), None)

    def runner(self, policy: Policy) -> CaseRunner:
        """Versions of one scheduler share a template, unless their config affects how quotas are packed."""
        shared = policy.config if policy.traits.uses_quota_objects else self.policies[0].config
        key = repr(replace(policy, name="", about="", config=shared, waive={}))
        if key not in self._runners:
            batch = self._packed(policy)
            template = self._template(batch, policy)
            self._runners[key] = CaseRunner(
                policy=policy,
                simulator=simulator_of(policy),
                template=template,
                placement=batch.placement,
                resources=batch.resources,
                seed=self.seed,
                compiled=self.compiled,
            )
        return replace(self._runners[key], policy=policy)

    def choices(self, cases: Choices) -> Choices:
        return self.runner(self.policies[0]).choices(cases)

    def scenario(self, case: Choices) -> Entry:
        return scenario_of(case, self._objects, self.given)

    def _packed(self, policy: Policy) -> Batch:
        """Loads and packs a scenario with every resource and selector that a case can ask for."""
        environment = self.given or _every_kind_of_node()
        asked = quantities({each: unit_of(each) for each in environment.resources if each != PODS})
        jobs = [
            {"name": f"job-{number}", "queue": environment.queues[0], "requests": asked, **selector}
            for number, selector in enumerate(environment.selectors)
        ]
        scheduler = simulator_of(policy)
        trace = loaded([environment.entries | {"jobs": jobs}], policy)
        trace.notes.warnings.clear()  # they are about these jobs, or were given when the cluster was read
        trace = scheduler.prepare(trace, policy)
        self.warnings += trace.notes.warnings if self.given else []
        batch = pack(trace, policy, 0, True, (), scheduler.layouts(trace, policy))
        if not policy.speedup.is_linear:
            batch.inputs.arrays["speeds"] = policy.speedup.speeds(2 * self.rules["most_pods"])
        return batch

    def _template(self, batch: Batch, policy: Policy) -> Template:
        resources, base, fuzzing = batch.resources, batch.inputs, fuzzing_of(policy)
        column = resources.index(PODS) if PODS in resources else NONE
        packing = {
            "pods_column": column,
            "pods_a_node": 0 if self.given else int(base.arrays["capacity"][-1, column]),
            "lone_task_shrinks": fuzzing.one_elastic_task,
            "with_quotas": fuzzing.queue_objects is not None,
        }
        constraints = base.arrays["shapes"]["constraint"][base.arrays["tasks"]["shape"]].tolist()
        units = [unit_of(each) for each in resources]
        template = Template(rules=self.rules, packing=packing, units=units, constraints=constraints, base=base)
        if self.given:
            numbers = dict(batch.trace.queues.select("name", "number").rows())
            queues = [numbers[name] for name in self.given.queues]
            return replace(template, summary=summary_of(base, resources, queues, constraints), queue_numbers=queues)
        return replace(template, base=_for_any_case(batch, fuzzing.queue_objects))


def _for_any_case(batch: Batch, objects: QueueObjects | None) -> Inputs:
    """Widens the tables to what a case may have: the flavors, and a change to any profile."""
    sets, base = FlavorSets(objects.flavors if objects else [], []), batch.inputs
    selectors = replace(batch.selectors, flavor_sets=sets.sets, later_profiles=batch.selectors.profiles)
    quotas = Quotas(**base.quotas.arrays | sets.tables(selectors)) if objects else base.quotas
    return Inputs(**base.arrays | selectors.tables, quotas=quotas, resource_quotas=base.resource_quotas)


def _every_kind_of_node() -> Environment:
    """One node for each zone and taint. The last sets no limit on pods, and so shows the scheduler's default."""
    resources = quantities({resource: unit_of(resource) for resource in RESOURCES})
    nodes = [
        {"name": f"node-{number}", "resources": resources | ({} if number else {PODS: 1}), "labels": zone, **taint}
        for number, (taint, zone) in enumerate(itertools.product(TAINTS, ZONES))
    ]
    return Environment({"nodes": nodes}, ["default"])


def fuzzing_of(policy: Policy) -> Fuzzing:
    fuzzing = scheduler_named(policy.scheduler).fuzzing
    assert not isinstance(fuzzing, NotFuzzable)
    return fuzzing(policy)


def _rules(answers: Sequence[Fuzzing], given: Environment | None) -> dict[str, int]:
    """Cases have the features that some policy reads and that no policy refuses."""
    read = {feature for each in answers for feature in each.reads}
    refused = {feature for each in answers for feature in each.refuses}
    return {
        "features": sum(1 << feature for feature in read - refused),
        "most_pods": _USERS_PODS if given else _OWN_PODS,
        "step": (given.step if given else STEP) * SECOND,
        "has_cluster": given is not None,
        "has_objects": any(each.queue_objects for each in answers),
        "nests_quotas": any(each.nests_quotas for each in answers),
        "one_elastic_task": any(each.one_elastic_task for each in answers),
    }
