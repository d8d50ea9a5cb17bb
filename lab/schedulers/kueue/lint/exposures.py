"""Whether the ClusterQueues are open to one of Kueue's known causes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Any

from lab.diagnosis.candidates import LATER, Candidate, Confirmation, Pool, Reproducer, breaks
from lab.diagnosis.lint_context import LintContext
from lab.formats.kubernetes.controllers import PREEMPTORS_FIRST
from lab.formats.kueue.specs import manifests
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.kueue.objects import CLUSTER_QUEUE, Cell, Key, Objects, Rules, quotas_of
from lab.model.units import short_name, unit_of
from lab.schedulers.causes import KnownCause
from lab.schedulers.kueue.causes import (
    ASSIGNMENT_FORGOTTEN,
    EDIT_EVICTS_NOTHING,
    EQUAL_SHARES,
    EVICTED_WHOLE,
    FILLED_BACK,
    MUTUAL_PREEMPTION,
    PRIORITY_CIRCLE,
    QUOTA_WITHOUT_NODES,
    SHARES_SEESAW,
    VICTIM_RETURNS,
)
from lab.schedulers.kueue.lint.cohorts import Quotas, groups_of, pooled, quota_tree, with_rules
from lab.schedulers.kueue.lint.edit_exposures import edit_evicts_nothing
from lab.schedulers.kueue.lint.quota_rules import above_the_nodes
from lab.schedulers.kueue.settings import Configuration

_LOOPS = breaks("no-livelock")
_MOST_PODS = 128


@dataclass(frozen=True)
class _Pair:
    """A queue that reclaims a flavor's resource, and one that can borrow it."""

    context: LintContext
    quotas: Quotas
    preemptor: Key
    victim: Key
    cell: Cell

    def cells(self, key: Key) -> list[Cell]:
        return self.quotas.bounded(key)

    def rules(self, key: Key) -> Rules:
        return self.quotas.active[key[1]].rules

    def nominal(self, key: Key, cell: Cell) -> int:
        return self.quotas.own[key][cell].nominal

    @cached_property
    def pools(self) -> dict[str, Pool]:
        keys = (self.preemptor, self.victim)
        amounts: dict[str, list[int]] = {}
        for key in keys:
            for cell in self.cells(key):
                amounts.setdefault(cell[1], []).extend((self.nominal(key, cell), self.quotas.most(key, cell)))
        return {resource: Pool(resource, each) for resource, each in amounts.items()}

    def requests(self, amounts: Mapping[str, int]) -> Entry:
        return {
            "requests": {key: cell for name, each in amounts.items() for key, cell in self.pools[name].of(each).items()}
        }

    def objects(self) -> Objects:
        """The two queues and their cohorts."""
        keys = (self.preemptor, self.victim)
        cells = (cell for key in keys for cell in self.quotas.own[key] if cell[1] in self.pools)
        return pooled(self.quotas.excerpt([name for _, name in keys]), {cell: self.pools[cell[1]] for cell in cells})

    def reproducer(self, story: str, victim: Entry, preemptor: Entry, *earlier: Entry) -> Reproducer:
        rules = self.quotas.objects.cluster_queues[self.preemptor[1]].rules
        needs_priority = rules.reclaim_within_cohort != "Any" or rules.borrow_within_cohort != "Never"
        lowest = min(rules.max_priority_threshold or 0, 0)
        jobs = [
            *({"name": "own", "queue": self.preemptor[1], "priority": 1} | each for each in earlier),
            {"name": "victim", "queue": self.victim[1], "submit": 1, "priority": lowest} | victim,
            {"name": "preemptor", "queue": self.preemptor[1], "submit": LATER, "priority": int(needs_priority)}
            | preemptor,
        ]
        story += " What other queues could lend is written as their cohort's quota."
        story += "".join(pool.note for pool in self.pools.values())
        return Reproducer(story, self.context.policy, jobs=jobs, manifests=manifests(self.objects()))


