"""Sorts the files below a folder into manifests, tables, scenarios, and other files that look like input."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lab.formats.documents import Place, parse_yaml, read_documents, top_keys
from lab.formats.files import reading, suffix_of
from lab.formats.kubernetes.kinds import JOB_KINDS, STANDING_KINDS, reader_of
from lab.formats.kubernetes.manifests import is_manifest, items_of, manifests_in
from lab.formats.raw_trace import PassedOver
from lab.formats.rendering import HELM_VALUES, KUSTOMIZATIONS, kustomization_in, kustomized, refuse_chart
from lab.formats.sniff import DOCUMENT_SUFFIXES, FileHead
from lab.formats.tables import LAYOUTS
from lab.model.errors import InputError, quoted
from lab.model.trace import JOB_CHANGES

_SUFFIXES = (".parquet", ".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json")
"""Of two files of one name, the earlier is read."""
_OF_QUEUES = re.compile(r"(capability|guarantee|deserved).*|weight|parent|reclaimable")
_OF_NODES = re.compile(r"resource:.*|nvidia\.com/gpu|gpu|cpu|memory|pods|gpumodel|labels|count")


def kind_of_table(path: Path, is_of_cluster: bool = False) -> str:
    """Which table a file holds. By default it is jobs, or nodes if it was given as a cluster."""
    file = FileHead(path)
    told = _stem(path) if _stem(path) in LAYOUTS else _by_columns(file)
    return told or ("nodes" if is_of_cluster and file.has_columns("name") else "jobs")


def table_in(path: Path) -> str | None:
    """Which table a file in a folder holds, or None if it is not a table."""
    if path.is_dir():
        is_parts = _stem(path) in LAYOUTS and (
            path.suffix == ".parquet" or (not path.suffix and any(path.glob("*.parquet")))
        )
        return _stem(path) if is_parts else None
    if suffix_of(path) not in _SUFFIXES or not path.is_file():
        return None
    if _stem(path) in LAYOUTS and _SUFFIXES.index(suffix_of(path)) <= _SUFFIXES.index(".tsv"):
        return _stem(path)
    try:
        return None if (file := FileHead(path)).is_document else _by_columns(file)
    except InputError:
        return None


def tables_in(folder: Path) -> dict[str, Path]:
    """For each kind, the file that has its name, or else the only one that has its columns."""
    with reading(folder):
        paths = [each for each in folder.iterdir() if not each.name.startswith(".")] if folder.is_dir() else []
    kinds = {path: table_in(path) for path in sorted(paths, key=reading_order)}
    found = {}
    for kind in LAYOUTS:
        own = [path for path in kinds if kinds[path] == kind]
        if chosen := [path for path in own if _stem(path) == kind] or (own if len(own) == 1 else []):
            found[kind] = chosen[0]
    return found


def tables_at(path: Path) -> dict[str, list[Path]]:
    """The tables of a `--cluster` argument: those in the folder, or the file itself."""
    if path.is_dir():
        return {kind: [each] for kind, each in tables_in(path).items()}
    return {kind_of_table(path, is_of_cluster=True): [path]}


def reading_order(path: Path) -> tuple[Path, str, int]:
    suffix = suffix_of(path)
    return path.parent, _stem(path), _SUFFIXES.index(suffix) if suffix in _SUFFIXES else len(_SUFFIXES)


def _stem(path: Path) -> str:
    return path.name.partition(".")[0].lower()


def _by_columns(file: FileHead) -> str | None:
    """Tells a table by its columns. The file's name breaks ties: `name,gpu` may list quotas or nodes."""
    if file.has_columns("submit", "duration"):
        return "jobs"
    if file.has_columns("manifest"):
        return "objects"
    if file.has_columns("at") and file.has_columns("set", *JOB_CHANGES, "add_node", "remove_node", least=1):
        return "changes"
    stem = _stem(file.path)
    for others in (cells - {"name", "trace", ""} for cells in file.headers if "name" in cells):
        if re.search("queue|quota", stem) or any(map(_OF_QUEUES.fullmatch, others)):
            return "queues"
        if others and (any if "node" in stem else all)(map(_OF_NODES.fullmatch, others)):
            return "nodes"
    return None


