"""Runs a batch of fuzz cases under a policy. It builds no DataFrames, which would cost more than the simulation."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.audit.setup import AuditOptions, audit_slice, new_audit
from lab.kernel.audit.state import Violation, ViolationKind
from lab.kernel.engine.setup import Tuning
from lab.kernel.events import Kind, Log
from lab.kernel.generator.setup import GENERATOR, Array, Choices, Template, choices_of, new_generator, packed_inputs
from lab.kernel.inputs import CPU, GPU, Inputs
from lab.kernel.jit import NEVER
from lab.kernel.placement.state import PlacementChoice
from lab.model import units
from lab.model.policy import Policy
from lab.model.trace import RESOURCE
from lab.replay.hooks import stepper
from lab.replay.kube_profiles import fill_stand_ins
from lab.replay.pack import Packed, fill_unfuzzed, placement_of, target_classes
from lab.replay.simulator import Simulator
from lab.replay.violations import WORDS, allowances

_ODD = np.array([0x9E37_79B9_7F4A_7C15, 0xC2B2_AE3D_27D4_EB4F, 0xD6E8_FEB8_6659_FD93], np.uint64)


def kinds_of(*invariants: str) -> list[ViolationKind]:
    return [kind for name in invariants for kind in WORDS[name]]


def invariant_of(kind: ViolationKind) -> str:
    return next(name for name, kinds in WORDS.items() if kind in kinds)


@dataclass(frozen=True)
class Verdicts:
    """What the auditor says of a batch of cases."""

    inputs: Inputs
    violations: Array
    found: NDArray[np.bool_]
    """Whether each kind of violation (row) occurs in each case (column)."""


@dataclass(frozen=True)
class Compiled:
    """Which kernels run compiled."""

    scheduler: bool = True
    others: bool = True


@dataclass(frozen=True, kw_only=True)
class Runner(ABC):
    """Runs and audits cases under one policy."""

    policy: Policy
    simulator: Simulator
    compiled: Compiled

    @abstractmethod
    def pack(self, cases: Array) -> Packed:
        """One trace for each case."""

    def violations(self, cases: Array, invariants: Collection[str]) -> NDArray[np.bool_]:
        return self.verdicts(cases, invariants).found

    def verdicts(self, cases: Array, invariants: Collection[str]) -> Verdicts:
        packed, found = self.pack(cases), np.zeros((len(ViolationKind), len(cases)), np.bool_)
        audit, pieces = None, [np.zeros(0, Violation.dtype)]
        options = AuditOptions(
            allowances=allowances(packed.inputs, invariants, only_named=True),
            by_weight=self.policy.traits.shares_by_weight,
            admits=self.policy.traits.admits,
        )
        for log, _ in self.slices(packed):
            audit = audit or new_audit(packed.inputs, log, options)
            pieces += audit_slice(audit, self.compiled.others)
        violations = np.concatenate(pieces)
        violations = violations[np.isin(violations["kind"], kinds_of(*invariants))]
        found[violations["kind"], violations["trace"]] = True
        return Verdicts(packed.inputs, violations, found)

    def decisions(self, cases: Array) -> Array:
        """Hashes, for each case, how many pods each job runs after each instant. Compare only within one batch."""
        packed, digests = self.pack(cases), np.zeros(len(cases), np.uint64)
        for log, first_trace in self.slices(packed):
            events = log.arrays["events"][: log.record("size")["events"]]
            kinds = events["kind"]
            pods = events["pods"] * ((kinds == Kind.START).astype(np.int64) - (kinds == Kind.STOP))
            mixed = events["time"].astype(np.uint64) * _ODD[0] + (events["job"] + 1).astype(np.uint64) * _ODD[1]
            mixed = (mixed ^ mixed >> np.uint64(32)) * _ODD[2]
            traces = np.minimum(first_trace + np.cumsum(kinds == Kind.END_OF_TRACE), len(digests) - 1)
            np.add.at(digests, traces, (mixed ^ mixed >> np.uint64(29)) * pods.astype(np.uint64))
        return digests

    def slices(self, packed: Packed) -> Iterator[tuple[Log, int]]:
        """Yields each slice of the log, with the trace in which it begins."""
        state = self.simulator.new_state(packed, self.policy, Tuning(slice_size=2**14))
        step = stepper(self.simulator.entry_point, state, self.policy.code, None, self.compiled.scheduler)
        log, clock = state.sim.log, state.sim.record("clock")
        while clock["trace"] < len(packed.inputs.arrays["traces"]):
            clock["steps_left"], first_trace = NEVER, int(clock["trace"])
            step()
            yield log, first_trace
            log.arrays["size"].fill(0)


@dataclass(frozen=True, kw_only=True)
class CaseRunner(Runner):
    """Runs generated cases. Each method takes either the cases' numbers or their choices."""

    template: Template
    placement: PlacementChoice
    resources: list[str]
    seed: int

    def choices(self, cases: Array) -> Choices:
        """Draws the numbered cases, or normalises the given ones."""
        generator = new_generator(self.template, cases, self.seed, keeps=True)
        GENERATOR(generator, self.compiled.others)
        return choices_of(generator)

    def pack(self, cases: Array) -> Packed:
        generator = new_generator(self.template, cases, self.seed, keeps=False)
        GENERATOR(generator, self.compiled.others)
        inputs = packed_inputs(self.template, generator, self.policy.grace)
        fill_unfuzzed(inputs)
        if self.policy.places_as_kubernetes:
            fill_stand_ins(inputs)
        if self.policy.placement != "fgd":
            return Packed(inputs, self.placement, self.resources)
        classes = target_classes(_pods(inputs), self.policy).with_columns(constraint=0)
        placement = placement_of(
            pl.int_range(len(cases), eager=True), self.policy, 0, classes, self.placement.kube_profiles
        )
        return Packed(inputs, placement, self.resources)


def _pods(inputs: Inputs) -> pl.DataFrame:
    """The pods in the columns of `Trace.jobs`, from which `fgd` takes its target."""
    tasks, traces = inputs.arrays["tasks"], inputs.arrays["traces"]
    requests = inputs.arrays["requests"][tasks["shape"]]
    columns = {RESOURCE + units.CPU: requests[:, CPU], RESOURCE + units.GPU: requests[:, GPU]}
    columns |= {"trace": np.searchsorted(traces["end_job"], tasks["job"], "right"), "replicas": tasks["replicas"]}
    return pl.DataFrame(columns).with_columns(gpu_models=pl.lit(None, pl.String))
