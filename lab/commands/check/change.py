"""The change that `lab check` judges: its edits, and the line to which a failure points."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lab.commands.change.lines import NODES, POLICY, QUEUES, Difference, Lines, part_of
from lab.commands.change.of_manifests import IMAGE
from lab.commands.check.unjudged import CONFIGURATIONS, Pair, Sides, of_edit, of_missing_sides
from lab.commands.inputs import PolicyLike
from lab.commands.variants import Experiment, Variant, policy_files
from lab.formats.compared_values import Keys
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.table_kinds import table_in
from lab.model.caveats import Caveat
from lab.model.result import HIDDEN, Edit, Failure

_LARGEST = 2**22  # bytes; a larger trace is not read twice for a cluster that --cluster may replace


class Change:
    def __init__(self, experiment: Experiment, policies: Sequence[PolicyLike]) -> None:
        self._experiment, self._policies = experiment, policies
        self._unjudged: set[Keys] = set()
        self._of_flags: dict[Edit, None] = {}

    @property
    def edits(self) -> list[Edit]:
        listed = [
            replace(each.edit, judged=each.keys not in self._unjudged)
            for each in self._differences
            if each.keys in self._unjudged or (each.is_outermost and _is_read(each))
        ]
        return [*listed, *self._of_flags]

    def caveats(self, pair: Pair) -> Iterator[tuple[Caveat, Edit | None]]:
        """Yields the caveats of a case, each with the edit that it is about."""
        self._of_flags |= dict.fromkeys(self._flags(pair))
        for each in self._differences:
            if caveat := of_edit(each, self._sides, pair):
                self._unjudged.add(each.keys)
                yield caveat, each.edit
        is_unchanged = not (self._of_flags or any(map(_is_read, self._differences)))
        yield from ((each, None) for each in of_missing_sides(self._sides, pair, is_unchanged))

    def located(self, failure: Failure) -> Failure:
        """Points a failure at the line that changed its queue, or any changed line, or the queue's declaration."""
        if failure.accept:
            return failure
        edits = [each for each in self.edits if each.line]
        if edit := min(edits, key=lambda each: (each.queue != failure.queue, not each.judged), default=None):
            return replace(failure, file=edit.file, line=edit.line)
        place = self._now.of_queue(failure.queue) if failure.queue else None
        return replace(failure, file=place[0], line=place[1]) if place else failure

    @cached_property
    def _now(self) -> Lines:
        inputs = self._experiment.inputs
        own = [each for each in inputs.source.files if self._describes_the_cluster(each)]
        lines = Lines([*inputs.cluster.files, *policy_files(self._policies)])
        lines.fill_in(Lines(own), but={*inputs.cluster.gives, *inputs.cluster.deleted, *JOB_KINDS})
        return lines

    def _describes_the_cluster(self, path: Path) -> bool:
        """Whether one of the trace's own files describes the cluster."""
        inputs = self._experiment.inputs
        if not inputs.source.scenarios:
            return path.suffix == ".conf" or table_in(path) not in ("jobs", None)
        return not (inputs.cluster.files and path.is_file() and path.stat().st_size > _LARGEST)

    @cached_property
    def _sides(self) -> Sides:
        base = self._experiment.base
        assert base is not None
        return Sides(self._experiment.inputs, base, self._now, Lines(base.files))

    @cached_property
    def _differences(self) -> list[Difference]:
        if not (base := self._experiment.base):
            return []
        now, then, inputs = self._now, self._sides.then, self._experiment.inputs
        of_the_trace = set() if base.is_earlier_trace else set(inputs.source.files) - set(inputs.cluster.files)
        replaced = base.replaced(now, then) - of_the_trace

        def is_new(keys: Keys) -> bool:
            part, file = part_of(keys), now.files[keys]
            if part in (NODES, QUEUES):
                return part in then.parts or (base.is_whole and file not in of_the_trace)
            return file in replaced or keys[:2] in then.values

        found = now.since(then, set(filter(is_new, now.values)))
        return [each for each in found if each.after or each.keys[0] not in JOB_KINDS]

    def _flags(self, pair: Pair) -> Iterator[Edit]:
        """The edits that come from flags, and not from files."""
        experiment, case = self._experiment, pair.case
        kept = experiment.inputs_of(Variant(case.choice, is_base=True)).settings
        for each in (each for each in experiment.inputs.settings if each not in kept):
            yield Edit("--set", 0, each.written, None, None, "")
        is_listed = any(each.keys[0] in CONFIGURATIONS or each.keys[-1] == IMAGE for each in self._differences)
        if not (is_listed or pair.policy_then.decides_as(case.policy)):
            names = pair.policy_then.name, case.policy.name
            yield Edit("--against", 0, POLICY, None, *(names if names[0] != names[1] else (HIDDEN, HIDDEN)))


def _is_read(edit: Difference) -> bool:
    """Whether the lab reads the edited value. It reads a flavor's tolerations, but does not model all effects."""
    return edit.keys[0] == "ResourceFlavor" or not any(each and each.unmodelled for each in (edit.before, edit.after))
