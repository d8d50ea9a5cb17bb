"""What `lab explain`, `lab lint` and `lab fuzz` print in the terminal."""

import itertools
import shlex
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from lab.model.explanation import Cause, Explanation, JobEvent, Period
from lab.model.observations import ClusterMessage
from lab.model.result import CAUSE_VERDICTS, FuzzFinding, FuzzResult, LintResult
from lab.model.units import counted, format_amount, format_seconds, scale_of
from lab.report.screen import Screen, duration

MOST_HOLDERS, MOST_PERIODS, MOST_EVENTS = 5, 8, 24


def print_explanation(answer: Explanation) -> None:
    screen = Screen()
    if answer.job is None:
        _print_queue(screen, answer)
        return
    screen.line((answer.message, "bold"), (f"  (queue {answer.queue}, under {answer.policy})", "dim"))
    if answer.causes:
        _heading(screen, "Why")
    print_causes(screen, answer.causes, "  ")
    if answer.observed and answer.state == "waiting" and not answer.cluster_messages:
        screen.line(("  the dump has no message of the cluster's on it", "dim"))
    print_cluster_messages(screen, answer.cluster_messages, "  ")
    if answer.replays:
        _print_remedies(screen, answer)
    if answer.observed:
        print_present(screen, answer.clock_start, answer.at)
        return
    _heading(screen, "Timeline")
    _print_timeline(screen, answer)
    if answer.clock_start:
        screen.line((f"  0 s is {answer.clock_start} UTC", "dim"))


def print_present(screen: Screen, clock_start: str | None, at: float) -> None:
    """A dump does not say when it was taken, so its last change stands for that."""
    if clock_start:
        screen.line()
        present = datetime.fromisoformat(clock_start) + timedelta(seconds=at)
        screen.line((f"The snapshot's last change to a job or a pod was at {present:%Y-%m-%d %H:%M:%S} UTC.", "dim"))


def print_causes(screen: Screen, causes: Sequence[Cause], indent: str, is_awaiting: bool = False) -> None:
    for cause in causes:
        screen.line(indent + cause.message)
        if cause.holders:
            lead = "waits for one of these to end:" if is_awaiting and cause.holders_suffice else "held by"
            shown = _without_itself(cause) if is_awaiting and cause.holders_suffice else cause
            screen.line((f"{indent}  {lead} ", "dim"), _holders(shown))


def _without_itself(cause: Cause) -> Cause:
    others = tuple(each for each in cause.holders if each.job != cause.job) or cause.holders
    return replace(cause, holders=others, held_by=cause.held_by - len(cause.holders) + len(others))


def print_cluster_messages(screen: Screen, messages: Sequence[ClusterMessage], indent: str) -> None:
    for each in messages:
        screen.line((f"{indent}the cluster says: ", "cyan"), str(each))


def _heading(screen: Screen, title: str) -> None:
    screen.line()
    screen.line((title, "bold"))


def _print_queue(screen: Screen, answer: Explanation) -> None:
    screen.line((answer.message, "bold"))
    for resource, causes in itertools.groupby(answer.causes, lambda cause: cause.resource):
        _heading(screen, resource or "overall")
        for cause in causes:
            plugin = f"{cause.rule}: " if cause.rule in ("proportion", "capacity") else ""
            screen.line((f"  {cause.stage:<9} {plugin}", "dim"), cause.message.removeprefix(f"{resource}: "))


def _holders(cause: Cause) -> str:
    resource, shown = cause.resource or "", cause.holders[:MOST_HOLDERS]
    listed = [
        f"{each.job} ({format_amount(round(each.amount * scale_of(resource)), resource)}"
        + (f", a pod on {each.node})" if each.node else ")" if each.queue == cause.queue else f", queue {each.queue})")
        for each in shown
    ]
    return ", ".join(listed) + (f" and {cause.held_by - len(shown):,} more" if cause.held_by > len(shown) else "")


def _print_remedies(screen: Screen, answer: Explanation) -> None:
    _heading(screen, f"What would start it {'now' if answer.observed else 'by then'}")
    for remedy in answer.confirmed_edits:
        screen.line(f"  {remedy.message}")
        screen.line(("    " + " ".join(f"--set {shlex.quote(edit)}" for edit in remedy.set), "green"))
    if not answer.confirmed_edits:
        screen.line(f"  None of the edits that were tried lets it start ({counted(answer.replays, 'replay')}).")


