"""Warns of the known causes that a configuration is open to. Each warning, and its workaround, rests on a replay."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from lab.commands.inputs import BatchRequest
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


_Suspicion = tuple[KnownCause, list[Candidate]]


def _suspicions(context: LintContext) -> list[_Suspicion]:
    scheduler = scheduler_named(context.policy.scheduler)
    rules = scheduler.linter().exposures
    return [
        (cause, list(islice(rules[cause.name](context), _MOST_TRIES)))
        for cause in scheduler.causes
        if cause.name in rules and any(map(context.policy.config.is_release, cause.versions))
    ]


def _unplaced(trace: Trace, policy: Policy) -> LintContext:
    unlimited = scheduler_named(policy.scheduler).linter().unlimited_at_zero
    chosen = WrittenPolicy(policy, SourceLocation("", 0))
    return UnplacedContext(chosen=chosen, trace=trace, written=RawTrace(trace_ids()), unlimited_at_zero=unlimited)


@dataclass
class Exposures:
    """Collects what the rules suspect, so that the reproducers of all clusters run together."""

    verifier: Verifier
    _by_cluster: list[list[_Suspicion]] = field(default_factory=list)

    def examine(self, context: LintContext) -> None:
        self._by_cluster.append(_suspicions(context))

    def examining(self, batch: BatchRequest, numbers: Sequence[int | None]) -> BatchRequest:
        """The batch, which examines these of its traces when it is loaded. None means its first."""
        room = MOST_CLUSTERS - len(self._by_cluster) if scheduler_named(batch.policy.scheduler).causes else 0
        places = dict(enumerate(numbers[:room], len(self._by_cluster)))  # batches are loaded in any order
        self._by_cluster += [[] for _ in places]

        def load() -> Trace:
            trace = batch.load()
            for place, number in places.items():
                own = only_trace(trace, trace.ids[0] if number is None else number)
                self._by_cluster[place] = _suspicions(_unplaced(own, batch.policy))
            return trace

        return replace(batch, load=load)

    def confirmed(self) -> list[Exposure]:
        """For each cause in each cluster, the first candidate that a replay confirms."""
        found = dict[tuple[SourceLocation, str], Exposure]()
        left = [each for cluster in self._by_cluster for each in cluster]
        while left := [(cause, candidates) for cause, candidates in left if candidates]:
            proofs = {id(each.candidate): each for each in self.verifier.confirm([own[0] for _, own in left])}
            for cause, (first, *_) in left:
                if proof := proofs.get(id(first)):
                    found.setdefault((first.location, proof.problem), Exposure(cause, proof))
            left = [(cause, rest) for cause, (first, *rest) in left if id(first) not in proofs]
        return list(found.values())