_SCENARIO_KEYS = {"nodes", "queues", "jobs", "manifests", "changes", "expect"}
_POLICY_KEYS = {"scheduler", "discipline", "extends"}
_SHEETS = (".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods")
_TEMPLATES = (".j2", ".jinja", ".tpl", ".tmpl", ".gotmpl", ".jsonnet", ".libsonnet", ".cue", ".tf")
_TEXTS = (*DOCUMENT_SUFFIXES, "", ".txt", *_TEMPLATES)
_NAMES_QUOTAS = re.compile(r"queue|quota|cohort|node")
_HOLDS_QUOTAS = re.compile(r"""^[\s"'{-]*(nominalQuota|capability|deserved|queues|nodes)["']?\s*[:=]""", re.MULTILINE)
_SCHEDULES = re.compile(
    rf"kueue\.x-k8s\.io|volcano\.sh|kind\W+(ResourceQuota|LimitRange|PriorityClass)\b|{HELM_VALUES}"
)


@dataclass
class Folder:
    path: Path
    documents: dict[Path, list[Place]] = field(default_factory=dict)
    """Of the files that hold nothing but manifests, and of each kustomization as it is rendered."""
    tables: dict[Path, str] = field(default_factory=dict)
    """With the kind of each."""
    clusters: list[Path] = field(default_factory=list)
    """Scenarios without jobs."""
    scenarios: list[Path] = field(default_factory=list)
    confs: list[Path] = field(default_factory=list)
    policies: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    """Files that the lab cannot read, and that speak of scheduling."""

    @property
    def manifests(self) -> list[Place]:
        return [document for documents in self.documents.values() for document in documents]

    @property
    def files(self) -> list[Path]:
        groups = (self.documents, self.tables, self.clusters, self.scenarios, self.confs, self.policies, self.others)
        return [path for group in groups for path in group]

    def add(self, path: Path) -> None:
        if kind := table_in(path):
            self.tables[path] = kind
        elif path.suffix == ".conf" and re.search(r"^(actions|tiers):", FileHead(path).text, re.MULTILINE):
            self.confs.append(path)
        elif not (suffix_of(path) in DOCUMENT_SUFFIXES and self._add_documents(path)) and _looks_meant(path):
            self.others.append(path)

    def _add_documents(self, path: Path) -> bool:
        is_by_line = suffix_of(path) in (".jsonl", ".ndjson")
        if is_by_line and re.match(r'\{[^\n]*"(jobs|expect)"\s*:\s*\[', FileHead(path).text):
            self.scenarios.append(path)  # such files are large
            return True
        try:
            documents = read_documents(path)
        except InputError:
            if re.search(r"\bapiVersion\b|^(nodes|queues|jobs):", FileHead(path).text, re.MULTILINE):
                raise
            return False
        rest = [each for each in documents if not is_manifest(each)]
        keys = {key for each in rest if isinstance(each.value, dict) for key in each.value}
        if documents and not rest:
            self.documents[path] = documents
        elif keys & _POLICY_KEYS and all(isinstance(rest[0].at(key).value, str) for key in keys & _POLICY_KEYS):
            self.policies.append(path)
        elif "tiers" in keys and "actions" in keys:
            self.confs.append(path)
        elif any(isinstance(each.at(key).value, list) for each in rest for key in keys & _SCENARIO_KEYS):
            if "kinds" not in keys:  # a recipe
                (self.scenarios if keys & {"jobs", "expect"} else self.clusters).append(path)
        else:
            return False
        return True

    def unread(self, path: Path) -> PassedOver:
        """The note for a file of this folder that the command does not read."""
        name = f"the file {quoted(path.relative_to(self.path))}"
        fix, looks_meant, holds = "; give it with --cluster", True, set[str]()
        if path in self.policies:
            fix, looks_meant = "; give it with -p", False
            holds = {f"policy:{read_documents(path)[0].at('name').value or path.stem}"}
        elif self.tables.get(path) == "jobs":
            fix, looks_meant = "; a trace has one table of jobs, so move it out", False
        elif path in self.tables:
            fix, holds = f"; give the {self.tables[path]} in one table, or each with --cluster", {self.tables[path]}
        elif path in self.others:
            fix = "; write it as manifests, a scenario or a table, or move it out"
            looks_meant = suffix_of(path) in _SHEETS or bool(_HOLDS_QUOTAS.search(FileHead(path).text))
        else:
            holds = _holds(self.documents.get(path) or read_documents(path))
        return PassedOver(name, fix, looks_meant=looks_meant, where=str(self.path), part_of=frozenset(holds), file=path)


