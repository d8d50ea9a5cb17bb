"""`lab fuzz`, a paragraph for each cause."""

from lab.model.result import FuzzFinding, FuzzResult
from lab.model.units import counted, format_seconds
from lab.report.screen import Screen

MOST_LINES = 30
_SHOWN_FROM = ("nodes:", "queues:", "manifests:", "jobs:")


def print_fuzz(result: FuzzResult) -> None:
    screen = Screen()
    for finding in result.found:
        is_exact = sum(each.invariant == finding.invariant for each in result.found) == 1
        how_often = f"{finding.count:,} of {counted(result.traces, 'trace')}"
        _print_finding(screen, finding, f"in {how_often}" if is_exact else f"in about {how_often}")
    under = f"under {result.policy}" + (f" against {result.against}" if result.against else "")
    searched = f"in {counted(result.traces, 'trace')} {under}, in {format_seconds(result.seconds)}"
    if result.found:
        repeat = f"; `lab check{' --allow-code' if result.has_code else ''}` repeats each"
        screen.line((f"{counted(len(result.found), 'finding')} {searched}", "bold red"), repeat)
    else:
        screen.line((f"Nothing found {searched}", "green"))
    if kept := [name for name, count in result.broken.items() if not count]:
        screen.line((f"Held in every trace: {', '.join(kept)}", "dim"))
    if result.trace_file:
        screen.line(f"{'The trace is' if result.traces == 1 else 'The traces are'} in {result.trace_file}")


def _print_finding(screen: Screen, finding: FuzzFinding, how_often: str) -> None:
    screen.line((finding.invariant, "bold red"), (f"  {how_often}", "dim"))
    screen.line(f"  {finding.message}")
    lines = finding.scenario_text.splitlines()
    first = next(index for index, line in enumerate(lines) if line in _SHOWN_FROM)
    entries = lines[first : lines.index("expect:")]
    for line in entries if len(entries) <= MOST_LINES else entries[entries.index("jobs:") :]:
        screen.line((f"    {line}", "cyan"))
    if finding.mended_in:
        screen.line(("  mended: ", "dim"), f"from {finding.mended_in} on")
    if finding.switches:
        screen.line(("  switch: ", "dim"), " ".join(f"--set {each}" for each in finding.switches))
    screen.line(("  see:    ", "dim"), finding.scenario)
    screen.line()
