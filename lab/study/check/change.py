"""The change that `lab check` judges: its edits, those of them that no run evaluates, and the line of a failure."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lab.formats.change.lines import NODES, POLICY, QUEUES, Difference, Lines, part_of
from lab.formats.change.of_manifests import IMAGE
from lab.formats.change.values import Keys
from lab.formats.detection import DOCUMENTS
from lab.formats.draft import WORKLOAD_CLASS
from lab.formats.kubernetes.controllers import is_release_of
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.table_kinds import table_in
from lab.model.caveats import Caveat, caveat_name
from lab.model.errors import InputError, quoted
from lab.model.kueue.table import LOCAL_QUEUE
from lab.model.policy import Policy
from lab.model.result import HIDDEN, Edit, Failure
from lab.model.units import parse_boolean
from lab.study.check.cases import Case
from lab.study.check.outcomes import Outcome
from lab.study.inputs import PolicyLike
from lab.study.variants import Bench, Variant, policy_files

_LARGEST = 2**22  # bytes; a larger trace is not read twice for a cluster that --cluster may replace
_MOST_QUEUES = 20
_CLASSES = {"PriorityClass": "", "WorkloadPriorityClass": WORKLOAD_CLASS}
_CONFIGURATIONS = ("ConfigMap", "Configuration", POLICY)


@dataclass(frozen=True)
class Pair:
    """One case, after the change and before it."""

    case: Case
    now: Outcome
    then: Outcome
    policy_then: Policy


class Change:
    def __init__(self, bench: Bench, policies: Sequence[PolicyLike]) -> None:
        self._bench, self._policies = bench, policies
        self._unjudged: set[Keys] = set()
        self._of_flags: dict[Edit, None] = {}

    @property
    def edits(self) -> list[Edit]:
        """Of what is neither modelled nor read by anything that is not, none is listed."""
        listed = [
            replace(each.edit, judged=each.keys not in self._unjudged)
            for each in self._differences
            if each.keys in self._unjudged or (each.is_outermost and not _is_of_no_account(each))
        ]
        return [*listed, *self._of_flags]

    def caveats(self, pair: Pair) -> Iterator[tuple[Caveat, Edit | None]]:
        """Each with the edit that it is about."""
        self._of_flags |= dict.fromkeys(self._flags(pair))
        for each in self._differences:
            if found := self._unjudged_by(each, pair):
                subject, why = found
                self._unjudged.add(each.keys)
                message = f"{each.edit.words}, and {why}"
                yield Caveat(f"edit:{caveat_name(subject)}", subject, message), each.edit
        yield from ((each, None) for each in self._without_base(pair))

    def located(self, failure: Failure) -> Failure:
        """At the line that changed its queue, else any that changed, else that which declares the queue."""
        if failure.file or (failure.accept and not failure.queue):
            return failure
        edits = [each for each in self.edits if each.line]
        if edit := min(edits, key=lambda each: (each.queue != failure.queue, not each.judged), default=None):
            return replace(failure, file=edit.file, line=edit.line)
        place = self._now.of_queue(failure.queue) if failure.queue else None
        return replace(failure, file=place[0], line=place[1]) if place else failure

    @cached_property
    def _now(self) -> Lines:
        inputs = self._bench.inputs
        own = [each for each in inputs.source.files if self._describes_the_cluster(each)]
        lines = Lines([*inputs.cluster.files, *policy_files(self._policies)])
        lines.fill_in(Lines(own), but={*inputs.cluster.gives, *inputs.cluster.deleted, *JOB_KINDS})
        return lines

    @cached_property
    def _then(self) -> Lines:
        return Lines(self._bench.base.files if self._bench.base else ())

    def _describes_the_cluster(self, path: Path) -> bool:
        """Of the trace's own files."""
        inputs = self._bench.inputs
        if not inputs.source.scenarios:
            return path.suffix == ".conf" or table_in(path) not in ("jobs", None)
        return not (inputs.cluster.files and path.is_file() and path.stat().st_size > _LARGEST)

    @cached_property
    def _differences(self) -> list[Difference]:
        if not (base := self._bench.base):
            return []
        now, then = self._now, self._then
        files, given = base.replaced(now, then), then.parts | ({QUEUES} if base.is_whole else set())

        def is_new(keys: Keys) -> bool:
            part = part_of(keys)
            return part in given if part in (NODES, QUEUES) else now.files[keys] in files

        found = now.since(then, set(filter(is_new, now.values)))
        return [each for each in found if each.after or each.keys[0] not in JOB_KINDS]

    def _flags(self, pair: Pair) -> Iterator[Edit]:
        """The edits that stand in no file."""
        bench, case = self._bench, pair.case
        kept = bench.inputs_of(Variant(case.choice, is_base=True)).settings
        for each in (each for each in bench.inputs.settings if each not in kept):
            yield Edit("--set", 0, each.written, None, None, "")
        is_listed = any(each.keys[0] in _CONFIGURATIONS or each.keys[-1] == IMAGE for each in self._differences)
        if not (is_listed or pair.policy_then.decides_as(case.policy)):
            names = pair.policy_then.name, case.policy.name
            yield Edit("--against", 0, POLICY, None, *(names if names[0] != names[1] else (HIDDEN, HIDDEN)))

    def _unjudged_by(self, edit: Difference, pair: Pair) -> tuple[str, str] | None:
        """What the edit is of, and why the two runs say nothing about it."""
        kind, value = edit.keys[0], edit.after or edit.before
        unmodelled = next((each for each in (edit.after, edit.before) if each and each.unmodelled), None)
        if unmodelled:
            readers = (*pair.now.caveats, *pair.then.caveats)
            is_idle = unmodelled.read_by and not any(re.search(unmodelled.read_by, each) for each in readers)
            is_gone = not edit.after and not edit.is_outermost  # with its whole object, and that is modelled
            return None if is_idle or is_gone else (unmodelled.unmodelled or "", "the lab does not model its effect")
        if not (value and edit.is_outermost):
            return None
        if kind in _CLASSES:
            return self._of_class(edit, pair)
        if kind == LOCAL_QUEUE:
            return self._of_local_queue(edit, pair)
        if edit.keys[-1] == IMAGE and kind == "Deployment":
            return _of_version(edit, pair)
        if kind in _CONFIGURATIONS and pair.case.policy.decides_as(pair.policy_then) and self._has_other_policy:
            return "configuration", f"the jobs ran under {pair.case.policy.name}, which does not use it"
        return None

    @cached_property
    def _has_other_policy(self) -> bool:
        """Whether the cluster's own configuration has changed in what it means, and not only in its spelling."""
        inputs, base = self._bench.inputs, self._bench.base
        choices = [each.policy for each in (inputs.cluster, base.cluster)] if base else []
        with contextlib.suppress(InputError):
            now, then = (each and inputs.policy(each) for each in choices)
            return not now.decides_as(then) if now and then else now is not then
        return True

    def _of_class(self, edit: Difference, pair: Pair) -> tuple[str, str] | None:
        kind, name = edit.keys[:2]
        named, is_manifests = pair.now.names.classes, self._bench.inputs.source.format == DOCUMENTS
        defaults = (lines.values.get((kind, name, "globalDefault")) for lines in (self._now, self._then))
        is_default = any(parse_boolean(each.text) for each in defaults if each)
        if len(edit.keys) == 2 and not edit.after and not named.isdisjoint((name, _CLASSES[kind] + name)):
            return kind, "a cluster would refuse the jobs that name it"
        if is_default and None in named and not is_manifests:
            return kind, "the trace does not say which jobs had the default class"
        # Tables hold no classes, so beside a base of tables each would seem new.
        is_new = len(edit.keys) == 2 and not edit.before and not any(map(table_in, set(self._then.files.values())))
        if named <= {None} and not (is_new or is_manifests):
            return kind, "no job of the trace names a class; import the history again, or add a column priority_class"
        return None

    def _of_local_queue(self, edit: Difference, pair: Pair) -> tuple[str, str] | None:
        name, names = edit.keys[1], pair.then.names
        target = self._then.values.get((LOCAL_QUEUE, name, "spec", "clusterQueue"))
        if target and target.text in names.queues_without_local:
            return LOCAL_QUEUE, f"the jobs of queue {target.text} name no LocalQueue; add a column local_queue"
        is_removed = len(edit.keys) == 2 and not edit.after
        if (
            is_removed
            and name in names.local_queues
            and f"{LOCAL_QUEUE}/{name}" not in self._bench.inputs.cluster.deleted
        ):
            return LOCAL_QUEUE, "Kueue would admit none of its jobs"
        return None

    def _without_base(self, pair: Pair) -> Iterator[Caveat]:
        """Where today's files stand on both sides."""
        base = self._bench.base
        assert base is not None
        is_unchanged = not (self._of_flags or any(not _is_of_no_account(each) for each in self._differences))
        added = {part_of(keys) for keys, file in self._now.files.items() if file in base.added}
        has_queues = QUEUES in self._now.parts or base.now.has_queues
        if has_queues and not (base.then.has_queues or base.is_whole) and (is_unchanged or QUEUES in added):
            yield _lacking(QUEUES)
        if NODES in added and not base.then.nodes:
            yield _lacking(NODES)
        for queue in pair.then.names.missing_queues[:_MOST_QUEUES]:
            message = f"the base has no queue {quoted(queue)}, so its jobs have no waits to be compared with"
            yield Caveat(f"no-base-queue:{caveat_name(queue)}", f"the base of queue {queue}", message)


def _lacking(part: str) -> Caveat:
    message = (
        f"the base has no {part}, so today's are compared with themselves; if their file was renamed, give the old "
        "one with --against"
    )
    return Caveat(f"no-base-{part}", f"the base's {part}", message)


def _of_version(edit: Difference, pair: Pair) -> tuple[str, str] | None:
    """Each side must have run under the very release that its image names."""
    sides = ((edit.before, pair.policy_then), (edit.after, pair.case.policy))
    if all(value and is_release_of(value.text, policy) for value, policy in sides):
        return None
    return "scheduler version", "the jobs did not run under both of these versions"


def _is_of_no_account(edit: Difference) -> bool:
    """Unless it is found to be unjudged. A flavor's tolerations are read, too."""
    return any(each and each.unmodelled for each in (edit.before, edit.after)) and edit.keys[0] != "ResourceFlavor"