def read_folder(folder: Path, but: Collection[Path] = (), is_deep: bool = True) -> Folder:
    """Reads a folder, or what its kustomization renders. Traces and results below it are left out."""
    found = Folder(folder)
    paths = [path for path in _files_below(folder, set(), is_deep) if path not in but]
    bases = {each for path in paths if path.name in KUSTOMIZATIONS for each in _bases_of(path)}
    for path in paths:
        if path.name not in KUSTOMIZATIONS:
            found.add(path)
        elif path.parent.resolve() not in bases:
            found.documents[path] = documents_of(path)
    return found


def documents_of(path: Path) -> list[Place]:
    if path.name not in KUSTOMIZATIONS:
        return read_documents(path)
    rendered = parse_yaml(kustomized(path).decode(errors="replace"), f"{path} (rendered)")
    return [each for each in rendered if each.value is not None]


def has_jobs(documents: list[Place]) -> bool:
    return any(
        each.kind in JOB_KINDS and reader_of(each)
        for each in manifests_in(documents)
        if each.kind not in STANDING_KINDS
    )


def holds_cluster(documents: list[Place]) -> bool:
    return any(each.kind not in JOB_KINDS and reader_of(each) for each in manifests_in(documents))


def _files_below(folder: Path, seen: set[Path], is_deep: bool) -> Iterator[Path]:
    """Lists the files below a folder. It follows links, and visits each target once."""
    refuse_chart(folder)
    seen.add(folder.resolve())
    if kustomization := kustomization_in(folder):
        yield kustomization
        return
    with reading(folder):
        paths = sorted((each for each in folder.iterdir() if not each.name.startswith(".")), key=reading_order)
    for path in (each for each in paths if each.resolve() not in seen):
        if path.is_file() or table_in(path):
            seen.add(path.resolve())
            yield path
        elif is_deep and path.is_dir() and not is_output(path):
            tables = tables_in(path)
            of_a_trace = tables.values() if "jobs" in tables else ()
            yield from (each for each in _files_below(path, seen, is_deep) if each not in of_a_trace)


def is_output(folder: Path) -> bool:
    """Whether the folder holds the output of a run or a sweep."""
    return any((folder / name).is_file() for name in ("events.parquet", "variants.parquet"))


def _bases_of(kustomization: Path) -> Iterator[Path]:
    for document in read_documents(kustomization):
        for key in ("resources", "bases", "components"):
            yield from ((kustomization.parent / str(each.value)).resolve() for each in items_of(document.at(key)))


def _looks_meant(path: Path) -> bool:
    if suffix_of(path) in _SHEETS:
        return bool(_NAMES_QUOTAS.search(path.name.lower()))
    if suffix_of(path) not in _TEXTS or path.stem.upper() in ("README", "MAKEFILE", "JUSTFILE", "CODEOWNERS"):
        return False
    text = FileHead(path).text
    return not text.startswith("#!") and bool(_HOLDS_QUOTAS.search(text) or _SCHEDULES.search(text))


def _holds(documents: list[Place]) -> set[str]:
    kinds = {"Node": "nodes", "Queue": "queues", "ClusterQueue": "queues"}
    manifests = manifests_in(filter(is_manifest, documents))
    plain = {key for each in documents for key in ("nodes", "queues") if each.at(key).value}
    return plain | {kinds[each.kind] for each in manifests if each.kind in kinds}


def is_scheduler_conf(path: Path) -> bool:
    keys = top_keys(path)
    return (path.suffix == ".conf" and path.is_file()) or ("tiers" in keys and "jobs" not in keys)


def refuse_scheduler_conf(path: Path) -> None:
    if is_scheduler_conf(path):
        raise InputError(f"{path}: this is a scheduler's configuration; give it with -p")
