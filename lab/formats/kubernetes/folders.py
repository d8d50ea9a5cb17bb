"""A folder of manifests. As with `kubectl apply -f`, folders inside it are not read."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from lab.formats.documents import Place, read_documents, top_keys
from lab.formats.files import reading, suffix_of
from lab.formats.glimpse import Glimpse
from lab.formats.kubernetes.kinds import JOB_KINDS, READERS
from lab.formats.kubernetes.manifests import is_manifest, manifests_in
from lab.model.errors import InputError

_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Folder:
    documents: dict[Path, list[Place]]
    """Of the files that hold nothing but manifests."""
    others: list[Path]
    """Files and folders that might have been meant too."""

    @property
    def manifests(self) -> list[Place]:
        return [document for documents in self.documents.values() for document in documents]

    @property
    def has_jobs(self) -> bool:
        return any(
            each.kind in JOB_KINDS and (each.group, each.kind) in READERS for each in manifests_in(self.manifests)
        )


def read_folder(folder: Path, but: Collection[Path] = ()) -> Folder:
    with reading(folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith(".") and path not in but)
    found = Folder({}, [])
    for path in paths:
        is_document = suffix_of(path) in _SUFFIXES and path.is_file()
        documents = read_documents(path) if is_document and _may_hold_manifests(path) else []
        if documents and all(map(is_manifest, documents)):
            found.documents[path] = documents
        elif is_document or path.suffix == ".conf" or path.is_dir():
            found.others.append(path)
    return found


def _may_hold_manifests(path: Path) -> bool:
    """Spares the parsing of large scenario files."""
    text = Glimpse(path).text
    return "apiVersion" in text or "kind" in text


def is_scheduler_conf(path: Path) -> bool:
    keys = top_keys(path)
    return (path.suffix == ".conf" and path.is_file()) or ("tiers" in keys and "jobs" not in keys)


def refuse_scheduler_conf(path: Path) -> None:
    if is_scheduler_conf(path):
        raise InputError(f"{path}: this is a scheduler's configuration; give it with -p")


def left_out(path: Path) -> str:
    if path.is_dir():
        return f"{path}: a folder inside a folder of manifests is not read with it"
    if is_scheduler_conf(path):
        return f"{path}: a scheduler's configuration outside a ConfigMap is not read with its folder; give it with -p"
    return f"{path}: this is not a file of manifests or a known log, and is not read with its folder"
