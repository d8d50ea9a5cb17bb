"""Puts a cause into words and a scenario. What the scenario expects is what a run of its own entries gave."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from lab.commands.fuzz.causes import Cause
from lab.commands.fuzz.running import Run
from lab.commands.fuzz.versions import Flips, flipped
from lab.commands.fuzz.world import World
from lab.commands.inputs import Named
from lab.formats.scenario_writer import scenario_text
from lab.formats.written import Entry, policy_as_written
from lab.kernel.audit.state import Finding
from lab.model.invariants import SAFETY
from lab.model.policy import Policy
from lab.model.result import FuzzFinding
from lab.model.switches import meaning, switches_of
from lab.model.units import counted
from lab.replay.violations import WORDS
from lab.report.text import joined

DIFFERENCE = "difference"
_CODE = "Its policy is in Python, so that takes --allow-code, or the file with -p."
_MODEL = "It comes from the lab's model of the scheduler, and has not been tried on the real one."


@dataclass(frozen=True)
class Author:
    world: World
    policy: Policy
    folder: Named | None
    """Where the scenarios go, if the user says."""

    def written(self, policy: Policy) -> str | Entry:
        """A file of code is named from that folder, so that the two can be committed together."""
        keys = policy_as_written(policy)
        if self.folder is None or isinstance(keys, str) or not Path(keys.get("extends", "")).is_absolute():
            return keys
        return keys | {"extends": os.path.relpath(keys["extends"], Path(self.folder).resolve())}

    def _patched(self, flips: Flips) -> Entry:
        """With a name of its own, since `lab check` lists both."""
        name, usual = f"{self.policy.name}-patched", self.written(self.policy)
        if isinstance(usual, str):
            return {"name": name, "extends": usual, "switches": dict(flips)}
        keys = self.written(flipped(self.policy, flips))
        return ({"extends": keys} if isinstance(keys, str) else keys) | {"name": name}

    def finding(self, cause: Cause, invariant: str, count: int, name: str) -> FuzzFinding | None:
        """None if the scenario does not repeat it."""
        if invariant == DIFFERENCE:
            return self._of_difference(cause, self.world.policies[1], count, name)
        scenario = self.world.scenario(cause.sketch)
        run = Run.of([scenario], self.policy, [invariant])
        found = run.violations.filter(invariant=invariant)
        if not found.height:
            return None
        sentence = re.sub(r"\\\{\w+\\\}", ".*", re.escape(WORDS[invariant][Finding(cause.finding)]))
        at, message = max(found.select("time", "message").rows(), key=lambda row: bool(re.fullmatch(sentence, row[1])))
        expect = [_state(run, at, scenario), {"violates": _broken(run, self.policy, invariant)}]
        story = [f"Under {self.policy.name}, {invariant} is broken at {at:g} s: {message}."]
        if cause.needs and not self.world.given:
            story.append(f"It takes {joined(sorted(cause.needs))}.")
        if cause.mended_in:
            story.append(f"From {cause.mended_in.name} on it holds{_because(cause.flips, self.policy)}.")
            expect.append({"policy": self.written(cause.mended_in)} | _verdict(scenario, cause.mended_in, invariant))
        if cause.flips:
            verdict = _verdict(scenario, flipped(self.policy, cause.flips), invariant)
            expect.append({"policy": self._patched(cause.flips)} | verdict)
        return self._finding(cause, invariant, count, name, message, story, scenario | {"expect": expect})

    def _of_difference(self, cause: Cause, base: Policy, count: int, name: str) -> FuzzFinding | None:
        scenario = self.world.scenario(cause.sketch)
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
        return self._finding(cause, DIFFERENCE, count, name, message, story, scenario | {"expect": expect})

    def _finding(
        self, cause: Cause, invariant: str, count: int, name: str, message: str, story: Sequence[str], scenario: Entry
    ) -> FuzzFinding:
        origin = f"Found by `lab fuzz` with seed {self.world.seed}, and shrunk from trace {cause.number}."
        comments = [f"{origin} `lab check` on this file repeats it."]
        if self.policy.volcano or self.policy.kueue or self.policy.edl:
            comments.append(_MODEL)
        if any(each.code for each in self.world.policies):
            comments.append(_CODE)
        head = {"name": name, "about": " ".join(story), "policy": self.written(self.policy)}
        return FuzzFinding(
            invariant=invariant,
            count=count,
            scenario=name,
            jobs=len(scenario["jobs"]),
            message=message,
            needs=sorted(cause.needs),
            switches=[f"policy.switches.{switch}={value}" for switch, value in cause.flips.items()],
            mended_in=cause.mended_in.name if cause.mended_in else None,
            trace=cause.number,
            scenario_text=scenario_text(head | scenario, comments),
        )


def _because(flips: Flips, before: Policy) -> str:
    """Empty without flips, which means that the configurations differ."""
    old = switches_of(before)
    changes = [
        f"`{name}` going from `{old[name]}` to `{value}` ({meaning(name, value)})" for name, value in flips.items()
    ]
    return f", by the {'switches' if len(flips) > 1 else 'switch'} {joined(changes)}" if flips else ""


def _state(run: Run, at: float, scenario: Entry) -> Entry:
    return {
        "at": int(at) if at == int(at) else at,
        "running": run.running(at, [job["name"] for job in scenario["jobs"]]),
    }


def _broken(run: Run, policy: Policy, *first: str) -> list[str]:
    """All that would fail `lab check` if the scenario did not list them."""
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
