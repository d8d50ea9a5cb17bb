"""`lab lint`, a paragraph for each finding."""

from lab.model.findings import LintResult
from lab.model.units import counted
from lab.report.screen import Screen


def print_lint(result: LintResult) -> None:
    screen = Screen()
    for trap in result.traps:
        screen.line((f"{trap.file}:{trap.line}: ", "bold"), (trap.rule, "bold red"))
        screen.line(f"  {trap.problem}")
        screen.line(("  mend: ", "dim"), trap.mend)
        screen.line(("  see:  ", "dim"), trap.scenario)
        screen.line()
    under = ", ".join(result.policies)
    if result.ok:
        screen.line((f"No findings under {under}", "green"))
    else:
        screen.line(
            (f"{counted(len(result.traps), 'finding')} under {under}", "bold red"), "; `lab check` repeats each"
        )