def _pairs(context: LintContext) -> Iterator[_Pair]:
    """Pairs a queue that reclaims with the nearest and the furthest that borrows. Queues that lend less come first."""
    quotas = quota_tree(context)
    keys = sorted(((CLUSTER_QUEUE, name) for name in quotas.active), key=lambda key: not quotas.unlent(key))
    borrowers: dict[tuple[Key, Cell], list[Key]] = {}
    for key in keys:
        borrowed = (cell for cell in quotas.bounded(key) if quotas.most(key, cell) > quotas.own[key][cell].nominal)
        for cell, cohort in product(borrowed, quotas.lineage(key)[1:]):
            borrowers.setdefault((cohort, cell), []).append(key)
    reclaiming = (key for key in keys if quotas.active[key[1]].rules.reclaim_within_cohort != "Never")
    for key in reclaiming:
        for cell in (cell for cell in quotas.bounded(key) if quotas.own[key][cell].nominal):
            near = (
                [each for each in borrowers.get((cohort, cell), ())[:2] if each != key]
                for cohort in quotas.lineage(key)
            )
            for victim in dict.fromkeys(each[0] for each in near if each):
                yield _Pair(context, quotas, key, victim, cell)


def victim_returns(context: LintContext) -> Iterator[Candidate]:
    """Tries each way in which a preemptor can come to borrow, with the first pair of queues that allows it."""
    gate, ended = VICTIM_RETURNS.workaround, VICTIM_RETURNS.ended(context.policy)
    if not (gate and ended) or ended.config == context.policy.config:
        return
    pairs = list(_pairs(context))
    is_elastic = _has_elastic_job(context)
    for shape in (_other_resource, _higher_cohort, _earlier_flavor, *([_partial_admission] if is_elastic else [])):
        if found := next(((pair, *each) for pair in pairs for each in shape(pair)), None):
            pair, words, repro = found
            effect = f"it evicts a job of {quoted(pair.victim[1])} again and again, and is never admitted"
            yield Candidate(
                VICTIM_RETURNS.name,
                context.object_location(*pair.preemptor, "preemption"),
                f"a job of ClusterQueue {quoted(pair.preemptor[1])} {words} can be ordered behind its victim",
                Confirmation(repro, _LOOPS, effect, gate.words, replace(repro, policy=ended)),
            )


def _has_elastic_job(context: LintContext) -> bool:
    jobs = context.trace.jobs
    return bool(jobs.height) and (jobs["min_replicas"] < jobs["replicas"]).any()


def _all_it_can(pair: _Pair) -> Entry:
    return pair.requests({pair.cell[1]: pair.quotas.most(pair.victim, pair.cell)})


def _is_in_the_way(pair: _Pair, cell: Cell, asked: int) -> bool:
    """Whether a victim that takes all it can may leave the preemptor less than it asks for."""
    root = pair.quotas.lineage(pair.victim)[-1]
    return pair.quotas.most(pair.victim, cell) + asked > pair.quotas.most(root, cell)


def _other_resource(pair: _Pair) -> Iterator[tuple[str, Reproducer]]:
    own = pair.nominal(pair.preemptor, pair.cell)
    if not (Configuration.of(pair.context.policy).strategies and _is_in_the_way(pair, pair.cell, own)):
        return
    for cell in (cell for cell in pair.cells(pair.preemptor) if cell[1] != pair.cell[1]):
        if (most := pair.quotas.most(pair.preemptor, cell)) > pair.nominal(pair.preemptor, cell):
            story = "The preemptor asks for its own quota of one resource, and for all that it may borrow of another."
            asked = pair.requests({pair.cell[1]: own, cell[1]: most})
            yield (
                f"that reclaims {short_name(pair.cell[1])} and borrows {short_name(cell[1])}",
                pair.reproducer(story, _all_it_can(pair), asked),
            )


