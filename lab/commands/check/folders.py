"""What there is to check in a folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lab.formats.detection import logs_in
from lab.formats.documents import Place
from lab.formats.folders import Folder, has_jobs, holds_cluster, is_output, read_folder
from lab.formats.reading import Reading
from lab.formats.recipes import is_recipe
from lab.formats.rendering import kustomization_in
from lab.formats.table_kinds import tables_in
from lab.model.caveats import Caveat, caveat_name
from lab.schedulers.policies import is_policy

_SCENARIOS = (".yaml", ".yml", ".jsonl", ".ndjson")


class Search:
    def __init__(self, named: Sequence[object], reading: Reading) -> None:
        """`named` are the files given by flags. They are not traces, even if they lie in a folder of traces."""
        self._named, self._reading = {Path(str(each)).resolve() for each in named}, reading
        self.unchecked: dict[str, Caveat] = {}
        """By file: what looks like something to check, and is not checked."""

    def pass_over(self, path: object, why: str) -> None:
        name = f"unchecked:{caveat_name(str(path))}"
        self.unchecked[str(path)] = Caveat(name, str(path), f"{path} is not checked: {why}")

    def checkable(self, path: Path) -> Iterator[Path]:
        """The scenarios and traces at a path or below it."""
        if not path.is_dir() or kustomization_in(path):
            yield path
            return
        logs, jobs = logs_in(path, self._reading), tables_in(path).get("jobs")
        own = read_folder(path, logs, is_deep=False)
        if jobs:
            yield path
            yield from (each for each in own.scenarios if each.resolve() not in self._named)
            return
        manifests = self._as_one_trace(path, logs)
        if logs or manifests:
            yield path
        for inner in sorted(set(path.iterdir()) - {*own.documents, *own.confs, *logs}):
            if not (inner.name.startswith(".") or inner.resolve() in self._named):
                yield from self._within(inner, own, manifests)

    def _within(self, path: Path, folder: Folder, manifests: Sequence[Path]) -> Iterator[Path]:
        """Yields what is checkable at one entry of a folder, apart from `manifests`, which are already checked."""
        if path.is_dir():
            if any(each.is_relative_to(path) for each in manifests):
                yield from read_folder(path).scenarios
            elif not (path.is_symlink() or is_output(path)):
                yield from self.checkable(path)
        elif folder.tables.get(path) == "jobs":
            self.pass_over(path, "its folder has several tables of jobs; name each")
        elif path in folder.scenarios or (
            path.suffix.lower() in _SCENARIOS and not (is_policy(path) or is_recipe(path))
        ):
            yield path

    def _as_one_trace(self, folder: Path, logs: Sequence[Path]) -> list[Path]:
        """The manifests below a folder, if they form one trace: they have jobs, and are not separate clusters."""
        documents = read_folder(folder, logs).documents
        parts: dict[Path, list[Place]] = {}
        for file, own in documents.items():
            part = folder if file.parent == folder else folder / file.relative_to(folder).parts[0]
            if part == folder or part.resolve() not in self._named:
                parts.setdefault(part, []).extend(own)
        with_jobs = [part for part, own in parts.items() if has_jobs(own)]
        clusters = [part for part, own in parts.items() if holds_cluster(own)]
        are_apart = set(with_jobs) <= set(clusters) if len(with_jobs) > 1 else set(clusters) <= set(with_jobs)
        return [] if not with_jobs or (are_apart and folder not in with_jobs) else list(documents)
