"""The search can see: each small fault that is put into `strict` is caught. The faulty scheduler is interpreted."""

import importlib
import inspect

import numpy as np
import pytest

from lab.commands.fuzz.space import SearchSpace
from lab.replay.cases import Compiled, kinds_of
from lab.replay.violations import AUDITED
from lab.schedulers.policies import named_choice, read_policy

MOST_TRACES, BATCH = 8000, 50
FAULTS = {
    "a capability is one pod higher": (
        "kernel.engine.cluster.pods_within",
        ("pods = spare // request[resource]", "pods = spare // request[resource] + 1"),
        "no-queue-overuse",
    ),
    "a parent's capability is forgotten": (
        "kernel.engine.cluster.pods_allowed",
        ("queue = sim.queues[queue].parent", "queue = NONE"),
        "no-queue-overuse",
    ),
    "a lost node keeps its room": (
        "kernel.engine.cluster._measure_room",
        (" if state.up else -1", ""),
        "no-node-overcommit",
    ),
    "a gang outlives its node": (
        "kernel.engine.node_changes.stop_leaving_gang",
        ("pods < sim.inputs.jobs[job].minimum", "pods < sim.inputs.jobs[job].minimum - 1"),
        "gang-atomic",
    ),
    "an end is rounded down": ("kernel.engine.progress.time_left", (" + speed - 1)", ")"), "jobs-conserved"),
    "idle guarantees are lent": (
        "schedulers.strict.kernel.accounting._headroom",
        ("- quotas.used[row][resource] - idle", "- quotas.used[row][resource]"),
        "guarantee-kept",
    ),
    "a change leaves the shares stale": (
        "schedulers.strict.kernel.loop._on_change",
        ("s.status.is_stale = True", "pass"),
        "guarantee-kept",
    ),
    "an exact fit is refused": (
        "schedulers.strict.kernel.accounting.set_ceiling",
        ("+ _headroom(s, queue, resource)", "+ _headroom(s, queue, resource) - 1"),
        "work-conserving",
    ),
    "surplus never makes way": (
        "schedulers.strict.kernel.turns._evict_for",
        ("roots[queue] != NONE", "roots[queue] != NONE and s.status.elastic > 1"),
        "elastic-floor-first",
    ),
    "one borrower is left alone": (
        "schedulers.strict.kernel.turns._evict_for",
        ("borrowers > 0", "borrowers > 1"),
        "share-reclaimable",
    ),
    "no victim is spared": (
        "schedulers.strict.kernel.turns.take_turn",
        ("spare_needless(s, pending)", "pass"),
        "no-useless-eviction",
    ),
    "priority protects no surplus": (
        "schedulers.strict.kernel.dry_run.try_evict",
        ("spec.priority <= sim", "spec.priority <= 1 + sim"),
        "no-priority-inversion",
    ),
    "a job that is too big is let in": (
        "kernel.queueing.admission.rejection",
        ("verdict.rejection = Reason.TOO_BIG", "pass"),
        "admitted-is-placeable",
    ),
    "a minimum counts as surplus": (
        "schedulers.strict.kernel.dry_run.try_evict",
        ("allocation if is_surplus else", "allocation if spec.minimum < spec.replicas else"),
        "gang-atomic",
    ),
}


def is_caught(invariant):
    strict = read_policy(named_choice("strict"))
    runner = SearchSpace([strict], compiled=Compiled(scheduler=False)).runner(strict)
    for first in range(0, MOST_TRACES, BATCH):
        if runner.violations(np.arange(first, first + BATCH), AUDITED)[kinds_of(invariant)].any():
            return True
    return False


@pytest.mark.sampled(1)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught(fault, monkeypatch):
    path, (sound, faulty), invariant = FAULTS[fault]
    module, _, name = f"lab.{path}".rpartition(".")
    function = getattr(importlib.import_module(module), name)
    source, made = inspect.getsource(function).removeprefix("@kernel\n"), {}
    assert source.count(sound) == 1
    exec(source.replace(sound, faulty), function.__globals__, made)
    monkeypatch.setattr(function, "__code__", made[name].__code__)
    assert is_caught(invariant)
