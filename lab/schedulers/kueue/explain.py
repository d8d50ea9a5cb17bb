"""Explains Kueue's refusals and a ClusterQueue's quotas, and suggests edits of its objects or of plain queues."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lab.diagnosis.explainer import Explainer
from lab.diagnosis.messages import Message, explain_common, no_node, of_queue
from lab.diagnosis.remedies import (
    MOST_OTHERS,
    CandidateEdit,
    EditKind,
    amounts,
    choice,
    lower_guarantees,
    raise_quota,
    raise_weight,
    upper_bound,
)
from lab.diagnosis.watching import UNLIMITED, Held, PausedRun, Refusal, in_words
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import Cause
from lab.model.kueue.checks import fault_of_checks
from lab.model.kueue.objects import BY_USAGE, Objects, Rules
from lab.model.kueue.plain import COHORT_PREFIX
from lab.model.units import SECOND, counted, format_seconds, short_name
from lab.replay.quota_layouts import Verdict
from lab.schedulers.kueue.explain_flavors import why_passed_over
from lab.schedulers.kueue.kernel import local_usage, quota_tree
from lab.schedulers.kueue.kernel.diagnosis import diagnose
from lab.schedulers.kueue.kernel.state import WorkloadState
from lab.schedulers.kueue.settings import Configuration


class QuotaView:
    """Reads the tree of ClusterQueues and cohorts in a paused run."""

    def __init__(self, run: PausedRun) -> None:
        layouts = run.replay.loaded.layouts
        assert layouts is not None
        self.run, self.names, self.tree = run, layouts.quota_node_names, run.state.tree.arrays
        self.objects: Objects = layouts.histories[0][run.state.record("status")["revision"]]
        self._verdicts = layouts.verdicts
        self.members, self.quotas = run.state.arrays["quota_nodes"], run.batch.inputs.quotas.arrays

    def member(self, queue: int) -> int:
        return int(self.quotas["quota_node_of"][queue])

    def is_queue(self, member: int) -> bool:
        return bool(self.quotas["quota_nodes"]["is_queue"][self.members["spec"][member]])

    def is_plain(self, queue: int) -> bool:
        return self.run.queues[queue] not in self.run.batch.trace.objects["queue"]

    def rules(self, queue: int) -> Rules:
        found = self.objects.cluster_queues.get(self.run.queues[queue])
        return found.rules if found else Rules()

    def verdict(self, job: int) -> Verdict | None:
        if not self._verdicts or job == NONE:
            return None
        row, revision = self.quotas["verdicts_of"][job], self.run.state.record("status")["revision"]
        return self._verdicts.rows[int(row)][int(revision)]

    def shares_by_usage(self, queue: int) -> bool:
        return bool(Configuration.of(self.run.policy).usage_sharing) and self.rules(queue).admission_mode == BY_USAGE

    def usage(self, job: int) -> float:
        """That of the job's LocalQueue, over its weight."""
        return float(self.run.evaluate(lambda s: local_usage.weighted_usage(s, job, s.sim.clock.now)))

    def cell(self, flavor: int, resource: int) -> int:
        return flavor * len(self.run.resources) + resource

    def written(self, field: str, member: int, cell: int) -> int:
        return int(self.quotas[field][self.members["spec"][member], cell])

    def lineage(self, member: int) -> Iterator[int]:
        while member != NONE:
            yield member
            member = int(self.members["parent"][member])

    def keepers(self, member: int, cell: int) -> dict[int, int]:
        """The siblings of a node and of its ancestors whose lendingLimit keeps quota idle, and how much."""
        above, idle = list(self.lineage(member)), self.tree["local_quota"][:, cell] - self.tree["usage"][:, cell]
        beside = np.flatnonzero(np.isin(self.members["parent"], above) & (idle > 0)).tolist()
        return {each: int(idle[each]) for each in beside if each not in above}

    def levels(self, member: int, cell: int) -> str:
        run, resource, parts = self.run, cell % len(self.run.resources), []
        for each in self.lineage(member):
            usage, quota = (run.amount(self.tree[name][each, cell], resource) for name in ("usage", "subtree_quota"))
            limit = self.written("borrowing_limit", each, cell)
            if self.is_queue(each):
                text = f"{self.names[each]} uses {usage} of its nominalQuota of {quota}"
                text += ", and has no cohort" if self.members["parent"][each] == NONE else ""
            else:
                text = f"cohort {self.names[each]} uses {usage} of {quota}"
            parts.append(text + (f", with a borrowingLimit of {run.amount(limit, resource)}" if limit < NEVER else ""))
        kept = (
            f"{run.amount(idle, resource)} at {self.names[each]}" for each, idle in self.keepers(member, cell).items()
        )
        return "; ".join(parts + [f"a lendingLimit keeps idle {text}" for text in [in_words(kept)] if text])

    def held(self, member: int, flavor: int, resource: int) -> Held:
        """What admitted jobs hold, below the ancestor that has the least room left."""
        run, cell, pod_sets = self.run, self.cell(flavor, resource), self.run.state.pod_sets.arrays
        room = {
            each: self.tree["subtree_quota"][each, cell]
            - self.tree["usage"][each, cell]
            + (0 if self.members["parent"][each] == NONE else self.written("borrowing_limit", each, cell))
            for each in self.lineage(member)
        }
        top = min(room, key=room.__getitem__)
        queues = [each for each in range(len(run.queues)) if top in self.lineage(self.member(each))]
        is_admitted = run.state.arrays["jobs"]["state"][run.inputs["tasks"]["job"]] == WorkloadState.ADMITTED
        tasks = np.flatnonzero(is_admitted & (pod_sets["flavors"][:, resource] == flavor))
        recorded = run.state.snapshot.arrays["pod_sets"]
        pods = pod_sets["counts"][tasks] + (recorded["succeeded"][tasks] if len(recorded) else 0)
        return run.by_job(tasks, pods, resource, queues, self.quotas["requests"])


