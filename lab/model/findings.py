"""What `lab lint` returns."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import polars as pl

from lab.model.display import Judged, View
from lab.model.units import counted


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
    """The path of its file."""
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
