"""Checks node-allowed: no pod starts on a node that it may not use, or stays on one whose taint evicts it."""

from lab.kernel.audit.checking import report
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.events import Event
from lab.kernel.inputs import Change
from lab.kernel.jit import NONE, kernel


@kernel
def constraint_of(a: Audit, task: int) -> int:
    """The task's row of `Inputs.allowed`, with the flavors that the ledger last gave it."""
    own = a.inputs.shapes[a.inputs.tasks[task].shape].constraint
    return own + a.ledger.flavor_sets[task] * len(a.inputs.quotas.suits[0]) if len(a.ledger.flavor_sets) > 0 else own


@kernel
def open_node_rules(a: Audit) -> None:
    trace = a.inputs.traces[a.position.trace]
    a.position.tainted_nodes = 0
    for node in range(trace.nodes):
        spec = a.inputs.nodes[trace.first_node + node]
        a.use.profiles[node], a.efficiency.empty.profiles[node] = spec.profile, spec.any_profile
        a.nodes[node].tainted_for = NONE
    for node in range(min(trace.nodes, len(a.residents))):
        for constraint in range(len(a.residents[node])):
            a.residents[node][constraint] = 0


@kernel
def judge_node(a: Audit, event: Event, pods: int, judged: bool) -> None:
    """`pods` is negative for a stop."""
    if len(a.residents) > 0:
        constraint = constraint_of(a, event.task)
        a.residents[event.node][constraint] += pods
        if pods < 0 and _must_leave(a, event.node, constraint):
            a.nodes[event.node].due_to_leave += pods
    if judged and not a.inputs.allowed[constraint_of(a, event.task)][a.use.profiles[event.node]]:
        report(a, ViolationKind.NODE_NOT_ALLOWED, event.job, pods, 0).node = event.node


@kernel
def set_node(a: Audit, change: Change) -> None:
    node = a.nodes[change.target]
    a.use.profiles[change.target] = change.spec
    if len(a.residents) > 0:
        if node.tainted_for == NONE:
            a.tainted_nodes[a.position.tainted_nodes] = change.target
            a.position.tainted_nodes += 1
        node.tainted_for, node.due_to_leave = change.tainted_for, 0
        for constraint in range(len(a.residents[change.target])):
            node.due_to_leave += a.residents[change.target][constraint] * _must_leave(a, change.target, constraint)


@kernel
def _must_leave(a: Audit, node: int, constraint: int) -> bool:
    return a.inputs.tolerated_for[constraint][a.use.profiles[node]] <= a.nodes[node].tainted_for


@kernel
def settle_taints(a: Audit) -> None:
    """Looks at the nodes that changed in this instant."""
    for index in range(a.position.tainted_nodes):
        node = a.tainted_nodes[index]
        left = a.nodes[node].due_to_leave
        if left > 0 and not a.position.pools_nodes:
            report(a, ViolationKind.LEFT_ON_TAINTED_NODE, NONE, left, 0).node = node
        a.nodes[node].tainted_for = NONE
    a.position.tainted_nodes = 0