def explain_refusal(run: PausedRun, refusal: Refusal) -> Message:
    view = QuotaView(run)
    if (verdict := view.verdict(refusal.job)) and verdict.reason == refusal.rule:
        return Message(verdict.words)
    match refusal.rule:
        case Reason.QUOTA | Reason.CEILING:
            return _over_quota(view, refusal)
        case Reason.UNCOVERED:
            return Message("no resource group of the ClusterQueue covers this resource")
        case Reason.NO_FLAVOR if refusal.flavor != NONE:
            name = run.batch.flavors[refusal.flavor]
            pod = run.batch.selectors.pods[
                run.inputs["shapes"]["constraint"][run.inputs["tasks"]["shape"][refusal.task]]
            ]
            return Message(f"the flavor {name} is passed over: {why_passed_over(view.objects.flavors[name], pod)}")
        case Reason.NO_FLAVOR:
            return Message("no flavor of the ClusterQueue suits its pods' selector, affinity and tolerations")
        case Reason.QUEUE_MISSING:
            return Message("its queue is no ClusterQueue, so Kueue never admits it")
        case Reason.DEACTIVATED:
            return Message("its Workload is not active, so Kueue does not consider it")
        case Reason.QUEUE_CLOSED:
            return Message(_stopped(view, refusal))
        case Reason.NO_VICTIMS:
            return Message(_no_victims(view, refusal))
        case WaitReason.BEHIND:
            return Message(_behind(view, refusal))
        case WaitReason.RESERVED:
            other, queue = run.name_of(refusal.other), run.queues[run.queue_of(refusal.other)]
            return Message(f"it would fit, but in each cycle {other}, the head of {queue}, reserves the cohort's quota")
        case WaitReason.BACKING_OFF:
            return Message(_backing_off(run, refusal))
        case WaitReason.NOT_ADMITTED:
            return Message("it holds its quota, and gets no pods until its admission checks are ready", rule="checks")
        case WaitReason.PARTLY_ADMITTED:
            return Message(
                f"it was admitted with {refusal.available:,} of {counted(refusal.asked, 'pod')}, and never grows"
            )
        case Reason.NOT_ITS_TURN:
            return Message("it would be admitted, but is parked until a job of its cohort ends or an object is edited")
        case Reason.NO_NODE:
            return no_node(run, refusal, keeps_placed_pods=True)
    return explain_common(run, refusal)


def _over_quota(view: QuotaView, refusal: Refusal) -> Message:
    run, member, resource = view.run, view.member(refusal.queue), refusal.resource
    what = "available" if refusal.rule == Reason.QUOTA else "that the queue can ever have"
    text = f"{run.amount(refusal.asked, resource)} asked > {run.amount(refusal.available, resource)} {what}"
    text += (
        f" in flavor {run.batch.flavors[refusal.flavor]}; {view.levels(member, view.cell(refusal.flavor, resource))}"
    )
    return Message(text, view.held(member, refusal.flavor, resource) if refusal.rule == Reason.QUOTA else {})


