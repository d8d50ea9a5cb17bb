"""Writes a search's files: a reproducer for each cause, and with `--keep` the traces that it tried.

A reproducer expects what a run of its own entries gave.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from lab.commands.fuzz.causes import Cause
from lab.commands.fuzz.robustness import Robustness
from lab.commands.fuzz.scenarios import Run
from lab.commands.fuzz.search import DIFFERENCE
from lab.commands.fuzz.space import SearchSpace, fuzzing_of
from lab.commands.fuzz.versions import flipped, flips_between, switches_of, versions_of
from lab.commands.inputs import Named
from lab.formats.output import Output
from lab.formats.writers import scenario_text
from lab.formats.written import Entry
from lab.kernel.audit.state import ViolationKind
from lab.kernel.generator.setup import Array
from lab.model.invariants import SAFETY
from lab.model.policy import Policy
from lab.model.result import CAUSE_VERDICTS, FuzzFinding
from lab.model.trace import QUOTAS, Row
from lab.model.units import counted, joined
from lab.replay.violations import WORDS
from lab.schedulers.interface import Flips
from lab.schedulers.policies import policy_as_written

MOST_KEPT = 100_000
_AT_ONCE = 4096
_REQUIRED = {"submit": 0, "duration": None}


def keep_traces(space: SearchSpace, numbers: Array, output: Output) -> None:
    """Writes the cases as a trace folder, each under its number. The user's cluster is written once for all."""
    tables: dict[str, list[Row]] = {}
    for first in range(0, len(numbers), _AT_ONCE):
        own = numbers[first : first + _AT_ONCE]
        for number, case in zip(own.tolist(), space.choices(own), strict=True):
            for table, row in _rows(space.scenario(case), with_cluster=not space.given):
                tables.setdefault(table, []).append({"trace": number} | row)
    for table, row in _rows(space.given.entries if space.given else {}, with_cluster=True):
        tables.setdefault(table, []).append(row)
    for table, rows in tables.items():
        names = dict.fromkeys(name for row in rows for name in row)
        output.append(table, pl.DataFrame([_column(name, rows) for name in names]))


def _column(name: str, rows: list[Row]) -> pl.Series:
    """Amounts with units, and Kubernetes' terms, are written as text, which a table accepts."""
    values = [row.get(name) for row in rows]
    if any(isinstance(each, list) and dict in map(type, each) for each in values):
        values = [None if each is None else json.dumps(each) for each in values]
    kinds = set(map(type, values)) - {type(None)}
    if kinds & {str, dict}:
        values = [json.dumps(each) if isinstance(each, dict | int | float) else each for each in values]
    return pl.Series(name, values, pl.Float64 if kinds <= {int, float} and kinds != {int} else None, strict=False)


def _rows(scenario: Entry, with_cluster: bool) -> Iterator[tuple[str, Row]]:
    for job in scenario.get("jobs", ()):
        yield from (("jobs", row) for row in _job_rows(job))
    for change in scenario.get("changes", ()):
        if not (with_cluster or "cancel" in change):
            continue
        if "apply" in change:
            yield from (("objects", {"at": change["at"], "manifest": each}) for each in change["apply"])
        else:
            yield "changes", change
    if with_cluster:
        yield from (("nodes", _spread(node, resources="resource:")) for node in scenario.get("nodes", ()))
        prefixes = {quota: f"{quota}:" for quota in QUOTAS}
        yield from (("queues", _spread(queue, **prefixes)) for queue in scenario.get("queues", ()))
        yield from (("objects", {"manifest": manifest}) for manifest in scenario.get("manifests", ()))


def _job_rows(job: Entry) -> Iterator[Row]:
    own = _REQUIRED | {"job" if key == "name" else key: value for key, value in job.items() if key != "tasks"}
    if "tasks" not in job:
        yield _spread(own, requests="resource:")
        return
    minima = [task.get("min_replicas", task.get("replicas", 1)) for task in job["tasks"]]
    for task, least in zip(job["tasks"], minima, strict=True):
        fields = {key: value for key, value in task.items() if key not in ("name", "min_replicas")}
        row = {"min_replicas": sum(minima)} | own | {"task": task["name"], "task_min_replicas": least} | fields
        yield _spread(row, requests="resource:")


