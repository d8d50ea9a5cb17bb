"""Warns of the known causes that a configuration is open to. Each warning, and its workaround, rests on a replay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from lab.commands.inputs import BatchRequest
from lab.commands.verifier import Proof, Verifier
from lab.diagnosis.candidates import Candidate
from lab.diagnosis.lint_context import LintContext, SourceLocation, UnplacedContext, WrittenPolicy, only_trace
from lab.formats.raw_trace import RawTrace, trace_ids
from lab.model.kueue.objects import Objects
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


Examining = Callable[[BatchRequest, Sequence[int | None]], BatchRequest]
"""Returns the batch, which examines these of its traces when it is loaded. None means its first."""


def _showing(
    batch: BatchRequest, numbers: Sequence[int | None], look: Callable[[int | None, LintContext], None]
) -> BatchRequest:
    unlimited = scheduler_named(batch.policy.scheduler).linter().unlimited_at_zero if numbers else ()
    chosen, written = WrittenPolicy(batch.policy, SourceLocation("", 0)), RawTrace(trace_ids())

    def load() -> Trace:
        trace = batch.load()
        for number in numbers:
            own = only_trace(trace, trace.ids[0] if number is None else number)
            look(number, UnplacedContext(chosen=chosen, trace=own, written=written, unlimited_at_zero=unlimited))
        return trace

    return replace(batch, load=load)


@dataclass
class Exposures:
    """Collects what the rules suspect, so that the reproducers of all clusters run together."""

    verifier: Verifier
    _by_cluster: list[list[_Suspicion]] = field(default_factory=list)
    _of_base: dict[int | None, Objects] = field(default_factory=dict)

    def examine(self, context: LintContext) -> None:
        self._by_cluster.append(_suspicions(context))

    def examining_base(self, batch: BatchRequest, numbers: Sequence[int | None]) -> BatchRequest:
        """Keeps the quotas of the base for `examining`, since an edit of them can be open to a cause too."""

        def keep(number: int | None, context: LintContext) -> None:
            self._of_base[number] = context.objects

        return _showing(batch, numbers[:MOST_CLUSTERS] if batch.policy.traits.uses_quota_objects else (), keep)

    def examining(self, batch: BatchRequest, numbers: Sequence[int | None]) -> BatchRequest:
        room = MOST_CLUSTERS - len(self._by_cluster) if scheduler_named(batch.policy.scheduler).causes else 0
        # Batches are loaded in any order.
        places = {number: place for place, number in enumerate(numbers[:room], len(self._by_cluster))}
        self._by_cluster += [[] for _ in places]

        def suspect(number: int | None, context: LintContext) -> None:
            self._by_cluster[places[number]] = _suspicions(replace(context, base_objects=self._of_base.get(number)))

        return _showing(batch, list(places), suspect)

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
