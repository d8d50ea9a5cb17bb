"""What the commands return."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

import polars as pl

from lab.model.display import USUAL_METRICS, Displayed, Judged, View
from lab.model.invariants import EFFICIENCY
from lab.model.trace import Caveat, left_out
from lab.model.units import counted, times


@dataclass(frozen=True, kw_only=True)
class Finding:
    rule: str
    file: str
    line: int
    problem: str
    mend: str
    mend_confirmed: bool
    """Whether the scenario was also run with the fix, which removed the harm."""
    scenario: str
    """The path of its file. It is empty for input that the real system refuses, which needs no run."""
    scenario_text: str

    @property
    def message(self) -> str:
        return f"{self.problem}; {self.mend}"


@dataclass(frozen=True)
class LintResult(Judged):
    found: tuple[Finding, ...]
    policies: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.found

    @property
    def summary(self) -> dict[str, Any]:
        findings = [asdict(each) | {"message": each.message} for each in self.found]
        return {"findings": findings, "policies": list(self.policies), "warnings": list(self.warnings)}

    @property
    def findings(self) -> pl.DataFrame:
        schema = {field.name: field.type for field in fields(Finding)} | {"message": str}
        return pl.DataFrame(self.summary["findings"], schema)  # type: ignore[arg-type]

    def _view(self) -> View:
        lines = [f"{each.file}:{each.line}: {each.rule}: {each.message}" for each in self.found]
        return View(f"{counted(len(self.found), 'finding')} under {', '.join(self.policies)}", (), lines, self.warnings)


FORMAT_VERSION = 1
HIDDEN = "..."
"""In place of a value that is not shown."""
CANNOT_JUDGE = "cannot_judge"
NO_POLICY = "-"
"""Of a file that was not run."""


@dataclass(frozen=True)
class Result(Displayed):
    """A run. The frames are the files that `--out` writes, and `summary` is `summary.json`."""

    summary: dict[str, Any]
    violations: pl.DataFrame
    jobs: pl.DataFrame
    events: pl.DataFrame

    @property
    def queues(self) -> pl.DataFrame:
        """A row for each queue that has jobs, with its metrics."""
        rows = [{"queue": name, **figures} for name, figures in self.summary["queues"].items()]
        return pl.DataFrame(rows, infer_schema_length=None)

    def _view(self) -> View:
        summary = self.summary
        headline = f"{counted(summary['jobs'], 'job')} under {summary['policy']}; {summary['finished']:,} finished"
        whole = pl.DataFrame([{name: summary["metrics"][name] for name in USUAL_METRICS}])
        queues = self.queues.select(pl.selectors.by_name("queue", "jobs", *USUAL_METRICS, require_all=False))
        firsts = {each["invariant"]: each["message"] for each in reversed(summary["first_violations"])}
        broken = [
            f"{name} {'finds waste' if name in EFFICIENCY else 'is broken'} {times(count)}, first: {firsts.get(name)}"
            for name, count in summary["violations"].items()
            if count
        ]
        return View(headline, [whole, queues], [*broken, *left_out(summary["caveats"])], summary["warnings"])


@dataclass(frozen=True)
class Imported(Displayed):
    """A trace that was imported. The frames are the files that `--out` writes; it writes no empty one but `jobs`."""

    summary: dict[str, Any]
    jobs: pl.DataFrame
    nodes: pl.DataFrame
    queues: pl.DataFrame
    changes: pl.DataFrame
    objects: pl.DataFrame

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The frames as a trace for `lab.run` and the others. They name no policy, so pass one."""
        frames = {"nodes": self.nodes, "queues": self.queues, "changes": self.changes, "objects": self.objects}
        return {"jobs": self.jobs} | {name: frame for name, frame in frames.items() if frame.height}

    def _view(self) -> View:
        headline = f"{counted(self.jobs.height, 'job')} from {self.summary['format']}"
        return View(headline, [self.jobs], [], self.summary["warnings"])


@dataclass(frozen=True)
class Failure:
    kind: str
    """`expectation`, `invariant`, `slo`, `rejected`, `never_started` or `cannot_judge`."""
    message: str
    queue: str | None = None
    example: str | None = None
    """A job that shows it."""
    explain: str | None = None
    """The command that says why that job waits."""
    file: str | None = None
    line: int | None = None
    """The line that changed; without a base, where the queue is declared."""
    accept: str | None = None
    """The name by which `--accept` takes responsibility for what was not judged."""


