"""Warns of the known causes that a configuration is open to. Each warning, and its workaround, rests on a replay."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lab.commands.verifier import Proof, Verifier
from lab.diagnosis.candidates import Candidate
from lab.diagnosis.lint_context import LintContext, SourceLocation, UnplacedContext, WrittenPolicy, only_trace
from lab.formats.raw_trace import RawTrace, trace_ids
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.schedulers.causes import KnownCause
from lab.schedulers.registry import scheduler_named

MOST_CLUSTERS = 50
_MOST_TRIES = 4  # for one cause in one cluster
_CALLED = {"bug": "a known bug", "design": "a documented design", "setting": "an effect of your settings"}


@dataclass(frozen=True)
class Exposure:
    cause: KnownCause
    proof: Proof

    @property
    def message(self) -> str:
        cause, proof = self.cause, self.proof
        what = _CALLED[cause.verdict] + (f" ({cause.thread})" if cause.thread else "")
        return f"open to {cause.name}, {what}: {proof.problem}. Workaround, proved by replay: {proof.fix}"


@dataclass
class Exposures:
    """Collects what the rules suspect, so that the reproducers of all clusters run together."""

    verifier: Verifier
    _suspected: list[tuple[KnownCause, Iterator[Candidate]]] = field(default_factory=list)
    _runs: int = 0

    def examine(self, context: LintContext) -> None:
        scheduler = scheduler_named(context.policy.scheduler)
        rules = scheduler.linter().exposures
        for cause in scheduler.causes:
            if cause.name in rules and any(map(context.policy.config.is_release, cause.versions)):
                self._suspected.append((cause, iter(list(islice(rules[cause.name](context), _MOST_TRIES)))))

    def examine_run(self, trace: Trace, number: int, policy: Policy) -> None:
        """Examines the cluster of a trace that has just been run."""
        scheduler = scheduler_named(policy.scheduler)
        if not scheduler.causes or self._runs == MOST_CLUSTERS:
            return
        self._runs += 1
        chosen, unlimited = WrittenPolicy(policy, SourceLocation("", 0)), scheduler.linter().unlimited_at_zero
        own, nothing = only_trace(trace, number), RawTrace(trace_ids())
        self.examine(UnplacedContext(chosen=chosen, trace=own, written=nothing, unlimited_at_zero=unlimited))

    def confirmed(self) -> list[Exposure]:
        """For each cause in each cluster, the first candidate that a replay confirms."""
        found, left = dict[tuple[SourceLocation, str], Exposure](), self._suspected
        while tried := [(cause, rest, first) for cause, rest in left if (first := next(rest, None))]:
            proofs = {id(each.candidate): each for each in self.verifier.confirm([first for *_, first in tried])}
            for cause, _, first in tried:
                if proof := proofs.get(id(first)):
                    found.setdefault((first.location, proof.problem), Exposure(cause, proof))
            left = [(cause, rest) for cause, rest, first in tried if id(first) not in proofs]
        return list(found.values())
