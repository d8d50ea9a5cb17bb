"""What the commands return."""

from dataclasses import dataclass
from typing import Any

import polars as pl

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Result:
    """A run. The frames are the files that `--out` writes, and `summary` is `summary.json`."""

    summary: dict[str, Any]
    violations: pl.DataFrame
    jobs: pl.DataFrame
    events: pl.DataFrame


@dataclass(frozen=True)
class Verdict:
    """One scenario or trace under one policy."""

    name: str
    policy: str
    failures: tuple[str, ...]
    file: str

    @property
    def ok(self) -> bool:
        return not self.failures


@dataclass(frozen=True)
class CheckResult:
    verdicts: tuple[Verdict, ...]
    warnings: tuple[str, ...]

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
            }
            for each in self.verdicts
        ]
        return {"passed": passed, "failed": len(results) - passed, "results": results, "warnings": list(self.warnings)}

    @property
    def results(self) -> pl.DataFrame:
        return pl.DataFrame(self.summary["results"], schema_overrides={"failures": pl.List(pl.String)})
