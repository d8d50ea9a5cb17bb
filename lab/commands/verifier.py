"""Runs the reproducers of candidates, and writes a scenario for each candidate that they confirm."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from lab.commands.batches import check_seed, check_threads, replay_with_events
from lab.commands.inputs import BatchRequest
from lab.commands.run_history import by_trace
from lab.diagnosis.candidates import Candidate, Confirmation, Refused, Reproducer, RunOutcome
from lab.formats.documents import parse_json
from lab.formats.edits import edited
from lab.formats.resolve import resolve
from lab.formats.scenarios import scenarios_in
from lab.formats.writers import scenario_text
from lab.formats.written import Entry
from lab.model.errors import InputError
from lab.model.invariants import INVARIANTS
from lab.model.policy import Policy
from lab.model.units import SECOND, counted
from lab.replay.driver import Options
from lab.schedulers.policies import policy_as_written, read_policy

MARK = "Written by `lab lint`."
_NAME = "a scenario of lab lint"

Key = tuple[str, int]
"""A reproducer as JSON, and its instant."""


@dataclass(frozen=True, kw_only=True)
class Proof:
    candidate: Candidate
    problem: str
    fix: str
    is_fix_confirmed: bool
    text: str
    """The scenario. It is empty for input that the real system refuses."""


@dataclass
class Verifier:
    seed: int
    threads: int | None
    warnings: list[str] = field(default_factory=list)
    _outcomes: dict[Key, RunOutcome] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_seed(self.seed)
        check_threads(self.threads)

    def confirm(self, candidates: Sequence[Candidate]) -> list[Proof]:
        """Returns proofs in the candidates' order. Each round is one batch, since setting up a run is slow."""
        proofs = {
            number: Proof(candidate=each, problem=each.cause, fix=refused.fix, is_fix_confirmed=False, text="")
            for number, each in enumerate(candidates)
            if isinstance(refused := each.confirmations, Refused)
        }
        rounds = {number: iter(each.rounds) for number, each in enumerate(candidates)}
        while confirmations := {number: own for number, left in rounds.items() if (own := next(left, None))}:
            listed = (each for own in confirmations.values() for each in own)
            self._run([repro for each in listed for repro in (each.repro, each.fixed, each.without_cause) if repro])
            for number, own in confirmations.items():
                if proof := next(filter(None, (self._judge(candidates[number], each) for each in own)), None):
                    proofs[number] = proof
            rounds = {number: rounds[number] for number in confirmations if number not in proofs}
        return [proofs[number] for number in sorted(proofs)]

    def _run(self, repros: Sequence[Reproducer]) -> None:
        keys = [key for key in dict.fromkeys(map(_key, repros)) if key not in self._outcomes]
        try:
            self._outcomes |= self._replay(keys) if keys else {}
        except InputError:
            # The user's amounts, once they are added up, may be beyond a limit. That is no fault of the input.
            for key in keys:
                try:
                    self._outcomes |= self._replay([key])
                except InputError as error:
                    self.warnings.append(f"a possible finding could not be tested, and is left out: {error}")

    def _replay(self, keys: Sequence[Key]) -> Iterator[tuple[Key, RunOutcome]]:
        """Runs the reproducers from their text, so that what is confirmed is what `lab check` will read."""
        documents = [parse_json(text, _NAME) for text, _ in keys]
        scenarios, written = scenarios_in(documents, Path(_NAME), {})
        written, traces = edited(written, ()), dict[str, tuple[Policy, list[int]]]()
        for trace, scenario in enumerate(scenarios):
            assert scenario.policy is not None
            if (key := repr(scenario.policy.written)) not in traces:
                traces[key] = read_policy(scenario.policy), []
            traces[key][1].append(trace)
        works = [
            BatchRequest(policy, len(own), partial(resolve, written.only(own), policy.traits.uses_quota_objects))
            for policy, own in traces.values()
        ]
        options = Options(self.seed, compiled=False, invariants=INVARIANTS)
        for policy, replayed, events in replay_with_events(works, options, self.threads):
            for trace, history, broken, audited in by_trace(replayed, events, policy):
                jobs, at = history.jobs["job"].to_list(), keys[trace][1] * SECOND
                running, admitted, evictions = (
                    dict.fromkeys(jobs, nothing) | dict(history.state(key, at, jobs) or {})
                    for key, nothing in (("running", 0), ("admitted", False), ("evictions", 0))
                )
                names = tuple(name for name in audited if broken.counts[name])
                yield keys[trace], RunOutcome(running, admitted if replayed.has_admissions else {}, evictions, names)  # type: ignore[arg-type]

    def _judge(self, candidate: Candidate, confirmation: Confirmation) -> Proof | None:
        seen = self._outcomes.get(_key(confirmation.repro))
        after = self._outcomes.get(_key(confirmation.fixed)) if confirmation.fixed else None
        if seen is None or (confirmation.fixed and after is None):
            return None
        if confirmation.without_cause and confirmation.harm:
            other = self._outcomes.get(_key(confirmation.without_cause))
            if other is None or confirmation.harm(other):
                return None
        if confirmation.harm is None:
            effect = (difference := _difference(seen, after or seen)) and confirmation.effect + difference
        else:
            effect = confirmation.effect if confirmation.harm(seen) and not (after and confirmation.harm(after)) else ""
        if not effect:
            return None
        if "no-negative-resource" in seen.broken:
            effect = "this version of the scheduler crashes"
        problem = f"{candidate.cause}: {effect}"
        text = _text(candidate, confirmation, problem, seen, after)
        return Proof(
            candidate=candidate, problem=problem, fix=confirmation.fix, is_fix_confirmed=after is not None, text=text
        )