def _stopped(view: QuotaView, refusal: Refusal) -> str:
    if view.run.state.arrays["jobs"]["state"][refusal.job] == WorkloadState.HELD:
        return "its LocalQueue is stopped, or is not there"
    if view.run.queues[refusal.queue] not in view.objects.cluster_queues:
        return "the ClusterQueue is not there yet"
    if (stop := view.rules(refusal.queue).stop_policy) != "None":
        return f"the ClusterQueue has the stopPolicy {stop}"
    if fault := fault_of_checks(view.objects.cluster_queues[view.run.queues[refusal.queue]], view.objects):
        return f"the ClusterQueue is inactive: {fault}"
    return "the ClusterQueue is inactive: one of its flavors is missing, or its cohorts form a loop"


def _no_victims(view: QuotaView, refusal: Refusal) -> str:
    rules, policy = view.rules(refusal.queue), Configuration.of(view.run.policy)
    borrowing = "fair sharing" if policy.strategies else f"borrowWithinCohort {rules.borrow_within_cohort}"
    return (
        f"no set of victims makes room for priority {view.run.inputs['jobs']['priority'][refusal.job]}, under "
        f"withinClusterQueue {rules.within_cluster_queue}, reclaimWithinCohort {rules.reclaim_within_cohort} "
        f"and {borrowing}"
    )


def _backing_off(run: PausedRun, refusal: Refusal) -> str:
    timers = run.state.timers.arrays
    text = "its pods did not all start within the timeout of waitForPodsReady, so it was evicted"
    if not (slot := timers["position"][refusal.job]):
        return f"{text}; that would go on for ever, and the lab has stopped trying"
    return f"{text}, and is queued again in {format_seconds((timers['slots']['key'][slot] - run.replay.now) / SECOND)}"


def _behind(view: QuotaView, refusal: Refusal) -> str:
    run = view.run
    text = f"under StrictFIFO only the queue's head is tried, and that is {run.name_of(refusal.other)}"
    if view.shares_by_usage(refusal.queue) and (heads := view.usage(refusal.other)) < (own := view.usage(run.job)):
        text += f", whose LocalQueue has used less: {heads:.4g} against {own:.4g}"
    return text


def describe_queue(run: PausedRun, queue: int) -> Iterator[Cause]:
    view = QuotaView(run)
    member = view.member(queue)
    if member == NONE:
        name = run.queues[queue].removeprefix(COHORT_PREFIX)
        member = view.names.index(name) if name in view.names else NONE
    if member == NONE:
        text = "it is no ClusterQueue and no cohort"
        yield Cause(
            stage="ceiling", rule="quota", reason="ceiling", resource=None, queue=run.queues[queue], message=text
        )
        return
    most = view.tree["potential_available"][member].reshape(-1, len(run.resources))
    for resource in run.by_interest(most.sum(axis=0, dtype=float)):
        for flavor in np.flatnonzero(most[:, resource]).tolist():
            yield from _describe_cell(view, queue, member, flavor, resource)
    if view.shares_by_usage(queue):
        text = "the jobs of the LocalQueue that has used least go first, whatever their priority and age"
        yield Cause(
            stage="share",
            rule="admission-fair-sharing",
            reason="share",
            resource=None,
            queue=run.queues[queue],
            message=text,
        )
    if Configuration.of(run.policy).strategies and view.members["parent"][member] != NONE:
        share = run.evaluate(lambda s: quota_tree.share(s, member))
        weight = run.evaluate(lambda s: quota_tree.spec_of(s, member).weight)
        text = f"its fair share is {share:.4g}: the thousandths of its cohort's quota that it borrows, in the resource "
        text += f"where those are most, over its weight of {weight:g}"
        yield Cause(
            stage="share", rule="fair-sharing", reason="share", resource=None, queue=run.queues[queue], message=text
        )


def _describe_cell(view: QuotaView, queue: int, member: int, flavor: int, resource: int) -> Iterator[Cause]:
    run, cell, name = view.run, view.cell(flavor, resource), view.run.batch.flavors[flavor]
    usage, quota, kept, most = (
        view.tree[each][member, cell] for each in ("usage", "subtree_quota", "local_quota", "potential_available")
    )
    parent, limit = view.members["parent"][member], view.written("borrowing_limit", member, cell)
    share = f"its nominalQuota is {run.amount(view.written('nominal', member, cell), resource)}"
    if quota != view.written("nominal", member, cell):
        share += f", and {run.amount(quota, resource)} with what its members lend"
    if view.is_plain(queue):
        share += ", mapped from the plain queue's deserved or weight"
    share += f"; a lendingLimit keeps {run.amount(kept, resource)}" if kept else ""
    if parent == NONE:
        why = "its own quota, with no cohort above it"
    elif most == quota + limit:
        why = f"its quota and a borrowingLimit of {run.amount(limit, resource)}"
    else:
        why = f"all that cohort {view.names[parent]} can have" + (", and what it keeps" if kept else "")
    available = run.evaluate(lambda s: quota_tree.available(s, member, cell))
    for stage, amount, text in (
        ("use", usage, f"{run.amount(usage, resource)} admitted"),
        ("share", quota, share),
        ("ceiling", most, f"the ceiling is {run.amount(most, resource)}: {why}"),
        ("available", available, f"{run.amount(available, resource)} available now: {view.levels(member, cell)}"),
    ):
        yield replace(of_queue(run, queue, stage, "quota", resource, amount, f"in {name}, {text}"), flavor=name)