def _higher_cohort(pair: _Pair) -> Iterator[tuple[str, Reproducer]]:
    quotas, resource = pair.quotas, pair.cell[1]
    parent, most = quotas.parents[pair.preemptor], quotas.most(pair.preemptor, pair.cell)
    held = min(quotas.held[parent][pair.cell], quotas.most(pair.victim, pair.cell))
    may_borrow = quotas.active[pair.preemptor[1]].rules.borrow_within_cohort != "Never"
    if may_borrow and quotas.parents[pair.victim] == parent and most > quotas.held[parent][pair.cell]:
        story = "The victim borrows within its cohort, and the preemptor from the cohort above as well."
        yield (
            "that preempts while it borrows",
            pair.reproducer(story, pair.requests({resource: held}), pair.requests({resource: most})),
        )


def _earlier_flavor(pair: _Pair) -> Iterator[tuple[str, Reproducer]]:
    resource, own = pair.cell[1], pair.nominal(pair.preemptor, pair.cell)
    first = next(cell for cell in pair.cells(pair.preemptor) if cell[1] == resource)
    if first == pair.cell or first not in pair.cells(pair.victim) or not _is_in_the_way(pair, pair.cell, own):
        return
    used = pair.nominal(pair.preemptor, first)
    left = min(pair.quotas.most(pair.victim, first), pair.quotas.most(pair.preemptor, first) - used)
    if left > 0:
        tasks = [{"name": "leader"} | pair.requests({resource: left}), {"name": "workers"} | _all_it_can(pair)]
        story = "The victim holds two flavors. The preemptor reclaims the second, and then prefers to borrow the first."
        earlier = [pair.requests({resource: used})] if used else []
        asked = pair.requests({resource: min(own, left)})
        yield (
            "that reclaims one flavor and can borrow another",
            pair.reproducer(story, {"tasks": tasks}, asked, *earlier),
        )


