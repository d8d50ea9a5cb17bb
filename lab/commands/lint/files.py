"""Sorts the FILEs into policies, complete scenarios, and parts that are added to each of those scenarios."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from lab.commands.inputs import Named, PolicyLike
from lab.commands.lint import foreign
from lab.commands.verifier import MARK
from lab.diagnosis.lint_context import LintContext, SourceLocation, WrittenPolicy, only_trace
from lab.formats.clusters import Cluster, read_cluster
from lab.formats.column_maps import Reading
from lab.formats.detection import logs_in, recognised
from lab.formats.documents import Place, read_documents
from lab.formats.edits import edited
from lab.formats.files import bundled, bundled_folder, exists, first_bytes, reading
from lab.formats.flags import Setting
from lab.formats.folders import documents_of, kind_of_table, tables_at, tables_in
from lab.formats.frames import Frames, TraceLike, opened
from lab.formats.kubernetes.controllers import conf_in, holds_configuration
from lab.formats.kubernetes.manifests import is_manifest, items_of
from lab.formats.kubernetes.schedulers import ImpliedPolicy, prevailing
from lab.formats.kueue.validation import refuse_as_kueue_does
from lab.formats.python_policies import is_python
from lab.formats.raw_trace import RawTrace, SourceTable, for_each_trace, trace_ids
from lab.formats.rendering import KUSTOMIZATIONS, kustomization_in, refuse_chart
from lab.formats.resolve import resolve
from lab.formats.scenarios import scenarios_in
from lab.formats.sniff import DOCUMENT_SUFFIXES, FileHead
from lab.formats.sources import find, open_source
from lab.formats.trace_folders import read_cluster_tables
from lab.model.errors import InputError
from lab.model.kueue.table import KUEUE_KINDS
from lab.model.policy import DEFAULT_POLICY
from lab.model.scenario import PolicyChoice
from lab.model.trace import Notes
from lab.schedulers.policies import beside, named_choice, places_in, read_policy
from lab.schedulers.registry import scheduler_named


def policies_to_lint(
    files: Sequence[PolicyChoice],
    usual: PolicyChoice | None,
    named: PolicyLike | None,
    settings: Sequence[Setting],
    fallback: SourceLocation,
) -> Iterator[WrittenPolicy]:
    """Yields every policy that the files give. `usual` is the cluster's own, and `named` is that of `-p`.

    A file replaces a bundled policy of the same scheduler, and inherits its version if it states none.
    """
    choice = (usual or named_choice(DEFAULT_POLICY)) if named is None else named_choice(named)
    is_name = isinstance(choice.written, str) and choice.written in bundled("policies")
    is_assumed = named is None and is_name and (usual is None or isinstance(usual, ImpliedPolicy))
    base = read_policy(choice) if is_name and not is_assumed and files else None
    gives_way = is_assumed and bool(files)
    deployed = usual.under if usual and named is None else None
    for each in (beside(named_choice(deployed), each) if deployed else each for each in files):
        edits = list(settings)
        if base and read_policy(each).scheduler == base.scheduler:
            gives_way = True
            inherited = scheduler_named(base.scheduler).linter().inherited_keys(base)
            for key in (key for key in inherited if key not in places_in(each)):
                edits.insert(0, Setting(f"policy.{key}={inherited[key]}", "policy", key, inherited[key]))
        yield _written(each, edits, fallback)
    if not gives_way:
        yield replace(_written(choice, settings, fallback), is_assumed=is_assumed)


def _written(choice: PolicyChoice, settings: Sequence[Setting], fallback: SourceLocation) -> WrittenPolicy:
    policy, edited_keys = read_policy(choice, settings), {each.path for each in settings if each.section == "policy"}
    places = {
        key: place
        for key, place in places_in(choice).items()
        if key not in edited_keys and exists(Path(place.file)) and Path(place.file).parent != bundled_folder("policies")
    }
    is_file = isinstance(choice.written, str) and choice.written not in bundled("policies")
    if choice.file == "-p":
        return WrittenPolicy(policy, SourceLocation(choice.written, 1) if is_file else fallback, places)
    return WrittenPolicy(policy, SourceLocation(choice.file, choice.line or 1), places)


_POLICY_KEYS = {"scheduler", "discipline", "extends", "tiers", "actions"}
_SCENARIO_KEYS = {"nodes", "queues", "jobs", "manifests", "policy", "changes"}
_TABLES = ("jobs", "nodes", "queues", "changes", "objects")


@dataclass(frozen=True)
class _Piece:
    written: RawTrace
    policies: Sequence[PolicyChoice | None]
    """By trace."""


@dataclass
class _Files:
    cluster: Cluster
    how: Reading
    has_history: bool = False
    passed_over: set[Path] = field(default_factory=set)
    wholes: list[_Piece] = field(default_factory=list)
    parts: list[_Piece] = field(default_factory=list)
    manifests: list[Place] = field(default_factory=list)
    policies: list[PolicyChoice] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    seen: set[Path] = field(default_factory=set)

    def add(self, path: Path, is_named: bool = True) -> None:
        if path.resolve() in self.seen:
            return
        self.seen.add(path.resolve())
        if path.is_dir():
            self._add_folder(path, is_named)
        elif (is_named or path.suffix.lower() in (".conf", *DOCUMENT_SUFFIXES)) and (
            what := foreign.by_its_looks(path)
        ):
            self._pass_over(path, what)
        elif path.suffix.lower() == ".conf" or (is_named and is_python(path)):
            self.policies.append(_of_file(path))
        elif path.suffix.lower() in DOCUMENT_SUFFIXES and not (is_named and self._is_log(path)):
            self._add_file(path, is_named)
        elif is_named:
            self._add_tables(path, has_jobs=kind_of_table(path) not in ("nodes", "queues", "objects"))

    def usual(self, own: PolicyChoice | None) -> PolicyChoice | None:
        """The policy that a scenario runs under without `-p`."""
        return prevailing([*(part.policies[0] for part in self.parts), self.cluster.policy, own])

    def _is_log(self, path: Path) -> bool:
        file = FileHead(path)
        return recognised(file) is not None or bool(self.how.map and not file.is_document)

    def add_frames(self, frames: Frames) -> None:
        if "jobs" in frames.given or "duration" in frames.given.get(None, pl.DataFrame()).columns:
            self._add_history([frames])
        else:
            cluster = read_cluster([frames])
            self.parts.append(_Piece(cluster.supply(RawTrace(trace_ids())), [cluster.policy]))

    def _add_folder(self, folder: Path, is_named: bool) -> None:
        if is_named:
            refuse_chart(folder)
        if is_named and (kustomization := kustomization_in(folder)):
            self._add_manifests(documents_of(kustomization))
            return
        if tables := tables_in(folder):
            self._add_tables(folder, has_jobs="jobs" in tables)
        logs = [each for each in logs_in(folder, self.how) if each not in tables.values()]
        if logs and is_named and "jobs" not in tables:
            self._add_history(logs)
            self.seen.update(each.resolve() for each in logs)
        else:
            self.warnings += [f"{each}: this is another system's log; name it to lint its jobs" for each in logs]
        with reading(folder):
            inside = sorted(each for each in folder.iterdir() if not each.name.startswith("."))
        for path in inside:
            is_ours = path.is_file() and MARK.encode() in first_bytes(path, 2 * len(MARK))
            if not is_ours and path not in (*tables.values(), *logs) and not (path.is_dir() and path.is_symlink()):
                self.add(path, is_named=False)

    def _add_tables(self, path: Path, has_jobs: bool) -> None:
        if not has_jobs:
            written, _, policy = read_cluster_tables(tables_at(path))
            self.parts.append(_Piece(written, [policy]))
        else:
            self._add_history([path])

    def _add_history(self, names: Sequence[Path | Frames]) -> None:
        source, self.has_history = open_source(names, self.how), True
        if len(source.parts) > 1 or len(source.parts[0].ids) > 1:
            raise InputError(f"{source.name}: this holds many traces; lint the files of their cluster instead")
        self.parts.append(_Piece(source.parts[0].read(), [source.policy]))

    def _pass_over(self, path: Path, what: str) -> None:
        self.passed_over.add(path.resolve())
        self.warnings.append(f"{path}: this is {what}, and is not linted")

    def _add_file(self, path: Path, is_named: bool) -> None:
        try:
            documents = read_documents(path)
        except InputError:
            if not (what := foreign.if_unreadable(path)):
                raise
        else:
            what = foreign.by_its_content(path, documents)
        if what:
            self._pass_over(path, what)
        else:
            self._add_documents(path, documents, is_named)

    def _add_documents(self, path: Path, documents: list[Place], is_named: bool) -> None:
        scenarios = [each for each in documents if not is_manifest(each)]
        keys = {key for each in scenarios if isinstance(each.value, dict) for key in each.value}
        if documents and not scenarios:
            self._add_manifests(documents)
        elif len(documents) == 1 and keys & _POLICY_KEYS and not keys & _SCENARIO_KEYS:
            self.policies.append(_of_file(path))
        elif not is_named and (not keys & _SCENARIO_KEYS or "kinds" in keys):
            self._pass_over(path, foreign.UNRELATED)
        else:
            piece = self.read(documents, path)
            of_kueue = piece.written.objects.frame.filter(pl.col("kind").is_in(KUEUE_KINDS))
            has_queues = bool(piece.written.queues.frame.height or of_kueue.height)
            is_whole = len(scenarios) > 1 or has_queues + len(keys & {"nodes", "jobs"}) > 1
            (self.wholes if is_whole else self.parts).append(piece)

    def _add_manifests(self, documents: Sequence[Place]) -> None:
        for each in documents:
            refuse_as_kueue_does(each)
            if isinstance(each.value, dict) and each.value.get("kind") == "List":
                self._add_manifests(items_of(each.at("items")))
            elif isinstance(each.value, dict) and (holds_configuration(each) or conf_in(each)):
                self.policies.append(PolicyChoice(each.value, each.file, each.line, each.keys, Path(each.file).parent))
            else:
                self.manifests.append(each)

    def read(self, documents: Sequence[Place], path: Path) -> _Piece:
        scenarios, written = scenarios_in(documents, path, self.cluster.priority_classes)
        return _Piece(written, [each.policy for each in scenarios])


def read_contexts(
    names: Sequence[TraceLike],
    policy: PolicyLike | None,
    cluster: Sequence[TraceLike],
    settings: Sequence[Setting],
    how: Reading,
) -> tuple[list[LintContext], list[str]]:
    """Returns a context for each cluster under each of its policies, and the warnings from reading them."""
    files = _Files(read_cluster(list(map(opened, cluster))), how)
    paths = [each if isinstance(each, Frames) else _find(each) for each in map(opened, names)]
    for path in paths:
        if isinstance(path, Frames):
            files.add_frames(path)
        else:
            files.add(path)
    if how.flags and not files.has_history:
        raise InputError(f"{how.flags[0]}: this goes with a table of jobs, and there is none; leave it out")
    if files.manifests:
        files.parts.append(files.read(files.manifests, Path(files.manifests[0].file)))
    if paths and all(isinstance(path, Path) and path.resolve() in files.passed_over for path in paths):
        if policy is None and not cluster:
            return [], files.warnings
    elif not (files.wholes or files.parts or files.policies):
        raise InputError(
            f"{', '.join(map(str, names)) or 'FILE'}: there is nothing to lint; "
            "name a scenario, manifests, a scheduler's configuration or a policy"
        )
    contexts, warnings = list[LintContext](), [*files.warnings, *files.cluster.warnings]
    wholes = files.wholes or [_Piece(RawTrace(trace_ids()), [None])]
    misses: dict[str, int] = {}

    def may_be_elsewhere(setting: Setting) -> bool:
        misses[setting.written] = misses.get(setting.written, 0) + 1
        return misses[setting.written] < len(wholes)

    for whole in wholes:
        written = edited(files.cluster.supply(_joined(whole.written, files.parts)), settings, may_be_elsewhere)
        pairs = [
            (number, chosen)
            for number, own in zip(written.ids, whole.policies, strict=True)
            for chosen in policies_to_lint(
                files.policies, files.usual(own), policy, settings, SourceLocation(str(paths[0]), 1)
            )
        ]
        contexts += _resolved(written, pairs, warnings)
    return contexts, warnings


def _resolved(
    written: RawTrace, pairs: Sequence[tuple[int, WrittenPolicy]], warnings: list[str]
) -> Iterator[LintContext]:
    """Resolves each pair of a trace and a policy. What is ignored depends on whether quota objects are read."""
    for with_objects in (False, True):
        if not (own := [each for each in pairs if each[1].policy.traits.uses_quota_objects == with_objects]):
            continue
        trace = resolve(written.only(sorted({number for number, _ in own})), with_objects)
        warnings += trace.notes.warnings
        for number, chosen in own:
            config = chosen.policy.config
            warnings += [each for each in config.all_warnings if each not in config.overruled]
            unlimited = scheduler_named(chosen.policy.scheduler).linter().unlimited_at_zero
            yield LintContext(
                chosen=chosen,
                trace=only_trace(trace, number),
                written=written.only([number]),
                unlimited_at_zero=unlimited,
            )


def _find(name: Named) -> Path:
    if Path(name).name in KUSTOMIZATIONS and exists(Path(name)):  # as a hook hands it on; its folder is rendered
        return Path(name)
    is_bundled = isinstance(name, str) and name in bundled("policies") and not exists(Path(name))
    return bundled("policies")[str(name)] if is_bundled else find(name if isinstance(name, str) else Path(name))


def _of_file(path: Path) -> PolicyChoice:
    """The policy in a file, even if the file has the name of a bundled policy."""
    return PolicyChoice(f"./{path}" if str(path) in bundled("policies") else str(path), str(path), None, (), Path())


def _joined(whole: RawTrace, parts: Sequence[_Piece]) -> RawTrace:
    drafts, notes = [part.written for part in parts], Notes()
    for each in (whole, *drafts):
        notes.add(each.notes)
    tables = {}
    for table in _TABLES:
        shared = [getattr(each, table).with_columns(trace=pl.lit(None, pl.Int64)) for each in drafts]
        filled = [source_table for source_table in (getattr(whole, table), *shared) if source_table.frame.height]
        source_table = SourceTable.joined(filled) if filled else getattr(whole, table)
        tables[table] = source_table.holding(for_each_trace(source_table.frame, whole.ids))
    passed_over = [*whole.passed_over, *(replace(one, traces=None) for each in drafts for one in each.passed_over)]
    return replace(whole, notes=notes, passed_over=passed_over, **tables)  # type: ignore[arg-type]
