"""The line to which a failure of `lab check` points."""

from collections.abc import Sequence
from dataclasses import replace

from lab.formats.changed_lines import Lines
from lab.model.result import Edit, Failure, Verdict
from lab.study.inputs import PolicyLike
from lab.study.variants import Bench, policy_files


def located(verdicts: list[Verdict], bench: Bench, policies: Sequence[PolicyLike], edits: list[Edit]) -> list[Verdict]:
    """Gives each failure the line that changed its queue, else any that changed, else that which declares the queue."""
    if not bench.base and not any(each.queue for verdict in verdicts for each in verdict.details):
        return verdicts
    lines = Lines([*bench.inputs.files, *policy_files(policies)])
    own = lines.since(Lines(bench.base.files)) if bench.base else []
    edits += own

    def placed(failure: Failure) -> Failure:
        if edit := min(own, key=lambda each: each.queue != failure.queue, default=None):
            return replace(failure, file=edit.file, line=edit.line)
        place = lines.of_queue(failure.queue) if failure.queue else None
        return replace(failure, file=place[0], line=place[1]) if place else failure

    return [replace(each, details=tuple(map(placed, each.details))) for each in verdicts]
