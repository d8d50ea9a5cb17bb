"""Checks node-allowed for pod affinity, anti-affinity and host ports.

A scheduler may log the starts of an instant in another order than it decided them. So a pod that starts without its
peers is only in doubt, and is reported if none has been there by the end of the instant.
"""

from lab.kernel.audit.checking import report
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.containers.tally import ANYWHERE, Tally, add_pods, clear_tally, pods_in
from lab.kernel.events import Event
from lab.kernel.jit import NONE, kernel
from lab.kernel.links import Link, Relation


@kernel
def is_linked(a: Audit, task: int) -> bool:
    spans = a.inputs.link_spans
    return len(a.inputs.links) > 0 and spans[task].end > spans[task].first and not spans[task].is_soft


@kernel
def _domain(a: Audit, link: Link, node: int) -> int:
    return a.inputs.domains[link.key][a.inputs.traces[a.position.trace].first_node + node]


@kernel
def tally_pods(a: Audit, tally: Tally, task: int, node: int, pods: int) -> None:
    for index in range(a.inputs.link_spans[task].first, a.inputs.link_spans[task].end):
        link = a.inputs.links[index]
        if (link.relation == Relation.MEMBER or link.relation == Relation.PEER) and _domain(a, link, node) != NONE:
            add_pods(tally, link.group, _domain(a, link, node), pods)
            if link.relation == Relation.PEER:
                add_pods(tally, link.group, ANYWHERE, pods)


@kernel
def _rivals(a: Audit, tally: Tally, link: Link, node: int, pods: int) -> int:
    """How many pods that the link avoids would be in the domain of the last of `pods` new ones."""
    domain = _domain(a, link, node)
    if domain == NONE or not (link.relation == Relation.AVOIDS or link.relation == Relation.AVOIDS_PORT):
        return 0
    exempt = pods_in(tally, link.exempt, domain) if link.exempt != NONE else 0
    return pods_in(tally, link.group, domain) - exempt + (pods - 1 if link.is_mutual else 0)


@kernel
def pods_tolerated(a: Audit, tally: Tally, task: int, node: int, pods: int, on_empty: bool) -> int:
    """How many of the pods may go beside those of the tally. The empty cluster is taken to have any peers."""
    span, lacks_peers, may_be_first = a.inputs.link_spans[task], False, True
    for index in range(span.first, span.end):
        link = a.inputs.links[index]
        if _rivals(a, tally, link, node, 1) > 0 or (link.relation == Relation.NEEDS and _domain(a, link, node) == NONE):
            return 0
        if _rivals(a, tally, link, node, pods) > 0:
            pods = 1
        if link.relation == Relation.NEEDS and not on_empty:
            lacks_peers |= pods_in(tally, link.group, _domain(a, link, node)) == 0
            may_be_first &= link.is_mutual and pods_in(tally, link.group, ANYWHERE) == 0
    return 0 if lacks_peers and not may_be_first else pods


@kernel
def account_links(a: Audit, event: Event, pods: int, judged: bool) -> None:
    """`pods` is negative for a stop."""
    if judged:
        _judge_rivals(a, event)
        _judge_peers(a, event)
    tally_pods(a, a.use.tally, event.task, event.node, pods)
    if pods > 0 or event.for_job != NONE:
        _note_peers(a, event, pods)


@kernel
def _judge_rivals(a: Audit, event: Event) -> None:
    for index in range(a.inputs.link_spans[event.task].first, a.inputs.link_spans[event.task].end):
        link = a.inputs.links[index]
        rivals = _rivals(a, a.use.tally, link, event.node, event.pods)
        if rivals > 0:
            kind = ViolationKind.BESIDE_AVOIDED_POD if link.relation == Relation.AVOIDS else ViolationKind.PORT_IS_TAKEN
            report(a, kind, event.job, rivals, 0).node = event.node


@kernel
def _judge_peers(a: Audit, event: Event) -> None:
    head, doubts = a.affinity.head, a.affinity.doubts
    if not _has_peers(a, event.task, event.node, True) and head.doubts < len(doubts):
        doubts[head.doubts].task, doubts[head.doubts].node = event.task, event.node
        head.doubts += 1


@kernel
def _has_peers(a: Audit, task: int, node: int, is_starting: bool) -> bool:
    """Once the pod has started, only the peers that came or went in this instant can still speak for it."""
    span, has_all, may_be_first = a.inputs.link_spans[task], True, is_starting
    for index in range(span.first, span.end):
        link = a.inputs.links[index]
        if link.relation == Relation.NEEDS:
            domain, tally, recent = _domain(a, link, node), a.use.tally, a.affinity.recent
            if domain == NONE:
                return False
            is_there = (is_starting or not link.is_mutual) and pods_in(tally, link.group, domain) > 0
            has_all &= is_there or pods_in(recent, link.group, domain) > 0
            is_alone = pods_in(tally, link.group, ANYWHERE) <= pods_in(recent, link.group, ANYWHERE)
            may_be_first &= link.is_mutual and is_alone
    return has_all or may_be_first


@kernel
def _note_peers(a: Audit, event: Event, pods: int) -> None:
    """Notes the peers that are evicted, and those that start without needing their own group."""
    span = a.inputs.link_spans[event.task]
    for index in range(span.first, span.end):
        link = a.inputs.links[index]
        if link.relation == Relation.PEER and _domain(a, link, event.node) != NONE:
            is_founder = pods > 0 and not _needs(a, event.task, link.group)
            if is_founder or pods < 0:
                add_pods(a.affinity.recent, link.group, _domain(a, link, event.node), 1)
            if is_founder:
                add_pods(a.affinity.recent, link.group, ANYWHERE, pods)


@kernel
def _needs(a: Audit, task: int, group: int) -> bool:
    for index in range(a.inputs.link_spans[task].first, a.inputs.link_spans[task].end):
        if a.inputs.links[index].relation == Relation.NEEDS and a.inputs.links[index].group == group:
            return True
    return False


@kernel
def settle_links(a: Audit) -> None:
    reported = NONE
    for index in range(a.affinity.head.doubts):
        doubt = a.affinity.doubts[index]
        job = a.inputs.tasks[doubt.task].job
        if job != reported and not _has_peers(a, doubt.task, doubt.node, False):
            report(a, ViolationKind.WITHOUT_PEERS, job, 0, 0).node = doubt.node
            reported = job
    a.affinity.head.doubts = 0
    clear_tally(a.affinity.recent)