def _spread(entry: Entry, **prefixes: str) -> Row:
    """Turns each mapping of amounts into columns."""
    row = {key: value for key, value in entry.items() if key not in prefixes}
    for key, prefix in prefixes.items():
        for resource, amount in entry.get(key, {}).items():
            is_plain = prefix == "resource:" and resource in ("cpu", "memory", "gpu")
            row[resource if is_plain else prefix + resource] = amount
    return row


_CODE = "Its policy is written in Python, so pass --allow-code, or name the policy's file with -p."
_MODEL = "This scenario comes from the lab's model of the scheduler, and has not been tried on the real one."


@dataclass(frozen=True)
class ReproducerWriter:
    space: SearchSpace
    policy: Policy
    folder: Named | None
    """The folder of `--out`."""

    def written(self, policy: Policy) -> str | Entry:
        """The policy as a scenario names it. A Python file's path is relative, so both can be committed."""
        keys = policy_as_written(policy)
        if self.folder is None or isinstance(keys, str) or not Path(keys.get("extends", "")).is_absolute():
            return keys
        return keys | {"extends": os.path.relpath(keys["extends"], Path(self.folder).resolve())}

    def _patched(self, changed: Policy) -> Entry:
        """The policy after a change. It gets a name of its own, since `lab check` lists both."""
        name, usual = f"{self.policy.name}-patched", self.written(self.policy)
        flips = flips_between(self.policy, changed)
        if isinstance(usual, str) and flips and flipped(self.policy, flips) == changed:
            return {"name": name, "extends": usual, "switches": flips}
        keys = self.written(changed)
        return ({"extends": keys} if isinstance(keys, str) else keys) | {"name": name}

    def finding(self, cause: Cause, invariant: str, name: str) -> FuzzFinding | None:
        """Returns None if the scenario does not reproduce the cause."""
        if invariant == DIFFERENCE:
            return self._of_difference(cause, self.space.policies[1], name)
        scenario = self.space.scenario(cause.case)
        run = Run.of([scenario], self.policy, [invariant])
        found = run.violations.filter(invariant=invariant)
        if not found.height:
            return None
        sentence = re.sub(r"\\\{\w+\\\}", ".*", re.escape(WORDS[invariant][ViolationKind(cause.kind)]))
        at, message = max(found.select("time", "message").rows(), key=lambda row: bool(re.fullmatch(sentence, row[1])))
        expect = [_state(run, at, scenario), {"violates": _broken(run, self.policy, invariant)}]
        story = [f"Under {self.policy.name}, {invariant} is broken at {at:g} s: {message}."]
        if cause.needs and not self.space.given:
            story.append(f"It takes {joined(sorted(cause.needs))}.")
        if cause.fixed_in:
            story.append(f"From {cause.fixed_in.name} on it holds{_because(cause.flips, self.policy)}.")
            expect.append({"policy": self.written(cause.fixed_in)} | _verdict(scenario, cause.fixed_in, invariant))
        if changed := self._mended(cause):
            expect.append({"policy": self._patched(changed)} | _verdict(scenario, changed, invariant))
            cause = replace(cause, flips=cause.flips or flips_between(self.policy, changed))
        judgement, robustness = self._judgement(cause, invariant), Robustness.of(scenario, self.policy, invariant)
        story += [f"{robustness}.", _in_words(judgement)]
        head = {"about": " ".join(story)} | ({"source": judgement["thread"]} if judgement.get("thread") else {})
        finding = self._finding(cause, invariant, name, message, head, scenario | {"expect": expect})
        return replace(
            finding, survives_ties=robustness.survives_ties, survives_delay=robustness.survives_delay, **judgement
        )

    def _mended(self, cause: Cause) -> Policy | None:
        if cause.known:
            return cause.known.ended(self.policy)
        return flipped(self.policy, cause.flips) if cause.flips else None

    def _judgement(self, cause: Cause, invariant: str) -> Entry:
        """The fields of a finding that say what its cause is."""
        if known := cause.known:
            fields = {"cause": known.name, "verdict": known.verdict, "about": known.about, "thread": known.thread}
            return fields | {
                "confirmed_on": known.confirmed_on,
                "workaround": known.workaround and known.workaround.words,
            }
        if invariant in self.policy.waive:
            return {"verdict": "design", "about": f"the policy waives {invariant}: {self.policy.waive[invariant]}"}
        if cause.fixed_in:
            threads = (fuzzing_of(self.policy).threads.get((invariant, "=".join(flip))) for flip in cause.flips.items())
            return {"verdict": "bug", "thread": next(filter(None, threads), None)}
        return {"verdict": "new"}

    def _of_difference(self, cause: Cause, base: Policy, name: str) -> FuzzFinding | None:
        scenario = self.space.scenario(cause.case)
        own, other = (Run.of([scenario], each) for each in (self.policy, base))
        times = sorted({*own.events["time"], *other.events["time"]})
        states = ((_state(own, at, scenario), _state(other, at, scenario)) for at in times)
        if not (pair := next((pair for pair in states if pair[0] != pair[1]), None)):
            return None
        job, pods = next(each for each in pair[0]["running"].items() if each not in pair[1]["running"].items())
        names = (self.policy.name, base.name) if base.name != self.policy.name else ("-p", "--against")
        message = (
            f"at {pair[0]['at']:g} s, {job} runs {counted(pods, 'pod')} under {names[0]}, "
            f"and {pair[1]['running'][job]} under {names[1]}"
        )
        story = [f"{message[0].upper()}{message[1:]}."]
        if cause.flips:
            story.append(f"That is{_because(cause.flips, base)[1:]}.")
        expect = [
            *_expected(pair[0], own, self.policy, {}),
            *_expected(pair[1], other, base, {"policy": self.written(base)}),
        ]
        return self._finding(
            cause, DIFFERENCE, name, message, {"about": " ".join(story)}, scenario | {"expect": expect}
        )

    def _finding(
        self, cause: Cause, invariant: str, name: str, message: str, head: Entry, scenario: Entry
    ) -> FuzzFinding:
        origin = f"Found by `lab fuzz` with seed {self.space.seed}, and shrunk from trace {cause.number}."
        comments = [f"{origin} `lab check` on this file repeats it."]
        if fuzzing_of(self.policy).is_model:
            comments.append(_MODEL)
        if any(each.code for each in self.space.policies):
            comments.append(_CODE)
        head = {"name": name, **head, "policy": self.written(self.policy)}
        return FuzzFinding(
            invariant=invariant,
            count=max(round(cause.count), 1),
            scenario=name,
            jobs=len(scenario["jobs"]),
            message=message,
            needs=sorted(cause.needs),
            switches=[f"policy.switches.{switch}={value}" for switch, value in cause.flips.items()],
            mended_in=cause.fixed_in.name if cause.fixed_in else None,
            trace=cause.number,
            scenario_text=scenario_text(head | scenario, comments),
        )


