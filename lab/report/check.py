"""`lab check`, a line for each scenario and policy."""

from collections.abc import Sequence

from lab.model.result import CANNOT_JUDGE, CheckResult, Verdict
from lab.report.screen import Screen

MOST_PASSES = 40
MOST_LISTED = 10


def print_check(result: CheckResult) -> None:
    screen, passed = Screen(), sum(verdict.ok for verdict in result.verdicts)
    for verdict in result.verdicts:
        if not verdict.ok:
            _print_failures(screen, verdict)
        elif passed <= MOST_PASSES or verdict.worse:
            screen.line(("ok  ", "green"), f" {verdict.title}")
            _print_worse(screen, verdict)
    for edit in sorted(result.edits, key=lambda each: each.judged)[:MOST_LISTED]:
        screen.line((f"{edit.position}: ", "bold"), edit.words)
    _print_rest(screen, result.edits, "")
    for caveat in result.accepted:
        screen.line((f"accepted {caveat.name}: ", "yellow"), caveat.message)
    screen.line((f"{passed:,} passed, {len(result.verdicts) - passed:,} failed", "green" if result.ok else "bold red"))


def _print_failures(screen: Screen, verdict: Verdict) -> None:
    """Prints a verdict's failures. Every `cannot judge` is shown, since each needs its own `--accept`."""
    screen.line(("FAIL", "bold red"), f" {verdict.title}", (f"  {verdict.file}", "dim"))
    judged = [each for each in verdict.details if each.kind != CANNOT_JUDGE]
    for failure in judged[:MOST_LISTED]:
        screen.line(f"     {failure.message}")
        for words, style in ((failure.example, "dim"), (failure.explain, "cyan")):
            if words:
                screen.line((f"       {words}", style))
    _print_rest(screen, judged, "     ")
    for failure in verdict.details[len(judged) :]:
        screen.line(f"     {failure.message}")


def _print_worse(screen: Screen, verdict: Verdict) -> None:
    for words in verdict.worse[:MOST_LISTED]:
        screen.line(("     worse: ", "yellow"), words)
    _print_rest(screen, verdict.worse, "     ")
    if verdict.base and not verdict.worse:
        screen.line(("     no job fares worse than in the base", "dim"))


def _print_rest(screen: Screen, listed: Sequence[object], indent: str) -> None:
    if len(listed) > MOST_LISTED:
        screen.line((f"{indent}and {len(listed) - MOST_LISTED:,} more; --format json has them all", "dim"))