def _print_timeline(screen: Screen, answer: Explanation) -> None:
    held = [each for each in answer.periods if each.state == "waiting" or each.rules]
    longest = sorted(held, key=lambda each: each.start - (float("inf") if each.end is None else each.end))
    events, half = answer.job_events, MOST_EVENTS // 2
    shown: list[JobEvent | Period] = [*events] if len(events) <= MOST_EVENTS else [*events[:half], *events[-half:]]
    shown += longest[:MOST_PERIODS]
    rows = sorted(
        ((each.time if isinstance(each, JobEvent) else each.start, each) for each in shown), key=lambda row: row[0]
    )
    times = [f"{time:.3f}".rstrip("0").rstrip(".") + " s" for time, _ in rows]
    width = max(map(len, times))
    for time, before, (_, each) in zip(times, ["", *times], rows, strict=False):
        margin = (f"  {'' if time == before else time:>{width}}  ", "dim")
        if isinstance(each, JobEvent):
            screen.line(margin, each.message)
            continue
        length = "from then on" if each.end is None else f"for {duration(each.end - each.start)}"
        verb = "waits" if each.state == "waiting" else "runs short of pods"
        is_told = each.reasons == answer.causes
        screen.line(margin, (f"{verb} {length}", "yellow"), (", as above" if is_told else "", "dim"))
        for cause in () if is_told else each.reasons:
            screen.line(" " * (width + 6) + cause.message)
    hidden = [(len(held) - MOST_PERIODS, "shorter periods"), (len(events) - MOST_EVENTS, "events")]
    if words := " and ".join(f"{count:,} {what}" for count, what in hidden if count > 0):
        screen.rest(words, "  ")


def print_lint(result: LintResult) -> None:
    screen = Screen()
    for finding in result.found:
        screen.line((f"{finding.file}:{finding.line}: ", "bold"), (finding.rule, "bold red"))
        screen.line(f"  {finding.problem}")
        screen.line(("  mend: ", "dim"), finding.mend)
        if finding.scenario:
            screen.line(("  see:  ", "dim"), finding.scenario)
        screen.line()
    under = ", ".join(result.policies)
    if result.ok:
        screen.line((f"No findings under {under}", "green"))
    else:
        findings = counted(len(result.found), "finding")
        repeat = "; `lab check` repeats each" if all(each.scenario for each in result.found) else ""
        screen.line((f"{findings} under {under}", "bold red"), repeat)


MOST_LINES = 30
_SHOWN_FROM = ("nodes:", "queues:", "manifests:", "jobs:")


def print_fuzz(result: FuzzResult) -> None:
    screen = Screen()
    for finding in result.found:
        is_exact = finding.cause or sum(each.invariant == finding.invariant for each in result.found) == 1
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
    title = f"{finding.invariant}: {finding.cause}" if finding.cause else finding.invariant
    screen.line((title + " (NEW)" * (finding.verdict == "new"), "bold red"), (f"  {how_often}", "dim"))
    screen.line(f"  {finding.message}")
    lines = finding.scenario_text.splitlines()
    first = next(index for index, line in enumerate(lines) if line in _SHOWN_FROM)
    entries = lines[first : lines.index("expect:")]
    for line in entries if len(entries) <= MOST_LINES else entries[entries.index("jobs:") :]:
        screen.line((f"    {line}", "cyan"))
    facts = {
        "it is": finding.verdict and ": ".join(filter(None, (CAUSE_VERDICTS[finding.verdict], finding.about))),
        "real": finding.confirmed_on and f"the cause was seen on {finding.confirmed_on}",
        "thread": finding.thread,
        "robust": finding.verdict and _robustness(finding),
        "avoid": finding.workaround,
        "mended": finding.mended_in and f"from {finding.mended_in} on",
        "switch": " ".join(f"--set {each}" for each in finding.switches),
        "see": finding.scenario,
    }
    for label, words in facts.items():
        if words:
            screen.line((f"  {label + ':':<8}", "dim"), words)
    screen.line()


def _robustness(finding: FuzzFinding) -> str:
    ties = "survives other orders of ties" if finding.survives_ties else "depends on the order of ties"
    return f"it {ties}, and {'survives' if finding.survives_delay else 'ends with'} a delay of the pods' exits"