def suggest_edits(run: PausedRun, refusal: Refusal) -> Iterator[CandidateEdit]:
    view = QuotaView(run)
    if refusal.queue == NONE or view.member(refusal.queue) == NONE:
        return
    rules, is_plain = view.rules(refusal.queue), view.is_plain(refusal.queue)
    if refusal.rule in (Reason.QUOTA, Reason.CEILING):
        yield from _plain_quotas(run, refusal) if is_plain else _quotas(view, refusal)
    if refusal.rule in (WaitReason.BEHIND, WaitReason.RESERVED):
        yield _rule(view, run.queue_of(refusal.other), "queueingStrategy", "BestEffortFIFO")
    if refusal.rule in (Reason.QUOTA, WaitReason.RESERVED):
        queue = refusal.queue if refusal.other == NONE else run.queue_of(refusal.other)
        if view.rules(queue).reclaim_within_cohort != "Any":
            yield _rule(view, queue, "preemption.reclaimWithinCohort", "LowerPriority", "Any")
    if refusal.rule in (Reason.QUOTA, WaitReason.BEHIND) and view.shares_by_usage(refusal.queue):
        yield _rule(view, refusal.queue, "admissionScope.admissionMode", "NoAdmissionFairSharing")
    if refusal.rule == Reason.QUOTA and rules.within_cluster_queue == "Never":
        yield _rule(view, refusal.queue, "preemption.withinClusterQueue", "LowerPriority")
    if refusal.rule == Reason.NAMESPACE:
        yield _rule(view, refusal.queue, "namespaceSelector", "{}")
    if refusal.rule == Reason.QUEUE_CLOSED and rules.stop_policy != "None" and not is_plain:
        yield _rule(view, refusal.queue, "stopPolicy", "None")


def _rule(view: QuotaView, queue: int, field: str, *values: str) -> CandidateEdit:
    name = view.run.queues[queue]
    path, whose = ("policy.queue_defaults", "every queue") if view.is_plain(queue) else (f"queues.{name}", name)
    return choice(f"{path}.{field}", EditKind.POLICY, f"give {whose} the {field}", *values)


def _plain_quotas(run: PausedRun, refusal: Refusal) -> Iterator[CandidateEdit]:
    for each in run.lineage(refusal.queue):
        if run.written("capability", each, refusal.resource) != NEVER:
            yield raise_quota(run, "capability", each, refusal.resource, refusal)
    yield from lower_guarantees(run, refusal.resource, refusal, run.lineage(refusal.queue))
    if run.written("deserved", refusal.queue, refusal.resource) != NEVER:
        yield raise_quota(run, "deserved", refusal.queue, refusal.resource, refusal)
    else:
        yield raise_weight(run, refusal.queue)


def _quotas(view: QuotaView, refusal: Refusal) -> Iterator[CandidateEdit]:
    run, resource, own = view.run, refusal.resource, view.member(refusal.queue)
    cell, flavor = view.cell(refusal.flavor, resource), run.batch.flavors[refusal.flavor]
    fields = [(own, "nominal", "nominalQuota")]
    fields += [(each, "borrowing_limit", "borrowingLimit") for each in view.lineage(own)]
    fields += [(each, "lending_limit", "lendingLimit") for each in list(view.keepers(own, cell))[:MOST_OTHERS]]
    for member, grid, field in fields:
        name, base = view.names[member], view.written(grid, member, cell)
        name = COHORT_PREFIX + name if not view.is_queue(member) and name in view.objects.cluster_queues else name
        path = f"queues.{name}.flavors.{flavor}.{short_name(run.resources[resource])}.{field}"
        if base < UNLIMITED:
            bound = base + upper_bound(run, resource, refusal)
            if field == "lendingLimit":
                bound = max(view.written("nominal", member, cell), base)
            what, by = f"the {field} of {name} in {flavor}", refusal.asked - refusal.available
            yield amounts(run, path, EditKind.QUOTA, what, resource, base, bound, by)


EXPLAINER = Explainer(
    explain_refusal=explain_refusal,
    suggest_edits=suggest_edits,
    describe_queue=describe_queue,
    diagnose_again=diagnose,
    uses_priority=True,
)
