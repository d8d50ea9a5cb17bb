"""`lab lint`, a paragraph for each finding."""

from lab.model.findings import LintResult
from lab.model.units import counted
from lab.report.screen import Screen


def print_lint(result: LintResult) -> None:
    screen = Screen()
    for finding in result.found:
        screen.line((f"{finding.file}:{finding.line}: ", "bold"), (finding.rule, "bold red"))
        screen.line(f"  {finding.problem}")
        screen.line(("  mend: ", "dim"), finding.mend)
        screen.line(("  see:  ", "dim"), finding.scenario)
        screen.line()
    under = ", ".join(result.policies)
    if result.ok:
        screen.line((f"No findings under {under}", "green"))
    else:
        screen.line(
            (f"{counted(len(result.found), 'finding')} under {under}", "bold red"), "; `lab check` repeats each"
        )
