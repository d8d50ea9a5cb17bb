"""The change that `lab check` judges: its edits, those that no run can judge, and the line that a failure points to."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lab.commands.change.base import Base
from lab.commands.change.lines import IMAGE, NODES, POLICY, QUEUES, Difference, Lines, part_of
from lab.commands.check.cases import Case
from lab.commands.check.outcomes import Outcome
from lab.commands.inputs import Inputs, PolicyLike
from lab.commands.variants import Experiment, Variant, policy_files
from lab.formats.compared_values import Keys
from lab.formats.detection import DOCUMENTS
from lab.formats.folders import table_in
from lab.formats.kubernetes.controllers import version_in
from lab.formats.kubernetes.kinds import JOB_KINDS
from lab.formats.kubernetes.namespaces import QUEUE_ANNOTATION
from lab.formats.raw_trace import WORKLOAD_CLASS
from lab.model.errors import InputError, quoted
from lab.model.kueue.objects import LOCAL_QUEUE
from lab.model.namespaces import DEFAULT_NAMESPACE, LIMIT_RANGE, RESOURCE_QUOTA
from lab.model.policy import Policy
from lab.model.result import HIDDEN, Edit, Failure
from lab.model.trace import DEFAULT_QUEUE, Caveat, caveat_name
from lab.model.units import CPU, MEMORY, parse_amount, parse_boolean

CONFIGURATIONS = ("ConfigMap", "Configuration", POLICY)
_CLASSES = {"PriorityClass": "", "WorkloadPriorityClass": WORKLOAD_CLASS}
_MOST_QUEUES = 20

Cause = tuple[str, str]
"""The subject of an edit, and the reason why it cannot be judged."""


@dataclass(frozen=True)
class Pair:
    """One case, after the change and before it."""

    case: Case
    now: Outcome
    then: Outcome
    policy_then: Policy


@dataclass
class Sides:
    """The files, after the change and before it."""

    inputs: Inputs
    base: Base
    now: Lines
    then: Lines

    @cached_property
    def has_other_policy(self) -> bool:
        """Whether the cluster's own configuration has changed in what it means, and not only in its spelling."""
        with contextlib.suppress(InputError):
            now, then = (each.policy and self.inputs.policy(each.policy) for each in (self.base.now, self.base.cluster))
            return not now.decides_as(then) if isinstance(now, Policy) and isinstance(then, Policy) else now != then
        return True


def of_edit(edit: Difference, sides: Sides, pair: Pair) -> Caveat | None:
    cause = _cause(edit, sides, pair)
    return Caveat(f"edit:{caveat_name(cause[0])}", cause[0], f"{edit.edit.words}, and {cause[1]}") if cause else None


def _cause(edit: Difference, sides: Sides, pair: Pair) -> Cause | None:
    kind = edit.keys[0]
    if (kind, *edit.keys[2:]) == ("Namespace",):
        return None if edit.after else _of_deleted_namespace(edit.keys[1], sides)
    if any(each and each.unmodelled for each in (edit.before, edit.after)):
        return _of_unmodelled(edit, pair)
    if _depends_on_namespaces(edit) and pair.now.names.lacks_namespaces and not sides.inputs.source.scenarios:
        return kind, "some jobs of the trace name no namespace; add a column namespace"
    if not edit.is_outermost or edit.keys[-1] == "apiVersion":
        return None
    if kind in _CLASSES:
        return _of_class(edit, sides, pair)
    if kind == LOCAL_QUEUE:
        return _of_local_queue(edit, sides, pair)
    if kind == "Deployment" and edit.keys[-1] == IMAGE:
        return _of_version(edit, pair)
    if kind == "ConfigMap" and not edit.after and _lacks_its_configuration(sides):
        return "configuration", "the scheduler's Deployment stays, and would not start without it"
    if kind in CONFIGURATIONS and pair.case.policy.decides_as(pair.policy_then) and sides.has_other_policy:
        return "configuration", f"the jobs ran under {pair.case.policy.name}, which does not use it"
    if part_of(edit.keys) in (NODES, QUEUES) and not sides.inputs.source.scenarios:
        return _of_missing_column(edit, pair)
    return None


def _of_unmodelled(edit: Difference, pair: Pair) -> Cause | None:
    value = next(each for each in (edit.after, edit.before) if each and each.unmodelled)
    if value.read_by and not any(re.search(value.read_by, name) for name in (*pair.now.caveats, *pair.then.caveats)):
        return None
    is_gone = not edit.after and not edit.is_outermost  # with its whole object, and that is modelled
    if is_gone or (value.only_if_removed and edit.after):
        return None
    return value.unmodelled or "", "the lab does not model its effect"


def _depends_on_namespaces(edit: Difference) -> bool:
    """Whether it bounds or steers the jobs of a namespace other than `default`, however they are queued."""
    is_binding = edit.keys[0] in (LIMIT_RANGE, RESOURCE_QUOTA) or edit.keys[-1] == QUEUE_ANNOTATION
    return is_binding and edit.keys[1].partition("/")[0] != DEFAULT_NAMESPACE


def _of_deleted_namespace(name: str, sides: Sides) -> Cause | None:
    inside = (keys for keys in sides.now.values if len(keys) > 1 and keys[1].startswith(f"{name}/"))
    if any(keys[0] == LOCAL_QUEUE or keys[-1] == IMAGE for keys in inside):
        return "Namespace", "the LocalQueue or scheduler in it would be deleted with it"
    return None


def _lacks_its_configuration(sides: Sides) -> bool:
    now = sides.now.values
    return any(keys[-1] == IMAGE for keys in now) and not any(keys[0] in CONFIGURATIONS for keys in now)


