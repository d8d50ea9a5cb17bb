"""`lab check`, a line for each scenario and policy."""

from lab.model.result import CheckResult
from lab.report.screen import Screen

MOST_PASSES = 40
MOST_FAILURES = 10


def print_check(result: CheckResult) -> None:
    screen, passed = Screen(), sum(verdict.ok for verdict in result.verdicts)
    for verdict in result.verdicts:
        if not verdict.ok:
            screen.line(("FAIL", "bold red"), f" {verdict.name} under {verdict.policy}", (f"  {verdict.file}", "dim"))
            for failure in verdict.details[:MOST_FAILURES]:
                screen.line(f"     {failure.message}")
                for words, style in ((failure.example, "dim"), (failure.explain, "cyan")):
                    if words:
                        screen.line((f"       {words}", style))
            if len(verdict.failures) > MOST_FAILURES:
                screen.line(
                    (f"     and {len(verdict.failures) - MOST_FAILURES} more; --format json has them all", "dim")
                )
        elif passed <= MOST_PASSES:
            screen.line(("ok  ", "green"), f" {verdict.name} under {verdict.policy}")
    for edit in () if result.ok else result.edits[:MOST_FAILURES]:
        screen.line((f"{edit.file}:{edit.line}: ", "bold"), edit.words)
    screen.line((f"{passed:,} passed, {len(result.verdicts) - passed:,} failed", "green" if result.ok else "bold red"))
