"""Small made-up clusters, each of which shows one of Volcano's decisions.

They count in CPUs, which every version treats alike. Where a job must be admitted although it cannot be placed, nodes
that are too small for any pod add to the total. Queues have both a weight and `deserved`, for either plugin.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lab.diagnosis.candidates import LATER, Reproducer
from lab.formats.written import Entry
from lab.model.policy import Policy

GRACE = 30
"""Kubernetes' default. A job whose only pod goes at once must be admitted again, and so misses its turn."""
_SMALL_NODES = " The small nodes hold no pod: they only let the newcomer be admitted."


def nodes(cpu: int, small_nodes: int = 0, count: int = 1) -> list[Entry]:
    own = {"name": "node"} | ({"count": count} if count > 1 else {}) | {"resources": {"cpu": cpu, "memory": "64Gi"}}
    small = {"name": "small", "count": small_nodes, "resources": {"cpu": 1, "memory": "1Gi"}}
    return [own, small] if small_nodes else [own]


def job(name: str, cpu: int, replicas: int = 1, least: int | None = None, **more: Any) -> Entry:
    sizes = ({"replicas": replicas} if replicas > 1 else {}) | ({"min_replicas": least} if least else {})
    return {"name": name, **more, **sizes, "requests": {"cpu": cpu}}


def queue(name: str, share: int, **more: Any) -> Entry:
    return {"name": name, "weight": share, "deserved": {"cpu": share}, **more}


def one_job(policy: Policy) -> Reproducer:
    return Reproducer("A small job, on an idle node.", policy, nodes=nodes(4), jobs=[job("work", 1)])


def room_for_both(policy: Policy, is_one_queue: bool) -> Reproducer:
    names = ("a", "a") if is_one_queue else ("a", "b")
    jobs = [job("first", 1, 6, 1, queue=names[0]), job("second", 1, queue=names[1], submit=LATER, priority=1)]
    story = "A second job comes to a node that has room for it."
    return Reproducer(
        story, policy, nodes=nodes(8), queues=[queue(name, 4) for name in dict.fromkeys(names)], jobs=jobs
    )


def low_after_high(policy: Policy) -> Reproducer:
    jobs = [job("high", 2, 4, 1, priority=100), job("low", 2, priority=10, submit=LATER)]
    story = "A job of low priority comes to a node that one of high priority fills." + _SMALL_NODES
    return Reproducer(story, policy, nodes=nodes(8, 2), jobs=jobs)


def high_after_low(policy: Policy, least: int | None = None, wanted: int = 1) -> Reproducer:
    jobs = [job("low", 2, 4, least, priority=10), job("high", 2, wanted, 1, priority=100, submit=LATER)]
    story = "A job of high priority comes to a node that one of low priority fills." + _SMALL_NODES
    return Reproducer(story, policy, nodes=nodes(8, 2), jobs=jobs)


def equals(policy: Policy) -> Reproducer:
    jobs = [job("owner", 2), job("newcomer", 2, submit=LATER)]
    story = "Two jobs are alike, and there is room for one." + _SMALL_NODES
    return Reproducer(story, policy, nodes=nodes(2, 2), jobs=jobs)