def _partial_admission(pair: _Pair) -> Iterator[tuple[str, Reproducer]]:
    each = min(pair.nominal(pair.preemptor, pair.cell), pair.quotas.most(pair.preemptor, pair.cell) // 2)
    each -= each % unit_of(pair.cell[1])
    if 2 * each > pair.nominal(pair.preemptor, pair.cell) and _is_in_the_way(pair, pair.cell, each):
        story = "The preemptor evicts for its minimum, and then asks for its full size, for which it has to borrow."
        asked = {"replicas": 2, "min_replicas": 1} | pair.requests({pair.cell[1]: each})
        yield "that allows partial admission", pair.reproducer(story, _all_it_can(pair), asked)


def _mutual_pairs(context: LintContext) -> Iterator[_Pair]:
    """The pairs in which each reclaims from the other."""
    for pair in _pairs(context):
        rules = (pair.quotas.active[name].rules for _, name in (pair.preemptor, pair.victim))
        if all(each.reclaim_within_cohort == "Any" for each in rules) and pair.nominal(pair.victim, pair.cell):
            yield pair


def _mutual(cause: KnownCause, pair: _Pair, confirmation: Confirmation) -> Candidate:
    why = f"ClusterQueues {quoted(pair.preemptor[1])} and {quoted(pair.victim[1])} reclaim from each other"
    return Candidate(cause.name, pair.context.object_location(*pair.preemptor, "preemption"), why, confirmation)


def assignment_forgotten(context: LintContext) -> Iterator[Candidate]:
    ended = ASSIGNMENT_FORGOTTEN.ended(context.policy)
    for pair in _mutual_pairs(context) if _has_elastic_job(context) else ():
        keys = (pair.preemptor, pair.victim)
        each = min(pair.nominal(key, pair.cell) for key in keys)
        pods = min(pair.quotas.most(key, pair.cell) for key in keys) // each
        if ended and 1 < pods <= _MOST_PODS:
            rigid = pair.requests({pair.cell[1]: each})
            elastic = {"replicas": pods, "min_replicas": 1} | rigid
            story = "Each job preempts for its minimum, and is then admitted at its full size."
            repro, fixed = (pair.reproducer(story, job, job) for job in (elastic, rigid))
            effect = "two jobs that allow partial admission can evict each other for ever"
            fix = "submit such jobs at the size that their own quota holds, without partial admission"
            confirmation = Confirmation(repro, _LOOPS, effect, fix, fixed, replace(repro, policy=ended))
            yield _mutual(ASSIGNMENT_FORGOTTEN, pair, confirmation)
            return


def mutual_preemption(context: LintContext) -> Iterator[Candidate]:
    """Its reproducer runs with preemptors first, since the victim would otherwise return before it could preempt."""
    policy = VICTIM_RETURNS.ended(context.policy) or context.policy
    gate, ended = MUTUAL_PREEMPTION.workaround, MUTUAL_PREEMPTION.ended(policy)
    if not (gate and ended) or ended.config == policy.config:
        return
    for pair in _mutual_pairs(context):
        for _, plain in islice(_other_resource(pair), 1):
            small = plain.jobs[-1] | {"name": "small"} | pair.requests({pair.cell[1]: unit_of(pair.cell[1])})
            story = f"{plain.story} {PREEMPTORS_FIRST} is on, so that another loop does not hide this one."
            repro = replace(plain, story=story, policy=policy, jobs=[*plain.jobs, small])
            fixed = replace(repro, policy=ended)
            yield _mutual(
                MUTUAL_PREEMPTION, pair, Confirmation(repro, _LOOPS, MUTUAL_PREEMPTION.about, gate.words, fixed)
            )


def shares_seesaw(context: LintContext) -> Iterator[Candidate]:
    """It takes two siblings that would have different shares if each had all that it can borrow."""
    remedy, ended, quotas = SHARES_SEESAW.workaround, SHARES_SEESAW.ended(context.policy), quota_tree(context)
    if not (remedy and ended and Configuration.of(context.policy).strategies) or ended.config == context.policy.config:
        return
    shares: dict[tuple[str, Cell], list[tuple[float, Key]]] = {}
    for name, queue in quotas.active.items():
        key = (CLUSTER_QUEUE, name)
        if queue.parent and queue.weight and queue.rules.reclaim_within_cohort == "Any":
            for cell in quotas.bounded(key):
                borrowed = quotas.most(key, cell) - quotas.own[key][cell].nominal
                if borrowed > unit_of(cell[1]):
                    shares.setdefault((queue.parent, cell), []).append((borrowed / queue.weight, key))
    for (_, cell), own in shares.items():
        (lowest, victim), (highest, preemptor) = min(own), max(own)
        if lowest < highest:
            pair = _Pair(context, quotas, preemptor, victim, cell)
            small = pair.nominal(preemptor, cell) + unit_of(cell[1])
            story = "A small job preempts a large one, and another job of its queue takes the rest."
            repro = pair.reproducer(story, _all_it_can(pair), pair.requests({cell[1]: small}))
            filler = (
                repro.jobs[-1] | {"name": "filler"} | pair.requests({cell[1]: quotas.most(preemptor, cell) - small})
            )
            repro = replace(repro, jobs=[*repro.jobs, filler])
            fixed = replace(repro, policy=ended)
            yield _mutual(SHARES_SEESAW, pair, Confirmation(repro, _LOOPS, SHARES_SEESAW.about, remedy.words, fixed))


def _ended_by_rules(cause: KnownCause, pair: _Pair, why: str, repro: Reproducer, **rules: Any) -> Iterator[Candidate]:
    """The workaround gives these rules to the preemptor's queue. The cause's own fix must end the loop too."""
    changed, ended = manifests(with_rules(pair.objects(), pair.preemptor[1], **rules)), cause.ended(repro.policy)
    if ended and cause.workaround:
        fixed, without_cause = replace(repro, manifests=changed), replace(repro, policy=ended)
        confirmation = Confirmation(repro, _LOOPS, cause.about, cause.workaround.words, fixed, without_cause)
        yield Candidate(cause.name, pair.context.object_location(*pair.preemptor, "preemption"), why, confirmation)


def filled_back(context: LintContext) -> Iterator[Candidate]:
    """It takes a queue that preempts both its own jobs and those of another, and can borrow a second resource."""
    for pair in _pairs(context) if Configuration.of(context.policy).strategies else ():
        key, resource, unit = pair.preemptor, pair.cell[1], unit_of(pair.cell[1])
        others = (cell for cell in pair.cells(key) if cell[1] != resource)
        other = next((cell for cell in others if pair.quotas.most(key, cell) > pair.nominal(key, cell)), None)
        if other is None or pair.rules(key).within_cluster_queue == "Never":
            continue
        left = pair.quotas.most(pair.quotas.lineage(key)[-1], pair.cell) - unit
        own = pair.requests({resource: unit, other[1]: pair.quotas.most(key, other)}) | {"priority": -1}
        victim = pair.requests({resource: min(pair.quotas.most(pair.victim, pair.cell), left)})
        story = "The preemptor's share is low only without a job of its own queue, which it then spares."
        repro = pair.reproducer(story, victim, pair.requests({resource: pair.nominal(key, pair.cell)}), own)
        why = f"ClusterQueue {quoted(key[1])} preempts its own jobs and those of others, and can borrow two resources"
        yield from _ended_by_rules(FILLED_BACK, pair, why, repro, within_cluster_queue="Never")


def equal_shares(context: LintContext) -> Iterator[Candidate]:
    """It takes two queues that reclaim from each other, and can both borrow a second resource."""
    remedy, ended = EQUAL_SHARES.workaround, EQUAL_SHARES.ended(context.policy)
    if not (remedy and remedy.applied and ended and Configuration.of(context.policy).strategies):
        return
    for pair in _mutual_pairs(context):
        tied = (_equal_loans(pair, cell) for cell in pair.cells(pair.preemptor) if cell[1] != pair.cell[1])
        if earlier := next(filter(None, tied), None):
            alone, resource = _without_other_lenders(pair), pair.cell[1]
            keys, root = (pair.victim, pair.preemptor), pair.quotas.lineage(pair.victim)[-1]
            left = alone.quotas.most(root, pair.cell) - sum(pair.nominal(key, pair.cell) for key in keys)
            more = (max(left, 0) // unit_of(resource) // 2 + 1) * unit_of(resource)
            asked = (alone.requests({resource: pair.nominal(key, pair.cell) + more}) for key in keys)
            story = "Both queues have the same share by one resource. Of the other, the remaining queues lend nothing."
            repro = alone.reproducer(story, *asked, *earlier)
            fixed, without_cause = (replace(repro, policy=each) for each in (remedy.applied(repro.policy), ended))
            confirmation = Confirmation(repro, _LOOPS, EQUAL_SHARES.about, remedy.words, fixed, without_cause)
            yield _mutual(EQUAL_SHARES, pair, confirmation)


def _equal_loans(pair: _Pair, cell: Cell) -> list[Entry]:
    """For each queue, a job that borrows as much for its weight as the other's."""
    quotas, unit = pair.quotas, unit_of(cell[1])
    weights = {key: quotas.nodes[key].weight for key in (pair.preemptor, pair.victim)}
    if cell not in pair.cells(pair.victim) or not all(weights.values()):
        return []
    left = quotas.most(quotas.lineage(pair.victim)[-1], cell) - sum(pair.nominal(key, cell) for key in weights)
    limits = ((quotas.most(key, cell) - pair.nominal(key, cell)) / weight for key, weight in weights.items())
    loan = min(left / sum(weights.values()), *limits) // unit
    return [
        {"name": f"of-{key[1]}", "queue": key[1]}
        | pair.requests({cell[1]: pair.nominal(key, cell) + int(loan * weight) * unit})
        for key, weight in weights.items()
        if loan > 0
    ]


def _without_other_lenders(pair: _Pair) -> _Pair:
    """As if the other queues used all their quota in the pair's cell."""
    objects = pair.quotas.objects
    others = {
        name: replace(each, groups=groups_of({c: q for c, q in quotas_of(each).items() if c != pair.cell}))
        for name, each in objects.cluster_queues.items()
        if (CLUSTER_QUEUE, name) not in (pair.preemptor, pair.victim)
    }
    return replace(pair, quotas=Quotas(replace(objects, cluster_queues={**objects.cluster_queues, **others})))


def priority_circle(context: LintContext) -> Iterator[Candidate]:
    """It takes a queue that reclaims from any priority, and another that preempts by priority while it borrows."""
    for pair in () if Configuration.of(context.policy).strategies else _pairs(context):
        own, other, resource = pair.rules(pair.preemptor), pair.rules(pair.victim), pair.cell[1]
        if own.reclaim_within_cohort != "Any" or "Never" in (own.within_cluster_queue, other.borrow_within_cohort):
            continue
        middle = min(other.max_priority_threshold or 0, 0)
        small, large = pair.nominal(pair.preemptor, pair.cell), pair.quotas.most(pair.preemptor, pair.cell)
        repro = pair.reproducer(
            "A small job reclaims from the highest priority, and a larger one of its queue then preempts it.",
            _all_it_can(pair) | {"priority": middle + 1},
            pair.requests({resource: small}) | {"priority": middle - 1},
            pair.requests({resource: large}) | {"priority": middle, "submit": 2},
        )
        why = f"ClusterQueue {quoted(pair.preemptor[1])} reclaims from any priority, and {quoted(pair.victim[1])} "
        why += "has borrowWithinCohort"
        yield from _ended_by_rules(PRIORITY_CIRCLE, pair, why, repro, reclaim_within_cohort="LowerPriority")


def quota_without_nodes(context: LintContext) -> Iterator[Candidate]:
    quotas = quota_tree(context)
    if any(quotas.unlent((CLUSTER_QUEUE, name)) for name in quotas.active):
        above = (each for each in above_the_nodes(context) if each.rule == "quota-above-hardware")
        yield from (replace(each, rule=QUOTA_WITHOUT_NODES.name) for each in above)


def evicted_whole(context: LintContext) -> Iterator[Candidate]:
    for pair in _pairs(context):
        own = pair.nominal(pair.preemptor, pair.cell)
        kept = sorted(pair.quotas.unlent(pair.victim), key=lambda cell: cell != pair.cell)
        if not (kept and _is_in_the_way(pair, pair.cell, own)):
            continue
        amounts = {
            kept[0][1]: pair.nominal(pair.victim, kept[0]),
            pair.cell[1]: pair.quotas.most(pair.victim, pair.cell),
        }
        story = "One job holds quota that its queue does not lend, and borrows too."
        repro = pair.reproducer(story, pair.requests(amounts), pair.requests({pair.cell[1]: own}))
        objects, name = pair.objects(), pair.victim[1]
        queue = objects.cluster_queues[name]
        groups = groups_of({cell: replace(each, borrowing_limit=0) for cell, each in quotas_of(queue).items()})
        capped = replace(objects, cluster_queues={**objects.cluster_queues, name: replace(queue, groups=groups)})
        effect = f"when {quoted(pair.preemptor[1])} reclaims, a job is evicted whole, with the quota that is not lent"
        fix = f"give {quoted(name)} a borrowingLimit of 0"
        yield Candidate(
            EVICTED_WHOLE.name,
            context.object_location(*pair.victim, *pair.quotas.path_to(pair.victim, kept[0])),
            f"ClusterQueue {quoted(name)} has a lendingLimit, and can borrow",
            Confirmation(repro, breaks("guarantee-kept"), effect, fix, replace(repro, manifests=manifests(capped))),
        )


EXPOSURES = {
    VICTIM_RETURNS.name: victim_returns,
    ASSIGNMENT_FORGOTTEN.name: assignment_forgotten,
    MUTUAL_PREEMPTION.name: mutual_preemption,
    SHARES_SEESAW.name: shares_seesaw,
    FILLED_BACK.name: filled_back,
    EQUAL_SHARES.name: equal_shares,
    PRIORITY_CIRCLE.name: priority_circle,
    QUOTA_WITHOUT_NODES.name: quota_without_nodes,
    EVICTED_WHOLE.name: evicted_whole,
    EDIT_EVICTS_NOTHING.name: edit_evicts_nothing,
}
