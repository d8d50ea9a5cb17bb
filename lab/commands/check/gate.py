"""Runs each case, before and after the change, and gives the verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lab.commands.batches import invariant_names
from lab.commands.check.cases import Case, Search, as_it_was, cases_in
from lab.commands.check.change import Change, Pair
from lab.commands.check.outcomes import Bounds, Judgement, Outcome
from lab.commands.check.record import is_settled_by_record
from lab.commands.check.runs import Runner
from lab.commands.inputs import ClusterLike, Named, PolicyLike, listed
from lab.commands.known_causes import Exposures
from lab.commands.variants import CommonOptions, Experiment, Variant, Warmup, explainer, parse_warmup, policy_files
from lab.commands.verifier import Verifier
from lab.formats.column_maps import MapLike, Reading
from lab.formats.files import bundled
from lab.formats.flags import parse_slos
from lab.formats.frames import Frames, opened
from lab.formats.sources import find
from lab.model.errors import InputError
from lab.model.result import CANNOT_JUDGE, NO_POLICY, CheckResult, Edit, Failure, Verdict
from lab.model.trace import Caveat
from lab.replay.driver import Options


def check(
    paths: ClusterLike,
    policy: PolicyLike | Iterable[PolicyLike] = (),
    *,
    expect_only: bool = False,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    timezone: str = "UTC",
    invariant: str | Iterable[str] = (),
    map: MapLike = (),
    skip_bad_rows: bool = False,
    slo: str | Iterable[str] = (),
    against: ClusterLike = (),
    warmup: Warmup = 0,
    accept: str | Iterable[str] = (),
) -> CheckResult:
    """Checks scenarios, traces, and folders of them. The arguments are the flags of `lab check`."""
    return Gate(
        policies=listed(policy),
        expect_only=expect_only,
        cluster=listed(cluster),
        settings=listed(set),
        seed=seed,
        threads=threads,
        timezone=timezone,
        invariants=listed(invariant),
        slos=listed(slo),
        against=listed(against),
        warmup=warmup,
        accept=listed(accept),
        reading=Reading(map, skip_bad_rows),
    ).check(listed(paths))


@dataclass(kw_only=True)
class Gate(CommonOptions):
    policies: Sequence[PolicyLike]
    expect_only: bool
    slos: Sequence[str] = ()
    against: Sequence[Named] = ()
    warmup: Warmup = 0
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        named = self.named_invariants
        self._warmup, slos = parse_warmup(self.warmup), parse_slos(self.slos, bool(self.against))
        if slos and self.expect_only:
            self.warnings.append("with --expect-only, --slo is passed over")
        if self._warmup and not (slos or self.against):
            self.warnings.append("--warmup leaves jobs out of the SLOs, and there is none; add --slo")
        self._bounds = Bounds([] if self.expect_only else slos, self.warnings)
        self._runner = Runner(
            options=Options(self.seed, invariants=invariant_names(self.invariants), listener=self.listener),
            threads=self.threads,
            named=named,
            expect_only=self.expect_only,
            is_measured=bool(slos or self.against) and not self.expect_only,
            has_base=bool(self.against),
            warmup=self._warmup,
            warnings=self.warnings,
        )
        self._exposures = Exposures(Verifier(self.seed, self.threads, self.warnings))
        self._accepted: dict[str, Caveat] = {}

    def check(self, paths: Sequence[Named | Frames]) -> CheckResult:
        verdicts: list[Verdict] = []
        edits: list[Edit] = []
        frames = [each for each in paths if isinstance(each, Frames)]
        names = [each for each in map(opened, paths) if not isinstance(each, Frames)]
        search = Search([*self.cluster, *self.against, *policy_files(self.policies)], self.reading)
        files = dict.fromkeys(each for name in names for each in search.checkable(find(name)))
        for path in list[Path | Frames]([*files, *frames]):
            experiment = Experiment(path, self.cluster, self.settings, self.against, self.timezone, self.reading)
            stem, change = Path(str(path)).stem, Change(experiment, self.policies)
            own = list(self._verdicts(experiment, change, stem if bundled("traces").get(stem) == path else None))
            if (
                not own
                and not self.expect_only
                and (path in [Path(each) for each in names] or not experiment.inputs.source.scenarios)
            ):
                search.pass_over(path, "it has no jobs; if it describes the cluster, give it with --cluster")
            verdicts += own
            edits += change.edits if own else []
        if not verdicts:
            wanted = (
                "scenario with `expect` entries for the policy" if self.expect_only else "scenario or trace with jobs"
            )
            raise InputError(f"{', '.join(map(str, paths)) or 'PATH'}: there is nothing to check; name a {wanted}")
        self._bounds.refuse_unread(has_warmup=self._warmup > 0)
        for file, caveat in search.unchecked.items() if not self.expect_only else ():
            if failures := self._unaccepted([(caveat, None)]):
                verdicts.append(Verdict(file, NO_POLICY, (failures[0].message,), file, tuple(failures)))
        self.warnings += [
            f"--accept {name}: nothing here needs it" for name in self.accept if name not in self._accepted
        ]
        self.warnings[:0] = [each.message for each in self._exposures.confirmed()]
        return CheckResult(
            verdicts=tuple(verdicts),
            warnings=tuple(dict.fromkeys(self.warnings)),
            edits=tuple(dict.fromkeys(edits)),
            accepted=tuple(self._accepted.values()),
        )

    def _unaccepted(self, caveats: Iterable[tuple[Caveat, Edit | None]]) -> list[Failure]:
        """Makes one failure for each caveat that `--accept` does not name."""
        failures: dict[str, Failure] = {}
        for caveat, edit in caveats:
            if caveat.name in self.accept:
                self._accepted.setdefault(caveat.name, caveat)
            elif caveat.name not in failures:
                file, line = (edit.file, edit.line) if edit else (None, None)
                message = f"cannot judge: {caveat.offer('pass without it')}"
                failures[caveat.name] = Failure(CANNOT_JUDGE, message, file=file, line=line, accept=caveat.name)
        return list(failures.values())

    def _verdicts(self, experiment: Experiment, change: Change, bundled_name: str | None) -> Iterator[Verdict]:
        inputs, cases = experiment.inputs, cases_in(experiment.inputs, self.policies, self.expect_only, self.warnings)
        before: Sequence[Outcome | None] = [None] * len(cases)
        policies_then = [as_it_was(experiment, each) for each in cases]
        of_base: list[str] = []
        if experiment.base:
            heard = len(self.warnings)
            earlier = [replace(each, policy=policy) for each, policy in zip(cases, policies_then, strict=True)]
            base = experiment.inputs_of(Variant(is_base=True))
            before = self._runner.outcomes(base, earlier, before, self._exposures.examining_base)
            of_base, self.warnings[heard:] = self.warnings[heard:], []
        outcomes = self._runner.outcomes(inputs, cases, before, None if self.expect_only else self._exposures.examining)
        self.warnings += [f"in the base: {each}" for each in of_base if each not in self.warnings]
        for case, now, then, policy_then in zip(cases, outcomes, before, policies_then, strict=True):
            if not (now.has_jobs or case.expected):
                continue
            found = Judgement()
            if now.evidence.tallies and now.has_jobs:
                variant = Variant(case.choice, seed=self.seed)
                explain = explainer(experiment, variant, bundled_name) if case.is_main else _mute
                found = self._bounds.judge(case.name, now.evidence, then.evidence if then else None, explain)
            caveats = [(each, None) for each in (*_caveats(case, now, then), *found.caveats)]
            of_change = change.caveats(Pair(case, now, then, policy_then)) if then and case.is_main else ()
            unjudged = [] if self.expect_only else self._unaccepted([*of_change, *caveats])
            failures = [change.located(each) for each in (*now.failures, *found.failures, *unjudged)]
            yield Verdict(
                name=case.name,
                policy=case.policy.name,
                failures=tuple(each.message for each in failures),
                file=inputs.source.name,
                details=tuple(failures),
                figures=found.figures,
                base=found.base,
                worse=tuple(found.worse),
            )


def _caveats(case: Case, now: Outcome, then: Outcome | None) -> Iterator[Caveat]:
    """Yields a case's caveats. The base's count if they look meant or arose in its run; the rest appear as edits."""
    is_pinned = case.expected and not then  # the scenario says what its misspelt setting does
    for each in now.caveats.values():
        is_settled = each.is_assumption and (then is None or each.name in then.caveats)
        is_settled |= case.policy.traits.repeats_record and then is None and is_settled_by_record(each)
        if not (is_settled or (is_pinned and each.is_ignored_upstream)):
            yield each
    for each in then.caveats.values() if then else ():
        if (each.looks_meant or each.arose_in_run) and each.name not in now.caveats:
            yield replace(each, message=f"in the base, {each.message}")
    if case.has_lost_expectations:
        message = "each `expect` entry of the scenario is about another policy than -p names, so none was tested"
        yield Caveat("dropped-expectations", "the expectations", message)


def _mute(*_: object) -> None:
    """Gives no `lab explain` command, since no flag can select a policy that only an `expect` entry names."""