@dataclass(frozen=True)
class Edit:
    """A value that differs from the base's. None is a value that is not there. A flag has line 0."""

    file: str
    line: int
    path: str
    queue: str | None
    before: str | None
    after: str | None
    judged: bool = True

    @property
    def words(self) -> str:
        if self.file == "--set":
            return self.path
        if self.before is None or self.after is None:
            value = (self.before or self.after or HIDDEN).removesuffix(HIDDEN)
            what = f"{f'({value}) ' if value else ''}is {'removed' if self.after is None else 'new'}"
        else:
            what = "changes" if HIDDEN in (self.before, self.after) else f"goes from {self.before} to {self.after}"
        return f"{self.path} {what}{'' if self.judged else ' (not judged)'}"

    @property
    def position(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Verdict:
    """One scenario or trace under one policy."""

    name: str
    policy: str
    failures: tuple[str, ...]
    file: str
    details: tuple[Failure, ...] = ()
    figures: dict[str, Any] | None = field(default=None, hash=False)
    """`jobs`, `metrics` and `queues`, if there is an SLO or a base."""
    base: dict[str, Any] | None = field(default=None, hash=False)
    worse: tuple[str, ...] = ()
    """Who fares worse than in the base, though within the bounds."""

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def title(self) -> str:
        return self.name if self.policy == NO_POLICY else f"{self.name} under {self.policy}"


@dataclass(frozen=True)
class CheckResult(Judged):
    verdicts: tuple[Verdict, ...]
    warnings: tuple[str, ...]
    edits: tuple[Edit, ...] = ()
    accepted: tuple[Caveat, ...] = ()

    @property
    def ok(self) -> bool:
        return all(verdict.ok for verdict in self.verdicts)

    @property
    def summary(self) -> dict[str, Any]:
        passed = sum(verdict.ok for verdict in self.verdicts)
        results = [
            {
                "name": each.name,
                "policy": each.policy,
                "ok": each.ok,
                "failures": list(each.failures),
                "file": each.file,
                "details": [asdict(one) for one in each.details],
                "worse": list(each.worse),
                **{key: value for key, value in (("figures", each.figures), ("base", each.base)) if value},
            }
            for each in self.verdicts
        ]
        notes = {
            "edits": [asdict(each) for each in self.edits],
            "accepted": [each.as_json() for each in self.accepted],
            "warnings": list(self.warnings),
        }
        return {"passed": passed, "failed": len(results) - passed, "results": results, **notes}

    @property
    def results(self) -> pl.DataFrame:
        schema: Any = {"name": str, "policy": str, "ok": bool, "failures": pl.List(pl.String), "file": str}
        return pl.DataFrame(self.summary["results"], schema)

    def _view(self) -> View:
        failed = [each for each in self.verdicts if not each.ok]
        lines = [
            line
            for each in failed
            for one in each.details
            for line in (f"{each.title}: {one.message}", one.example, one.explain)
            if line
        ]
        lines += [f"accepted {each.name}: {each.message}" for each in self.accepted]
        headline = f"{len(self.verdicts) - len(failed):,} passed, {len(failed):,} failed"
        return View(headline, [self.results.select("name", "policy", "ok").sort("ok")], lines, self.warnings)


CAUSE_VERDICTS = {
    "bug": "a bug",
    "design": "a documented design",
    "setting": "the effect of your own setting",
    "new": "NEW, since it matches no known cause",
}


@dataclass(frozen=True)
class FuzzFinding:
    """One cause, with its simplest scenario."""

    invariant: str
    """Or `difference`."""
    count: int
    """Of the traces. Unless the cause is known, it is an estimate where an invariant has several causes."""
    scenario: str
    """The path of its file."""
    jobs: int
    message: str
    needs: list[str]
    switches: list[str]
    """As `--set` takes them: those that mend it, or that make `against` decide as the policy does."""
    mended_in: str | None
    trace: int
    """The number of the trace that it was shrunk from."""
    scenario_text: str
    verdict: str | None = None
    """A key of `CAUSE_VERDICTS`. A difference has neither this nor any of the following."""
    cause: str | None = None
    """The name of the known cause."""
    about: str | None = None
    thread: str | None = None
    confirmed_on: str | None = None
    """The release whose real code has shown the cause."""
    workaround: str | None = None
    survives_ties: bool | None = None
    survives_delay: bool | None = None


@dataclass(frozen=True)
class FuzzResult(Judged):
    policy: str
    against: str | None
    seed: int
    traces: int
    seconds: float
    shrink_seconds: float
    broken: dict[str, int]
    """For each invariant that was sought, the traces that break it."""
    found: tuple[FuzzFinding, ...]
    trace_file: str | None
    warnings: tuple[str, ...]
    has_code: bool = False
    """The scenarios name a policy in Python."""

    @property
    def ok(self) -> bool:
        return not self.found and not any(self.broken.values())

    @property
    def summary(self) -> dict[str, Any]:
        keys = asdict(self) | {"warnings": list(self.warnings)}
        return {"findings": list(keys.pop("found"))} | keys

    @property
    def findings(self) -> pl.DataFrame:
        texts = pl.List(pl.String)
        schema: dict[str, Any] = dict.fromkeys(FuzzFinding.__annotations__, pl.String)
        schema |= {"needs": texts, "switches": texts}
        schema |= dict.fromkeys(("survives_ties", "survives_delay"), pl.Boolean)
        return pl.DataFrame(self.summary["findings"], schema | dict.fromkeys(("count", "jobs", "trace"), pl.Int64))

    def _view(self) -> View:
        headline = f"{counted(len(self.found), 'finding')} in {counted(self.traces, 'trace')} under {self.policy}"
        lines = [f"{each.invariant}: {each.message}; see {each.scenario}" for each in self.found]
        lines = lines or [f"{name} breaks in {counted(count, 'trace')}" for name, count in self.broken.items() if count]
        return View(
            headline, [self.findings.select("invariant", "cause", "verdict", "count", "jobs")], lines, self.warnings
        )