def _of_class(edit: Difference, sides: Sides, pair: Pair) -> Cause | None:
    (kind, name), named, is_object = edit.keys[:2], pair.now.names.classes, len(edit.keys) == 2
    if is_object and not edit.after and not named.isdisjoint((name, _CLASSES[kind] + name)):
        return kind, "a cluster would refuse the jobs that name it"
    if sides.inputs.source.format == DOCUMENTS:
        return None
    defaults = (lines.values.get((kind, name, "globalDefault")) for lines in (sides.now, sides.then))
    if None in named and any(parse_boolean(each.text) for each in defaults if each):
        return kind, "the trace does not say which jobs had the default class"
    # Tables hold no classes, so beside a base of tables each would seem new.
    is_new = is_object and not edit.before and not any(map(table_in, set(sides.then.files.values())))
    if named <= {None} and not is_new:
        return kind, "no job of the trace names a class; import the history again, or add a column priority_class"
    return None


def _of_local_queue(edit: Difference, sides: Sides, pair: Pair) -> Cause | None:
    name, names = edit.keys[1], pair.then.names
    if {each.text for each in (edit.before, edit.after) if each} == {"None"}:  # the default of `stopPolicy`
        return None
    target = sides.then.values.get((LOCAL_QUEUE, name, "spec", "clusterQueue"))
    if target and target.text in names.queues_without_local:
        return LOCAL_QUEUE, f"the jobs of queue {target.text} name no LocalQueue; add a column local_queue"
    is_kept = f"{LOCAL_QUEUE}/{name}" not in sides.inputs.cluster.deleted
    if len(edit.keys) == 2 and not edit.after and name in names.local_queues and is_kept:
        return LOCAL_QUEUE, "Kueue would admit none of its jobs"
    return None


def _of_version(edit: Difference, pair: Pair) -> Cause | None:
    """A change of image is judged only if each side ran under exactly the release that its image names."""
    sides = ((edit.before, pair.policy_then), (edit.after, pair.case.policy))
    if all(value and policy.config.is_release(version_in(value.text) or "") for value, policy in sides):
        return None
    return "scheduler version", "the jobs did not run under both of these versions"


def _of_missing_column(edit: Difference, pair: Pair) -> Cause | None:
    """Finds an edit of queues, CPUs or memory that cannot be judged because the trace lacks that column."""
    names = pair.now.names
    if edit.edit.queue not in (None, DEFAULT_QUEUE) and names.queues == pair.then.names.queues == {DEFAULT_QUEUE}:
        return "queues", "no job of the trace names a queue; add a column queue"
    resource = next((each for each in (CPU, MEMORY) if each in edit.keys[2:] and each not in names.resources), None)
    if resource and not _gives_more(edit):
        return resource, f"no job of the trace asks for {resource}; add that column"
    return None


def _gives_more(edit: Difference) -> bool:
    """Whether the edit raises a node's capacity or a queue's limit."""
    if not (edit.before and edit.after):
        is_limit = part_of(edit.keys) == QUEUES and edit.edit.before != HIDDEN  # and no entry of a flavor
        return bool(edit.before if is_limit else edit.after)
    with contextlib.suppress(ValueError):
        return "guarantee" not in edit.keys and parse_amount(edit.after.text) >= parse_amount(edit.before.text)
    return False


def of_missing_sides(sides: Sides, pair: Pair, is_unchanged: bool) -> Iterator[Caveat]:
    """Yields a caveat where only one side of the change has nodes, queues or a policy."""
    yield from map(_without_base, _parts_on_both_sides(sides, pair, is_unchanged))
    for part in _parts_that_are_gone(sides):
        message = f"the base has {part}, and today's cluster has none; if their file is renamed, give it with --cluster"
        yield Caveat(f"no-{part}", f"today's {part}", message)
    for queue in pair.then.names.missing_queues[:_MOST_QUEUES]:
        message = f"the base has no queue {quoted(queue)}, so its jobs have no waits to be compared with"
        yield Caveat(f"no-base-queue:{caveat_name(queue)}", f"the base of queue {queue}", message)


def _parts_on_both_sides(sides: Sides, pair: Pair, is_unchanged: bool) -> Iterator[str]:
    """The parts that the base lacks: those in newly added files, and the queues if nothing else has changed."""
    base = sides.base
    added = {part_of(keys) for keys, file in sides.now.files.items() if file in base.added}
    has_queues = QUEUES in sides.now.parts or base.now.has_queues
    if not base.then.has_queues and (QUEUES in added or (has_queues and is_unchanged)):
        yield QUEUES
    if not base.then.nodes and NODES in added:
        yield NODES
    if isinstance(pair.case.choice, str | Path) and Path(pair.case.choice).name in base.absent:
        yield POLICY


def _parts_that_are_gone(sides: Sides) -> Iterator[str]:
    """The parts that only the base has. With `--cluster`, the trace's own count only if it is also the base."""
    base, inputs = sides.base, sides.inputs
    is_of_the_trace = base.is_earlier_trace or not inputs.cluster.files or set(base.files) & set(inputs.source.files)
    own = (sides.now.parts | ({NODES, QUEUES} if inputs.frames else set())) if is_of_the_trace else set()
    yield from sorted((base.then.gives & {NODES, QUEUES}) - base.now.gives - own)


def _without_base(part: str) -> Caveat:
    message = (
        f"the base has no {part}, so both runs use today's; if their file was renamed, give the old one with --against"
    )
    return Caveat(f"no-base-{part}", f"the base's {part}", message)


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
