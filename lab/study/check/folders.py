"""What there is to check in a folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lab.formats.detection import logs_in
from lab.formats.kubernetes.folders import is_scheduler_conf, read_folder
from lab.formats.policies import is_policy
from lab.formats.reading import Reading
from lab.formats.recipes import is_recipe
from lab.formats.trace_folders import tables_in
from lab.study.inputs import Named

_SCENARIOS = (".yaml", ".yml", ".jsonl", ".ndjson")
_TABLES = (".csv", ".parquet", ".json")


def checkable(path: Path, clusters: Sequence[Named], reading: Reading, warnings: list[str]) -> Iterator[Path]:
    """The scenarios and traces at a path or below it. A warning names what looks like one, and is passed over."""
    if not path.is_dir():
        yield path
        return
    if "jobs" in tables_in(path):
        yield path
        used = [Path(str(each)).resolve() for each in clusters]
        warnings += [
            f"{inner}: in a trace folder, only the trace is checked; name this file to check it"
            for inner in sorted(path.iterdir())
            if inner.suffix.lower() in _SCENARIOS and inner.resolve() not in used
        ]
        return
    logs = logs_in(path, reading)
    manifests = read_folder(path, logs)
    if manifests.has_jobs or logs:
        yield path
    for inner in sorted(set(path.iterdir()) - {*manifests.documents, *logs}):
        if inner.name.startswith("."):
            continue
        if inner.is_dir():
            if not (inner.is_symlink() or (inner / "events.parquet").exists()):  # the latter is a run's output
                yield from checkable(inner, clusters, reading, warnings)
        elif inner.suffix.lower() in _SCENARIOS:
            if not (is_policy(inner) or is_recipe(inner) or is_scheduler_conf(inner)):
                yield inner
        elif inner.suffix.lower() in _TABLES:
            warnings.append(f"{inner}: in a folder, only scenarios and trace folders are checked; name it to check it")
