"""The verdicts of `lab check`: in the terminal, as JUnit XML, and as GitHub's annotations and summary."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lab.model.errors import InputError
from lab.model.metrics import METRICS
from lab.model.result import CANNOT_JUDGE, CheckResult, Failure, Verdict
from lab.report.page import markdown
from lab.report.page.blocks import Block, Folded, Heading, Item, Items, Note, Title
from lab.report.screen import Screen, figure
from lab.report.tables import Cell, Table
from lab.report.text import printable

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
    screen.line((_score(result), "green" if result.ok else "bold red"))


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
        screen.rest(f"{len(listed) - MOST_LISTED:,} more", indent)


_MOST_IN_SUMMARY = 20
_COLUMNS = ("wait_mean", "wait_p95", "never_started", "rejected")


def junit(result: CheckResult) -> str:
    """A suite for each file, and a case for each scenario and policy."""

    def add(parent: Element, tag: str, lines: list[str] | None = None, **given: object) -> Element:
        element = ElementTree.SubElement(parent, tag, {key: printable(value) for key, value in given.items()})
        element.text = None if lines is None else "\n".join(map(printable, lines))
        return element

    def counts(verdicts: list[Verdict]) -> dict[str, str]:
        return {"tests": str(len(verdicts)), "failures": str(sum(not each.ok for each in verdicts)), "errors": "0"}

    by_file: dict[str, list[Verdict]] = {}
    for verdict in result.verdicts:
        by_file.setdefault(verdict.file, []).append(verdict)
    root = Element("testsuites", {"name": "lab check", **counts(list(result.verdicts))})
    taken: set[str] = set()
    for file, verdicts in by_file.items():
        suite = add(root, "testsuite", None, name=file, **counts(verdicts))
        for verdict in verdicts:
            case = add(suite, "testcase", classname=file, name=_unused(printable(verdict.title), taken), file=file)
            if not verdict.ok:
                lines = [line for each in verdict.details for line in _lines(each)]
                add(case, "failure", lines, message=verdict.failures[0], type=verdict.details[0].kind)
            elif lines := list(_of_a_pass(result, verdict)):
                add(case, "system-out", lines)
    ElementTree.indent(root)
    return str(ElementTree.tostring(root, "us-ascii", xml_declaration=True), "ascii")


def _unused(name: str, taken: set[str]) -> str:
    """Makes a test case's name unique. CI systems merge cases of one name, and may keep only one that passed."""
    numbered = (f"{name} #{turn}" if turn > 1 else name for turn in itertools.count(1))
    taken.add(found := next(each for each in numbered if each not in taken))
    return found


def _of_a_pass(result: CheckResult, verdict: Verdict) -> Iterator[str]:
    yield from (f"worse: {each}" for each in verdict.worse)
    yield from (f"{each.position}: {each.words}" for each in result.edits[:_MOST_IN_SUMMARY])
    yield from (f"accepted {each.name}: {each.message}" for each in result.accepted)


def _lines(failure: Failure) -> list[str]:
    return [failure.message, *(f"  {each}" for each in (failure.example, failure.explain) if each)]


def annotations(result: CheckResult) -> Iterator[str]:
    """Yields GitHub's workflow commands. Users' text stays inside a command, so it cannot start another."""
    for verdict in result.verdicts:
        for each in verdict.details:
            file = Path(each.file or verdict.file)
            file = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
            place = {"file": file.as_posix(), "line": each.line or 1, "title": verdict.title}
            properties = ",".join(f"{key}={_escaped(printable(value), ':,')}" for key, value in place.items())
            message = "\n".join(printable(line.strip()) for line in _lines(each))
            yield f"::error {properties}::{_escaped(message)}"
    passes = (line for each in result.verdicts if each.ok for line in _of_a_pass(result, each))
    if notice := "\n".join(map(printable, list(dict.fromkeys(passes))[: 3 * _MOST_IN_SUMMARY])):
        yield f"::notice title=lab check::{_escaped(notice)}"
    for warning in result.warnings[:_MOST_IN_SUMMARY]:
        yield f"::warning title=lab check::{_escaped(printable(warning))}"
    yield _score(result)


def _escaped(text: str, further: str = "") -> str:
    return text.translate({ord(each): f"%{ord(each):02X}" for each in "%\r\n" + further})


def _score(result: CheckResult) -> str:
    passed = sum(each.ok for each in result.verdicts)
    return f"{passed:,} passed, {len(result.verdicts) - passed:,} failed"


def append_summary(result: CheckResult, path: str) -> None:
    try:
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write("\n" + markdown.render(list(_summary(result)))[0])
    except OSError as error:
        raise InputError(f"GITHUB_STEP_SUMMARY: {path} cannot be written: {error.strerror or error}") from None


def _summary(result: CheckResult) -> Iterator[Block]:
    yield Title("lab check " + ("passed" if result.ok else "failed"), _score(result))
    shown = sorted((each for each in result.verdicts if not each.ok or each.figures), key=lambda each: each.ok)
    for verdict in shown[:_MOST_IN_SUMMARY]:
        yield Heading(f"{verdict.title}: {'ok' if verdict.ok else 'failed'}")
        failures = [
            Item("; ".join(filter(None, (each.message, each.example))), command=each.explain)
            for each in verdict.details
        ]
        yield from _listed(failures or [Item(each, "worse") for each in verdict.worse])
        if verdict.figures:
            yield _queues(verdict.figures, verdict.base)
    if len(shown) > _MOST_IN_SUMMARY:
        yield Note(f"And {len(shown) - _MOST_IN_SUMMARY:,} more.")
    if result.edits:
        yield Heading("What changed")
        yield from _listed([Item(each.words, each.position) for each in result.edits])
    if result.accepted:
        yield Heading("Accepted without being judged")
        yield Items([Item(each.message, each.name) for each in result.accepted])
    if result.warnings:
        yield Folded("Warnings", list(_listed([Item(each) for each in result.warnings])))


def _listed(items: list[Item]) -> Iterator[Block]:
    if len(items) > _MOST_IN_SUMMARY:
        yield Items([*items[:_MOST_IN_SUMMARY], Item(f"and {len(items) - _MOST_IN_SUMMARY:,} more")])
    elif items:
        yield Items(items)


def _queues(figures: dict[str, Any], base: dict[str, Any] | None) -> Table:
    """Those whose p95 wait grows most come first."""
    whole = ("(all)", figures["metrics"] | {"jobs": figures["jobs"]}, base["metrics"] if base else {})
    queues = [(name, own, base["queues"].get(name, {}) if base else {}) for name, own in figures["queues"].items()]
    queues.sort(key=lambda each: (each[2].get("wait_p95") or 0) - (each[1]["wait_p95"] or 0))

    def cell(name: str, now: dict[str, Any], then: dict[str, Any]) -> Cell:
        shown = METRICS[name].shown
        return Cell(
            shown(now[name]), f"was {shown(then[name])}" if then and shown(then[name]) != shown(now[name]) else ""
        )

    rows = [
        [Cell(name), Cell(figure(now["jobs"])), *(cell(each, now, then) for each in _COLUMNS)]
        for name, now, then in (whole, *queues[:_MOST_IN_SUMMARY])
    ]
    return Table(["queue", "jobs", *(METRICS[name].title for name in _COLUMNS)], rows)