def _as_written(repro: Reproducer) -> Entry:
    tables = {key: list(getattr(repro, key)) for key in ("nodes", "queues", "manifests", "jobs", "changes")}
    return {"policy": policy_as_written(repro.policy), **tables}


def _key(repro: Reproducer) -> Key:
    return json.dumps(_as_written(repro)), repro.at


def _difference(seen: RunOutcome, meant: RunOutcome) -> str:
    for job, pods in seen.running.items():
        if pods != meant.running[job]:
            return f"the scenario's job {job!r} runs {counted(pods, 'pod')}, and would run {meant.running[job]}"
    for job, pods in seen.evictions.items():
        if pods != meant.evictions[job]:
            return f"the scenario's job {job!r} has {counted(pods, 'eviction')}, and would have {meant.evictions[job]}"
    for job, is_admitted in seen.admitted.items():
        if is_admitted != meant.admitted[job]:
            return f"the scenario's job {job!r} is {'admitted, and would wait' if is_admitted else 'refused admission'}"
    return ""


def _text(
    candidate: Candidate, confirmation: Confirmation, problem: str, seen: RunOutcome, after: RunOutcome | None
) -> str:
    repro, fixed = confirmation.repro, confirmation.fixed
    expect, fix = _expectations(seen, repro.at), f"Fix: {confirmation.fix}."
    if fixed and after and replace(fixed, policy=repro.policy) == repro:
        policy = policy_as_written(fixed.policy)
        if isinstance(policy, dict):  # `lab check` lists both
            policy = {"name": f"{fixed.policy.scheduler}-mended"} | policy
        expect += [{"policy": policy} | each for each in _expectations(after, repro.at)]
        fix += " The entries of `expect` that have a `policy` show the same jobs with that done."
    elif after:
        fix += " The lab also ran this scenario with the fix, and the harm was gone."
    scenario = {"name": candidate.rule, "about": f"{problem[0].upper()}{problem[1:]}.", **_as_written(repro)}
    return scenario_text(
        scenario | {"expect": expect}, [f"{MARK} `lab check` on this file repeats it.", repro.story, fix]
    )


def _expectations(seen: RunOutcome, at: int) -> list[Entry]:
    state = {
        "running": dict(seen.running),
        "admitted": {job: is_admitted for job, is_admitted in seen.admitted.items() if not seen.running[job]},
        "evictions": {job: pods for job, pods in seen.evictions.items() if pods},
    }
    broken = [{"violates": list(seen.broken)}] if seen.broken else []
    return [{"at": at} | {key: value for key, value in state.items() if value}, *broken]