def _in_words(judgement: Entry) -> str:
    words = f"It is {CAUSE_VERDICTS[judgement['verdict']]}"
    words += f": {judgement['about'].rstrip('.')}." if judgement.get("about") else "."
    return words + (f" The cause was seen on the real {tag}." if (tag := judgement.get("confirmed_on")) else "")


def _because(flips: Flips, before: Policy) -> str:
    """A clause that names the flips. It is empty if there are none, which means that the configurations differ."""
    old, meaning = switches_of(before), versions_of(before).meaning
    changes = [
        f"`{name}` going from `{old[name]}` to `{value}` ({meaning(name, value)})" for name, value in flips.items()
    ]
    return f", by the {'switches' if len(flips) > 1 else 'switch'} {joined(changes)}" if flips else ""


def _state(run: Run, at: float, scenario: Entry) -> Entry:
    jobs = [job["name"] for job in scenario["jobs"]]
    return {"at": int(at) if at == int(at) else at, "running": run.running(at, jobs)}


def _broken(run: Run, policy: Policy, *first: str) -> list[str]:
    """The violated invariants that would fail `lab check` unless the scenario lists them."""
    unsafe = run.violations.filter(pl.col("invariant").is_in(SAFETY))["invariant"]
    return list(dict.fromkeys([*first, *(name for name in unsafe if name not in policy.waive)]))


def _verdict(scenario: Entry, policy: Policy, invariant: str) -> Entry:
    run = Run.of([scenario], policy, [invariant])
    is_kept = invariant in run.applicable and invariant not in run.violations["invariant"]
    lists = {"holds": [invariant] if is_kept else [], "violates": _broken(run, policy)}
    return {key: names for key, names in lists.items() if names} or {"holds": []}


def _expected(state: Entry, run: Run, policy: Policy, naming: Entry) -> Iterator[Entry]:
    yield naming | state
    if broken := _broken(run, policy):
        yield naming | {"violates": broken}