def claim_on_borrower(policy: Policy, size: int = 10, claim: int = 1, is_gang: bool = True) -> Reproducer:
    share = max(claim, size // 2)
    held = job("borrower", 1, size, None if is_gang else 1, queue="a")
    jobs = [held, job("owner", 1, claim, queue="b", submit=LATER)]
    story = "Queue a borrows the whole node. Then queue b asks for no more than its share."
    return Reproducer(story, policy, nodes=nodes(size), queues=[queue("a", size - share), queue("b", share)], jobs=jobs)


def claim_on_owner(policy: Policy, guaranteed: str | None = None) -> Reproducer:
    """A newcomer wants the node of a queue that is within its share. With a guarantee, its job is elastic."""
    own, other = (guaranteed or "a"), "b" if guaranteed != "b" else "a"
    queues = [queue(own, 4, **({"guarantee": {"cpu": 4}} if guaranteed else {})), queue(other, 4)]
    jobs = [job("owner", 2, 2, 1 if guaranteed else None, queue=own), job("newcomer", 2, queue=other, submit=LATER)]
    story = "One queue uses just what is its own. Then another has a pod that fits nowhere else." + _SMALL_NODES
    return Reproducer(story, policy, nodes=nodes(4, 4), queues=queues, jobs=jobs)


def both_want_all(policy: Policy, first: Entry, second: Entry) -> Reproducer:
    jobs = [job(name, 1, 8, 1, queue=each["name"]) for name, each in (("first", first), ("second", second))]
    return Reproducer("Two queues each want the whole node.", policy, nodes=nodes(8), queues=[first, second], jobs=jobs)


def above_capability(policy: Policy) -> Reproducer:
    jobs = [job("large", 8, queue="capped"), job("small", 2, queue="other", submit=LATER)]
    story = "One job is above its queue's capability, and can never run. Then a small one comes to another queue."
    queues: list[Entry] = [{"name": "capped", "capability": {"cpu": 2}}, {"name": "other"}]
    return Reproducer(story, policy, nodes=nodes(8), queues=queues, jobs=jobs)


def short_gang(policy: Policy) -> Reproducer:
    story = "Two of a gang's three pods fit." + _SMALL_NODES
    return Reproducer(story, policy, nodes=nodes(4, 2), jobs=[job("gang", 2, 3)])


def selector(policy: Policy) -> Reproducer:
    jobs = [job("picky", 1, node_selector={"pool": "elsewhere"})]
    return Reproducer("A job selects nodes that are not there.", policy, nodes=nodes(4), jobs=jobs)


def _scattered(policy: Policy, small: Entry) -> Reproducer:
    large = dict.fromkeys(set(small) - {"memory"}, 4)
    jobs = [{"name": "small", "count": 2, "requests": small}, {"name": "large", "submit": LATER, "requests": large}]
    machines = [{"name": "node", "count": 2, "resources": {"cpu": 4, "memory": "4Gi", "gpu": 4}}]
    story = "Two small pods are placed. A large one then fits only if they share a node."
    return Reproducer(story, policy, nodes=machines, jobs=jobs)


def survey(policy: Policy) -> list[Reproducer]:
    """Reproducers such that every flag and argument of a plugin changes the outcome of at least one."""

    def probe(story: str, cluster: list[Entry], jobs: list[Entry], queues: Sequence[Entry] = ()) -> Reproducer:
        return Reproducer(story, policy, nodes=cluster, queues=queues, jobs=jobs)

    backlog = [job("full", 10, queue="a"), job("next", 1, queue="b", submit=LATER, count=10)]
    halves = [job("first", 2, queue="a"), job("second", 2, queue="b")]
    tree: list[Entry] = [{"name": "org", "capability": {"cpu": 2}}, {"name": "team", "parent": "org"}]
    capped = [{"name": "a", "capability": {"cpu": 2, "pods": 2}}]  # a queue is overused only if it is so in pods too
    elastic = job("work", 1, 4, 1, queue="a")
    pinned = [job("kept", 2, preemptible=False), job("low", 2, 2, 1), job("gang", 2, 3, priority=100, submit=LATER)]
    full = probe("Jobs wait for a month behind a full node.", nodes(10), backlog, [queue("a", 5), queue("b", 5)])
    return [
        one_job(policy),
        low_after_high(policy),
        high_after_low(policy),
        high_after_low(policy, least=1, wanted=2),
        claim_on_borrower(policy),
        claim_on_owner(policy),
        claim_on_owner(policy, "a"),
        both_want_all(policy, queue("a", 6), queue("b", 2)),
        above_capability(policy),
        short_gang(policy),
        selector(policy),
        probe("There is room for one of two jobs.", nodes(2, 2), [job("low", 2), job("high", 2, priority=1)]),
        probe("Two elastic jobs want the node.", nodes(4), [job(name, 1, 4, 1) for name in ("one", "two")]),
        probe("An elastic job and a gang want the node.", nodes(4), [job("one", 1, 4, 1), job("gang", 1, 3)]),
        probe("There is room for one queue's job.", nodes(2, 2), halves, [queue("a", 2), queue("b", 2, priority=1)]),
        probe("Each job is above its queue's share.", nodes(3), halves, [queue("a", 1), queue("b", 1)]),
        replace(full, at=30 * 86400),
        probe("A job is above its queue's capability.", nodes(4), [elastic], capped),
        probe("A job is above its queue's capability in CPUs alone.", nodes(4), [elastic], [tree[0] | {"name": "a"}]),
        probe("A job is above its parent's capability.", nodes(4), [job("work", 1, 4, 1, queue="team")], tree),
        probe("Evictions can make room for only a part of a gang.", nodes(6, 6), pinned),
        *(_scattered(policy, small) for small in ({"gpu": 1}, {"cpu": 1}, {"cpu": 1, "memory": "1Gi"})),
    ]
